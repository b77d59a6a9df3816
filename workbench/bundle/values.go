package bundle

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Extras is what a bundle holds only when asked, since it may be private.
type Extras struct {
	// Values adds the bounds, common values and histograms of the query's columns. Samples adds those, and their sampled rows.
	Values, Samples bool
	// EstimatorCommand adds what follows the estimator's name, such as a command line.
	EstimatorCommand bool
}

func (e Extras) notice() string {
	switch {
	case e.Samples:
		return "This bundle holds real values of the query's columns: sampled rows, least, greatest and common values, and histograms."
	case e.Values:
		return "This bundle holds no sampled rows. It holds real values of the query's columns: least, greatest and common values, and histograms."
	}
	return "This bundle holds no values from the tables. It holds names, counts, the widths of ranges, the estimates, and the text of the query and its views."
}

// dropValues leaves out the values that were not asked for, and keeps the counts. The cost model looks at
// how widely a column's integers or dates range, so those bounds are moved to a fixed place.
func (b *Bundle) dropValues(extras Extras, plan *operators.Plan) {
	read, whole := columnsRead(plan), b.Statistics
	b.Statistics = whole.WithoutSamples() // which copies the statistics
	for t, table := range b.Statistics.Tables {
		stats, schema := table.Statistics(), table.Schema()
		if stats == nil {
			continue
		}
		kept := func(ordinal int) bool {
			return (extras.Values || extras.Samples) && read[catalog.ColumnName{Table: schema.Name, Column: schema.Columns[ordinal].Name}]
		}
		if extras.Samples {
			*stats = *whole.Tables[t].Statistics()
			stats.Columns, stats.Sample, stats.Recent = slices.Clone(stats.Columns), blanked(stats.Sample, kept), blanked(stats.Recent, kept)
		}
		for i, column := range stats.Columns {
			if !kept(i) {
				least, greatest := moved(column.Min, column.Max)
				stats.Columns[i] = catalog.ColumnStatistics{Nulls: column.Nulls, Distinct: column.Distinct, Min: least, Max: greatest}
			}
		}
	}
}

// columnsRead lists the columns that a plan gives or tests.
func columnsRead(plan *operators.Plan) map[catalog.ColumnName]bool {
	read := map[catalog.ColumnName]bool{}
	var visit func(node *operators.PlanNode)
	visit = func(node *operators.PlanNode) {
		usage := operators.UsageOf(node.Op)
		for col := range usage.Reads.Union(usage.Defines).All() {
			if info := plan.Query.Column(col); info.Table != nil {
				schema := info.Table.Table.Schema()
				read[catalog.ColumnName{Table: schema.Name, Column: schema.Columns[info.Ordinal].Name}] = true
			}
		}
		for _, input := range node.Inputs {
			visit(input)
		}
	}
	visit(plan.Root)
	return read
}

// blanked returns a sample with NULLs in the columns that are not kept.
func blanked(sample []*vector.Vector, kept func(ordinal int) bool) []*vector.Vector {
	sample = slices.Clone(sample)
	for i, column := range sample {
		if !kept(i) {
			sample[i] = vector.Repeat(column.Type(), types.Null, column.Len())
		}
	}
	return sample
}

// moved returns bounds that are as far apart as the given integers or dates, or NULLs for other types.
func moved(least, greatest types.Value) (types.Value, types.Value) {
	const firstDay = -719162 // 0001-01-01
	switch {
	case least.IsNull() || greatest.IsNull():
	case least.Kind() == types.KindDate:
		return types.NewDate(firstDay), types.NewDate(int32(firstDay + greatest.Int() - least.Int()))
	case types.Type{Kind: least.Kind()}.IsInteger():
		// Around zero, any range fits its type.
		width := uint64(greatest.Int() - least.Int())
		return types.NewInt(int64(width/2 - width)), types.NewInt(int64(width / 2))
	}
	return types.Null, types.Null
}
