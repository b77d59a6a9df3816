package main

import (
	"context"
	"errors"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/types"
)

// timeBucket rounds a time in seconds towards zero, to a multiple of a width.
func timeBucket() *catalog.Function {
	return &catalog.Function{
		Name: "time_bucket",
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: []types.Type{types.Int64, types.Int64}, Result: types.Int64}, len(args) == 2
		},
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			width := max(args[0].Int(), 1)
			return types.NewInt(args[1].Int() / width * width), nil
		},
		PreservesOrderOf: 2,
	}
}

// newShop returns a store with 100 customers, and 5,000 orders and payments.
func newShop(ctx context.Context) (*store, error) {
	s := &store{tables: map[string]*table{}, functions: builtin.Functions()}
	s.functions.AddScalar("time_bucket", timeBucket())
	return s, errors.Join(
		s.create(ctx, numbers("customers", "id", "region", "credit"),
			generate(100, func(i int64) []int64 { return []int64{i, i % 3, 90 + i%10} }), index("primary", 0)),
		s.create(ctx, numbers("orders", "id", "customer", "placed", "total"),
			generate(5000, func(i int64) []int64 { return []int64{i, i * 31 % 100, i * 30, i * 7 % 101} }), index("primary", 0), index("by_customer", 1, 2)),
		s.create(ctx, numbers("payments", "id", "order_id", "amount"),
			generate(5000, func(i int64) []int64 { return []int64{i, i * 13 % 4999, i * 11 % 103} }), index("primary", 0)))
}

// numbers returns a schema of bigints, of which the first is the key.
func numbers(name string, columns ...string) *catalog.Schema {
	schema := &catalog.Schema{Name: name, Keys: []catalog.Key{{Columns: []int{0}, Primary: true}}}
	for _, column := range columns {
		schema.Columns = append(schema.Columns, catalog.Column{Name: column, Type: types.Int64, NotNull: true})
	}
	return schema
}

// index returns an ascending index whose entries hold whole rows.
func index(name string, ordinals ...int) *catalog.Index {
	x := &catalog.Index{Name: name, Clustered: true}
	for _, ordinal := range ordinals {
		x.Columns = append(x.Columns, catalog.IndexColumn{Column: ordinal})
	}
	return x
}

func generate(count int64, row func(i int64) []int64) [][]types.Value {
	rows := make([][]types.Value, count)
	for i := range count {
		for _, n := range row(i) {
			rows[i] = append(rows[i], types.NewInt(n))
		}
	}
	return rows
}
