package sqlsource_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/connectors/sqlsource"
	_ "github.com/riffle/riffle/sqldriver"
	"github.com/riffle/riffle/types"
)

func ExampleNew() {
	// Any driver will do. Here the other database is a second Riffle.
	other, err := sql.Open("riffle", "")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = other.Close() }()
	if _, err := other.Exec("CREATE TABLE people (id bigint, name text); INSERT INTO people VALUES (1, 'Ann'), (2, 'Bo')"); err != nil {
		log.Fatal(err)
	}
	source, err := sqlsource.New(other, sqlsource.Table{
		Schema:    catalog.Schema{Name: "person", Columns: []catalog.Column{{Name: "id", Type: types.Int64}, {Name: "name", Type: types.Text}}},
		Name:      []string{"people"},
		Dialect:   sqlsource.Dialect{Numbered: "$"},
		Agreement: []sqlsource.Agreement{sqlsource.OnOrder, sqlsource.OnOrder},
		Access:    catalog.Access{Keys: [][]int{{0}}},
	})
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Attach(ctx, source); err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT name FROM (VALUES (2), (7)) wanted (id) JOIN person USING (id)")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Values())
	// Output: [[Bo]]
}
