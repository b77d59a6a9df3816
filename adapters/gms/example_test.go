package gms_test

import (
	"context"
	"fmt"
	"log"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/riffle/riffle/adapters/gms"
)

func ExampleInstall() {
	provider := memory.NewDBProvider(memory.NewDatabase("shop"))
	engine := sqle.NewDefault(provider)
	planner, err := gms.Install(engine)
	if err != nil {
		log.Fatal(err)
	}

	ctx := sql.NewContext(context.Background(), sql.WithSession(memory.NewSession(sql.NewBaseSession(), provider)))
	ctx.SetCurrentDatabase("shop")
	var rows []sql.Row
	for _, statement := range []string{
		"CREATE TABLE users (id int PRIMARY KEY, name text)",
		"CREATE TABLE orders (id int PRIMARY KEY, buyer int)",
		"INSERT INTO users VALUES (1, 'Ada'), (2, 'Lin')",
		"INSERT INTO orders VALUES (10, 2), (11, 2)",
		"SELECT name, o.id FROM users u JOIN orders o ON buyer = u.id ORDER BY o.id",
	} {
		_, iter, _, err := engine.Query(ctx, statement)
		if err == nil {
			rows, err = sql.RowIterToRows(ctx, iter)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(rows, planner.Counts().Planned)
	// Output: [[Lin 10] [Lin 11]] 1
}
