package riffle_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPredicateTransfer(t *testing.T) {
	db := open(t, `
		CREATE TABLE regions AS SELECT i AS id, 'r' || i AS name FROM generate_series(0, 9) g(i);
		CREATE TABLE customers AS SELECT i AS id, i % 10 AS region FROM generate_series(0, 999) g(i);
		CREATE TABLE sales AS SELECT i AS id, nullif(i % 1001, 1000) AS customer FROM generate_series(1, 100100) g(i)`)
	without := db.Session()
	require.NoError(t, without.Exec(t.Context(), "SET disabled_rules = 'transfer'"))
	const buildOnSales = "/*+ Leading((c s)) HashJoin(c s) */ SELECT count(*), sum(s.id - c.id) FROM "
	for _, c := range []struct {
		query string
		// built is the number of sales that the scan gives.
		built     string
		transfers bool
	}{
		{buildOnSales + "customers c JOIN sales s ON s.customer = c.id WHERE c.region = 3", "10000", true},
		{buildOnSales + "customers c LEFT JOIN sales s ON s.customer = c.id WHERE c.region = 3", "10000", true},
		{`/*+ Leading(((c r) s)) */ SELECT count(*), sum(s.id - c.id) FROM customers c, regions r, sales s
			WHERE s.customer = c.id AND c.region = r.id AND r.name = 'r3'`, "10000", true},
		// The filter would drop too few, so the run gives it up.
		{buildOnSales + "customers c JOIN sales s ON s.customer = c.id WHERE c.region <> 3", "100100", true},
		// Nothing filters the customers.
		{buildOnSales + "customers c JOIN sales s ON s.customer = c.id", "100100", false},
		// The sales without a match are in the result.
		{buildOnSales + "(SELECT * FROM customers WHERE region = 3) c FULL JOIN sales s ON s.customer = c.id", "100100", false},
		{buildOnSales + "(SELECT * FROM customers WHERE region = 3) c RIGHT JOIN sales s ON s.customer = c.id", "100100", false},
		// NULL is a key like any other.
		{buildOnSales + "customers c JOIN sales s ON s.customer IS NOT DISTINCT FROM nullif(c.id, 3) WHERE c.region = 3", "100100", false},
	} {
		plan := outcome(t, db, "EXPLAIN ANALYZE "+c.query)
		assert.Equal(t, c.transfers, strings.Contains(plan, "transfers:"), plan)
		assert.Regexp(t, `Scan sales[^\]]*actual=`+c.built+`\b`, plan)
		assert.Equal(t, outcome(t, without, c.query), outcome(t, db, c.query), c.query)
	}
}
