package files

import (
	"cmp"
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// A table of up to smallRows is read whole for its statistics.
	smallRows = 1 << 19
	// Of a larger one, row groups are read up to about sampledRows, and from two to mostSampled of them.
	sampledRows = 1 << 18
	mostSampled = 64
)

type sampledColumn struct {
	statistics catalog.ColumnStatistics
	sample     *vector.Vector
}

func (t *parquetTable) isSmall() bool { return t.rows <= smallRows && len(t.groups) <= mostSampled }

// sampledGroups returns row groups that are evenly spaced.
func (t *parquetTable) sampledGroups() []*rowGroup {
	if t.isSmall() {
		return t.groups
	}
	picked := make([]*rowGroup, min(max(sampledRows*len(t.groups)/t.rows, 2), mostSampled, len(t.groups)))
	for i := range picked {
		picked[i] = t.groups[(2*i+1)*len(t.groups)/(2*len(picked))]
	}
	return picked
}

// statistics has a sample of the columns that are estimated, and what the footers say of the others that are read.
// Each column's depend on the files alone, so that no plan depends on what ran before.
func (t *parquetTable) statistics(ctx context.Context, use catalog.Use) (*catalog.Statistics, error) {
	all := &catalog.Statistics{Rows: float64(t.rows), Columns: make([]catalog.ColumnStatistics, len(t.columns))}
	for _, ordinal := range use.Read {
		all.Columns[ordinal] = t.fromFooters(ordinal)
	}
	if len(use.Estimated) == 0 || t.rows == 0 {
		return all, nil
	}
	all.Sample = make([]*vector.Vector, len(t.columns))
	err := parallel.Each(ctx, pool.From(ctx).Threads(), len(use.Estimated), func(i int) error {
		ordinal := use.Estimated[i]
		sampled, err := t.sample(ctx, ordinal)
		if err == nil {
			all.Columns[ordinal], all.Sample[ordinal] = sampled.statistics, sampled.sample
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	blanks := map[types.Type]*vector.Vector{}
	for ordinal, column := range t.schema.Columns {
		if all.Sample[ordinal] == nil && blanks[column.Type] == nil {
			blanks[column.Type] = vector.Repeat(column.Type, types.Null, all.Sample[use.Estimated[0]].Len())
		}
		all.Sample[ordinal] = cmp.Or(all.Sample[ordinal], blanks[column.Type])
	}
	return all, nil
}

func (t *parquetTable) fromFooters(ordinal int) (known catalog.ColumnStatistics) {
	for _, s := range t.columns[ordinal]().summaries {
		known.Nulls += float64(max(s.Nulls, 0))
		if s.Least.IsNull() || s.Greatest.IsNull() {
			continue
		}
		if known.Min.IsNull() || types.Compare(s.Least, known.Min) < 0 {
			known.Min = s.Least
		}
		if known.Max.IsNull() || types.Compare(s.Greatest, known.Max) > 0 {
			known.Max = s.Greatest
		}
	}
	return known
}

func (t *parquetTable) sample(ctx context.Context, ordinal int) (_ *sampledColumn, err error) {
	c := t.columns[ordinal]()
	if sampled := c.sampled.Load(); sampled != nil {
		return sampled, nil
	}
	parts := make([]statistics.Part, len(t.groups))
	for i, g := range t.groups {
		parts[i] = statistics.Part{Rows: g.rows, Least: c.summaries[i].Least, Greatest: c.summaries[i].Greatest}
	}
	for _, g := range t.sampledGroups() {
		parts[g.index].Values, err = g.Column(ctx, ordinal)
		if err != nil {
			return nil, err
		}
	}
	isOwn := func(columns []int) bool { return len(columns) == 1 && columns[0] == ordinal }
	unique := slices.ContainsFunc(t.schema.Keys, func(key catalog.Key) bool { return isOwn(key.Columns) })
	sampled := &sampledColumn{}
	sampled.statistics, sampled.sample = statistics.SummarizeParts(ctx, t.schema.Columns[ordinal].Type, unique, parts)
	c.sampled.Store(sampled)
	return sampled, nil
}
