package statistics

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// StatisticsFor returns the table's statistics for a table that has rows, or false if that has other columns.
// Where a version 1 file has the type that stood in for a column's, its values are converted.
func (t *Table) StatisticsFor(schema *catalog.Schema) (*catalog.Statistics, bool) {
	if len(schema.Columns) != len(t.schema.Columns) {
		return nil, false
	}
	stats := t.stats
	for i, column := range schema.Columns {
		stored := t.schema.Columns[i]
		switch {
		case stored.Name != column.Name:
			return nil, false
		case stored.Type.String() == column.Type.String():
		case t.version != 1 || !stoodFor(stored.Type, column.Type):
			return nil, false
		case stats != nil:
			stats = retyped(*stats, i, column.Type)
		}
	}
	return stats, true
}

// stoodFor reports whether version 1 had one type where there is now the other.
func stoodFor(old, now types.Type) bool {
	switch now {
	case types.Time, types.UUID:
		return old == types.Text
	case types.TimestampTZ:
		return old == types.Timestamp
	case types.Numeric:
		return old.Kind == types.KindDecimal || old == types.Float64
	}
	return false
}

// retyped converts one column's values, and forgets any that the type lacks.
func retyped(stats catalog.Statistics, ordinal int, to types.Type) *catalog.Statistics {
	cast := func(v types.Value) types.Value {
		converted, err := types.Cast(v, to)
		if err != nil {
			return types.Null
		}
		return converted
	}
	for _, sample := range []*[]*vector.Vector{&stats.Sample, &stats.Recent} {
		if len(*sample) == 0 {
			continue
		}
		old, builder := (*sample)[ordinal], vector.NewBuilder(to)
		for row := range old.Len() {
			builder.Append(cast(old.Value(row)))
		}
		*sample = slices.Clone(*sample)
		(*sample)[ordinal] = builder.Finish()
	}
	if len(stats.Columns) == 0 {
		return &stats
	}
	stats.Columns = slices.Clone(stats.Columns)
	c := &stats.Columns[ordinal]
	c.Common = mapped(c.Common, func(v catalog.CommonValue) catalog.CommonValue {
		return catalog.CommonValue{Value: cast(v.Value), Fraction: v.Fraction}
	})
	c.Common = slices.DeleteFunc(c.Common, func(v catalog.CommonValue) bool { return v.Value.IsNull() })
	// Times sort in another order than their text.
	ascending := func(values []types.Value) []types.Value {
		values = slices.DeleteFunc(mapped(values, cast), types.Value.IsNull)
		slices.SortFunc(values, types.Compare)
		return values
	}
	known := ascending(append([]types.Value{c.Min, c.Max}, c.Histogram...))
	c.Histogram, c.Min, c.Max = ascending(c.Histogram), types.Null, types.Null
	if len(known) > 0 {
		c.Min, c.Max = known[0], known[len(known)-1]
	}
	return &stats
}
