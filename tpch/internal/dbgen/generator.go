package dbgen

import (
	"context"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Money is the type of every decimal column.
var Money = types.Decimal(15, 2)

// Generator makes the rows of one scale. It is safe for concurrent use.
type Generator struct {
	Sizes
	// Skew is an exponent of Zipf's law. At 0 the rows are the reference ones.
	Skew float64
	pool []byte
}

// New returns a generator, which holds 300 MB of text.
func New(ctx context.Context, sizes Sizes, threads int) (*Generator, error) {
	pool, err := newPool(ctx, threads)
	return &Generator{Sizes: sizes, pool: pool}, err
}

// Table makes one table in chunks.
type Table struct {
	// Units counts the rows, or the parts of partsupp or the orders of lineitem.
	Units int64
	// RowsPerUnit is an average.
	RowsPerUnit int
	make        func(chunk) []*vector.Vector
	generator   *Generator
}

// Table returns the table of that name.
func (g *Generator) Table(name string) (Table, bool) {
	table, ok := map[string]Table{
		"region":   {int64(len(Regions)), 1, chunk.region, g},
		"nation":   {int64(len(Nations)), 1, chunk.nation, g},
		"supplier": {g.Suppliers, 1, chunk.supplier, g},
		"customer": {g.Customers, 1, chunk.customer, g},
		"part":     {g.Parts, 1, chunk.part, g},
		"partsupp": {g.Parts, suppliersPerPart, chunk.partsupp, g},
		"orders":   {g.Orders, 1, chunk.orders, g},
		"lineitem": {g.Orders, (1 + maxLines) / 2, chunk.lineitem, g},
	}[name]
	return table, ok
}

// Columns makes count units, from the one numbered first. Units are numbered from 0.
func (t Table) Columns(first int64, count int) []*vector.Vector {
	return t.make(chunk{Generator: t.generator, first: first, units: count, rows: count, maxRows: 1})
}
