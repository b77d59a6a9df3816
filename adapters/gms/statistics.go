package gms

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
)

const (
	// staleShare is how far a table's size may move before it is sampled again.
	staleShare = 0.1
	// mostValues bounds the sampled values kept for all tables. The tables used longest ago make room.
	mostValues = 1 << 24
	// thinRows is the most sampled rows on which the host is asked to evaluate a filter.
	thinRows = 768
)

// statisticsCache holds what was learnt from samples of the host's tables.
type statisticsCache struct {
	mu     sync.Mutex
	tables map[tableName]*sampled
	linker *statistics.Linker
	// uses is a clock that counts lookups.
	uses int
}

type tableName struct{ database, schema, table string }

// sampled is what is known of one table.
type sampled struct {
	schema *catalog.Schema
	// rows is the table's size when it was sampled, and values the size of summary.
	rows   float64
	values int
	// summary is set if the sample is the whole table. Those are linked, to find skew in their join keys.
	summary *statistics.Summary
	// thin is stats with a smaller sample. It is made on first use.
	stats, thin *catalog.Statistics
	lastUse     int
}

func (c *statisticsCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tables, c.linker = nil, nil
}

// addStatistics gives the stored inputs, which have only their sizes, statistics of their columns.
func (b *block) addStatistics() error {
	names := map[*input]tableName{}
	changed := false
	for _, in := range b.inputs {
		if in.stored == nil {
			continue
		}
		name := tableName{databaseOf(in.stored), schemaNameOf(in.stored), in.schema.Name}
		names[in] = name
		if b.statistics.isFresh(name, in) {
			continue
		}
		// Other statements go on planning while this one reads.
		fresh, err := b.gather(in)
		if err != nil {
			return err
		}
		b.statistics.put(name, fresh)
		changed = true
	}
	if changed {
		err := b.statistics.link(b.ctx)
		if err != nil {
			return err
		}
	}
	b.statistics.mu.Lock()
	defer b.statistics.mu.Unlock()
	for in, name := range names {
		known := b.statistics.tables[name]
		if !known.fits(in) {
			continue
		}
		in.statistics = known.stats
		if in.testedByHost {
			in.statistics = known.thinned()
		}
	}
	return nil
}

func (t *sampled) fits(in *input) bool {
	return t != nil && math.Abs(in.statistics.Rows-t.rows) <= staleShare*t.rows && slices.Equal(t.schema.Columns, in.schema.Columns)
}

func (t *sampled) thinned() *catalog.Statistics {
	sampled := t.stats.SampleRows()
	if sampled <= thinRows {
		return t.stats
	}
	if t.thin != nil {
		return t.thin
	}
	rows := make([]int32, thinRows)
	for i := range rows {
		rows[i] = int32(i * sampled / thinRows)
	}
	t.thin = &catalog.Statistics{Rows: t.stats.Rows, Columns: slices.Clone(t.stats.Columns), Weights: picked(t.stats.Weights, rows)}
	var total float64
	for _, weight := range t.thin.Weights {
		total += float64(weight)
	}
	for i := range t.thin.Weights {
		t.thin.Weights[i] *= float32(t.thin.Rows / total)
	}
	for i, values := range t.stats.Sample {
		t.thin.Sample = append(t.thin.Sample, values.Gather(rows))
		c := &t.thin.Columns[i]
		c.Keys = slices.Clone(c.Keys)
		for j, counts := range c.Keys {
			c.Keys[j] = new(*counts)
			if counts.Cells != nil {
				t.thin.SetCells(c.Keys[j], picked(counts.Cells, rows))
			}
		}
	}
	return t.thin
}

// picked returns some elements of a slice, or nil for an empty one.
func picked[T any](all []T, at []int32) (some []T) {
	for i := 0; i < len(at) && len(all) > 0; i++ {
		some = append(some, all[at[i]])
	}
	return some
}

func (c *statisticsCache) isFresh(name tableName, in *input) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.tables[name]
	if !known.fits(in) {
		return false
	}
	c.uses++
	known.lastUse = c.uses
	return true
}

func (c *statisticsCache) put(name tableName, fresh *sampled) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables == nil {
		c.tables, c.linker = map[tableName]*sampled{}, &statistics.Linker{}
	}
	c.uses++
	fresh.lastUse = c.uses
	c.tables[name] = fresh
	recentFirst := slices.SortedFunc(maps.Keys(c.tables), func(a, b tableName) int { return c.tables[b].lastUse - c.tables[a].lastUse })
	values := 0
	for _, kept := range recentFirst {
		values += c.tables[kept].values
		if values > mostValues && kept != name {
			delete(c.tables, kept)
		}
	}
}

