package statistics

import (
	"context"
	"iter"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// FromRows gathers the statistics of a table that a host keeps as rows. Each has a value for every
// column, which is converted to the column's type. It holds a copy of them until it returns.
func FromRows(ctx context.Context, schema *catalog.Schema, rows iter.Seq[[]types.Value]) (*catalog.Statistics, error) {
	builders := make([]*vector.Builder, len(schema.Columns))
	for i, column := range schema.Columns {
		builders[i] = vector.NewBuilder(column.Type)
	}
	var all gathered
	for row := range rows {
		all.rows++
		if len(row) != len(builders) {
			return nil, types.Errorf(types.InvalidParameter, "table %q, row %d: %d values for %d columns", schema.Name, all.rows, len(row), len(builders))
		}
		for i, value := range row {
			value, err := converted(value, schema.Columns[i].Type)
			if err != nil {
				return nil, types.Errorf(types.InvalidParameter, "table %q, row %d, column %q: %v", schema.Name, all.rows, schema.Columns[i].Name, err)
			}
			builders[i].Append(value)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	for _, builder := range builders {
		all.columns = append(all.columns, builder.Finish())
	}
	summary, err := Summarize(ctx, schema, []gathered{all}, 0)
	if err != nil {
		return nil, err
	}
	return summary.Statistics(), nil
}

func converted(value types.Value, t types.Type) (types.Value, error) {
	switch from := (types.Type{Kind: value.Kind()}); {
	case value.IsNull() || t.Opaque != nil && from.Kind == t.Kind:
		return value, nil
	case !types.CanCast(from, t):
		return value, types.Errorf(types.DatatypeMismatch, "a value of type %s is no %s", from.Kind, t)
	}
	return types.Cast(value, t)
}

// gathered is a host's rows as one Segment.
type gathered struct {
	rows    int
	columns []*vector.Vector
}

func (g gathered) Rows() int                 { return g.rows }
func (g gathered) Columns() []*vector.Vector { return g.columns }

func (g gathered) Zone(ordinal int) (least, greatest types.Value) {
	// A host's type may not be in the order of its bytes.
	if g.columns[ordinal].Type().Opaque != nil {
		return types.Null, types.Null
	}
	return g.columns[ordinal].MinMax()
}
