// Package sqlsource makes tables of another database into connectors, through database/sql. It
// imports no driver. Names are always quoted, and values are always bound as parameters.
//
// A query reads PostgreSQL in one transaction. With another database each request stands alone, and a
// scan keeps its connection while the joins above it look rows up, so the pool must allow at least two.
package sqlsource

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Table describes a table in another database.
type Table struct {
	// Schema has the name that queries use. Its columns have the names that they have there.
	Schema catalog.Schema
	// Name is the table's name there, in parts, as {"public", "orders"}.
	Name    []string
	Dialect Dialect
	// Agreement has an entry for each column.
	Agreement []Agreement
	// Access.Keys may hold only columns that agree on equality. Zero Costs stand for those of a nearby server.
	Access catalog.Access
	// Statistics may be nil.
	Statistics *catalog.Statistics
}

// Agreement says how far the other database compares a column's values as Riffle does. Only so far
// are keys and filters sent to it.
type Agreement uint8

const (
	// OnNulls columns can only be tested for NULL, as under a collation that ignores case.
	OnNulls Agreement = iota
	// OnEquality columns can also take =, <> and IN.
	OnEquality
	// OnOrder columns take any comparison. Text must be ordered by its bytes.
	OnOrder
)

// Dialect is how a database spells a query. The zero value is standard SQL with ? for a parameter.
type Dialect struct {
	// Quote goes round a name, in place of ".
	Quote string
	// Numbered, if set, is what precedes a parameter's number: "$" gives $1, $2 and so on.
	Numbered string
}

// nearbyServer is about what PostgreSQL costs over a local socket.
func nearbyServer() catalog.SourceCosts {
	return catalog.SourceCosts{Request: 300_000, Key: 4000, Row: 800, ScannedRow: 60}
}

// New returns the connector that reads a table through db.
func New(db *sql.DB, table Table) (catalog.Connector, error) {
	invalid := func(format string, args ...any) error {
		return types.Errorf(types.InvalidDefinition, "source %q: %s", table.Schema.Name, fmt.Sprintf(format, args...))
	}
	switch {
	case db == nil || len(table.Name) == 0:
		return nil, invalid("it needs a database, and the table's name there")
	case len(table.Agreement) != len(table.Schema.Columns):
		return nil, invalid("Agreement has %d entries for %d columns", len(table.Agreement), len(table.Schema.Columns))
	case table.Access.Scan == catalog.EngineScan:
		return nil, invalid("the engine cannot scan it; use SourceScan or NoScan")
	}
	c := &connector{db: db, table: table}
	for i, declared := range table.Schema.Columns {
		c.columns = append(c.columns, column{read: table.Dialect.quote(declared.Name), agreement: table.Agreement[i]})
	}
	for _, ordinal := range slices.Concat(table.Access.Keys...) {
		if ordinal < 0 || ordinal >= len(c.columns) {
			return nil, invalid("a key has column %d, of %d", ordinal, len(c.columns))
		} else if declared := table.Schema.Columns[ordinal]; table.Agreement[ordinal] < OnEquality || !catalog.CanBeKey(declared.Type) {
			return nil, invalid("column %q cannot be in a key, since the database may compare it differently", declared.Name)
		}
	}
	if table.Access.Costs == (catalog.SourceCosts{}) {
		c.table.Access.Costs = nearbyServer()
	}
	return c, nil
}

type connector struct {
	db      *sql.DB
	table   Table
	columns []column
	// postgres allows LIKE, gives each parameter its type, and reads through a session.
	postgres bool
}

// column is how to read and compare one column.
type column struct {
	// read is the SQL for its value.
	read      string
	agreement Agreement
}

func (c *connector) Schema() *catalog.Schema         { return &c.table.Schema }
func (c *connector) Statistics() *catalog.Statistics { return c.table.Statistics }
func (c *connector) Access() *catalog.Access         { return &c.table.Access }

// SourceName lets a plan that is printed as SQL name the table as its own database does.
func (c *connector) SourceName() []string { return c.table.Name }

func (c *connector) Accepts(filter *catalog.Expr) bool {
	s := &statement{connector: c}
	_, ok := s.predicate(filter)
	// There must be room for other filters, and for keys.
	return ok && len(s.args) <= mostParameters/4
}

// mostParameters is SQLite's limit for a statement. Those of PostgreSQL and MySQL are twice that.
const mostParameters = 32766

func (c *connector) Fetch(ctx context.Context, request *catalog.Request, emit func(*vector.Batch) error) error {
	s := &statement{connector: c}
	text, err := s.query(request)
	if err != nil || text == "" {
		return err
	}
	if len(s.args) > mostParameters && len(request.Key) > 0 && request.Values[0].Len() > 1 {
		return c.fetchInHalves(ctx, request, emit)
	}
	columns := make([]catalog.Column, len(request.Columns))
	for i, ordinal := range request.Columns {
		columns[i] = c.table.Schema.Columns[ordinal]
	}
	if c.postgres && !request.Only {
		return c.fetchInSession(ctx, text, s.args, c.isUnique(request.Key), columns, emit)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	query := c.db.QueryContext
	if c.postgres {
		// With no request to take turns with, it needs no cursor, which would forbid a parallel plan.
		alone := newSession(ctx, c.db)
		defer alone.Close()
		if err := alone.begin(); err != nil {
			return err
		}
		query = alone.tx.QueryContext
	}
	rows, err := query(ctx, text, s.args...)
	if err != nil {
		return err
	}
	finished := false
	defer func() {
		// Drivers close rows by reading all that are left, unless their query is canceled first.
		// Canceling one that has finished would cost the pool its connection.
		if !finished {
			cancel()
		}
		_ = rows.Close()
	}()
	err = readRows(rows, columns, emit)
	finished = err == nil
	return err
}

func (c *connector) fetchInHalves(ctx context.Context, request *catalog.Request, emit func(*vector.Batch) error) error {
	keys := request.Values[0].Len()
	for _, bounds := range [][2]int{{0, keys / 2}, {keys / 2, keys}} {
		half := *request
		half.Values = make([]*vector.Vector, len(request.Values))
		for i, values := range request.Values {
			half.Values[i] = values.Slice(bounds[0], bounds[1])
		}
		if err := c.Fetch(ctx, &half, emit); err != nil {
			return err
		}
	}
	return nil
}

// isUnique reports whether each value of those columns finds at most one row.
func (c *connector) isUnique(key []int) bool {
	return slices.ContainsFunc(c.table.Schema.Keys, func(unique catalog.Key) bool {
		return !slices.ContainsFunc(unique.Columns, func(ordinal int) bool { return !slices.Contains(key, ordinal) })
	})
}

// fetchInSession saves the round trips of a cursor when the rows are few.
func (c *connector) fetchInSession(ctx context.Context, text string, args []any, few bool, columns []catalog.Column, emit func(*vector.Batch) error) error {
	s, ok := catalog.Shared(ctx, c.db, func(query context.Context) *session { return newSession(query, c.db) })
	if !ok {
		s = newSession(ctx, c.db)
		defer s.Close()
	}
	if !few {
		return s.stream(ctx, text, args, columns, emit)
	}
	batches, err := s.read(ctx, text, args, columns)
	for i := 0; i < len(batches) && err == nil; i++ {
		err = emit(batches[i])
	}
	return err
}