// link relates the join keys of the tables that were read whole.
func (c *statisticsCache) link(ctx *sql.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	byName := func(a, b tableName) int {
		return cmp.Or(cmp.Compare(a.database, b.database), cmp.Compare(a.schema, b.schema), cmp.Compare(a.table, b.table))
	}
	var whole []*sampled
	var summaries []statistics.Summarized
	for _, name := range slices.SortedFunc(maps.Keys(c.tables), byName) {
		if t := c.tables[name]; t.summary != nil {
			whole = append(whole, t)
			summaries = append(summaries, statistics.Summarized{Schema: t.schema, Summary: t.summary})
		}
	}
	if len(whole) == 0 {
		return nil
	}
	linked, err := c.linker.Link(ctx, summaries, 1)
	for i, stats := range linked {
		whole[i].stats, whole[i].thin = stats, nil
	}
	return err
}

// gather returns a table's statistics, from a sample and from what the host knows.
func (s *statement) gather(in *input) (*sampled, error) {
	// The copy keeps the cache from holding on to the statement.
	t := &sampled{schema: new(in.schema), rows: in.statistics.Rows, values: len(in.schema.Columns)}
	t.stats = &catalog.Statistics{Rows: t.rows}
	drawn := s.sampleOf(in)
	if drawn.rows > 0 {
		summary, err := statistics.Summarize(s.ctx, t.schema, []*sample{drawn}, 1)
		if err != nil {
			return nil, err
		}
		t.stats = summary.Statistics()
		if drawn.whole {
			t.summary, t.values = summary, t.values*drawn.rows
			return t, nil
		}
		t.values *= t.stats.SampleRows()
		extrapolate(t.stats, t.rows, drawn.spreadBy)
	}
	s.addHostStatistics(in, t.stats)
	return t, s.ctx.Err()
}

// extrapolate turns the statistics of a sample into those of a table with more rows. The sample
// has whole runs of the values of the column spreadBy, unless that is negative.
func extrapolate(stats *catalog.Statistics, rows float64, spreadBy int) {
	factor := max(rows/stats.Rows, 1)
	for i := range stats.Columns {
		c := &stats.Columns[i]
		if i == spreadBy {
			c.Distinct *= factor
			c.Common = nil
		} else {
			c.Distinct = distinctOfAll(c.Distinct, stats.Rows-c.Nulls, factor)
		}
		c.Nulls *= factor
	}
	stats.Rows *= factor
}

// distinctOfAll returns the number of equally common values for which a sample of one row in factor
// is expected to show as many as were seen. It finds that by bisection.
func distinctOfAll(seen, sampledRows, factor float64) float64 {
	low, high := seen, sampledRows*factor
	for high-low > 0.001*low+0.5 {
		guess := (low + high) / 2
		missed := math.Pow(1-1/factor, sampledRows*factor/guess)
		if guess*(1-missed) < seen {
			low = guess
		} else {
			high = guess
		}
	}
	return math.Round(low)
}

// addHostStatistics puts in what the host's ANALYZE counted over a whole index, which beats a sample's guess.
func (s *statement) addHostStatistics(in *input, stats *catalog.Statistics) {
	all, err := s.analyzer.Catalog.GetTableStats(s.ctx, schemaNameOf(in.stored), databaseOf(in.stored), in.stored.UnderlyingTable())
	if err != nil {
		return
	}
	whole := wholeSchema(s.ctx, in.stored)
	for _, known := range all {
		// Some providers match tables by a prefix of their names, and give the rows for distinct values that they did not count.
		ours := strings.EqualFold(known.Qualifier().Table(), in.schema.Name)
		if !ours || len(known.Columns()) != 1 || known.DistinctCount() == 0 || known.DistinctCount() >= known.RowCount() {
			continue
		}
		ordinal := whole.IndexOfColName(known.Columns()[0])
		if ordinal < 0 {
			continue
		}
		if len(stats.Columns) == 0 {
			stats.Columns = make([]catalog.ColumnStatistics, len(whole))
		}
		c := &stats.Columns[ordinal]
		c.Distinct = min(float64(known.DistinctCount()), stats.Rows)
		c.Nulls = min(float64(known.NullCount())/float64(known.RowCount()), 1) * stats.Rows
	}
}
