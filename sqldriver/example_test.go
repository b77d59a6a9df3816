package sqldriver_test

import (
	"database/sql"
	"fmt"
	"log"

	_ "github.com/riffle/riffle/sqldriver"
)

func Example() {
	db, err := sql.Open("riffle", "?memory_limit=1GB")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("CREATE TABLE sale (amount decimal(8,2)); INSERT INTO sale VALUES (10.50), (3), (40)"); err != nil {
		log.Fatal(err)
	}
	var total float64
	if err := db.QueryRow("SELECT sum(amount) FROM sale WHERE amount < $1", 20).Scan(&total); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total, db.Close())
	// Output: 13.5 <nil>
}
