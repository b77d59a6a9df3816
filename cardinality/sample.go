package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// sample is a mention of a table under some filters, with the sampled rows that pass them. The
// table may have no sampled rows.
type sample struct {
	table *operators.TableRef
	stats *catalog.Statistics
	// all is the sample under no filter, and holds those that have been filtered from it.
	all      *sample
	filtered []*sample

	conds operators.Conds
	// failed is set when conds cannot be evaluated on the sample.
	failed  bool
	passing []int32
	// rows estimates the table's rows that pass, and recent those of them that came after the sample was drawn.
	rows, recent float64

	spreads      []*spread
	ranges       map[int][2]float64
	combinations map[operators.ColSet]float64
}

// sampleOf returns the unfiltered sample, which is shared by every scan of that mention of the table.
func (x *estimation) sampleOf(table *operators.TableRef, stats *catalog.Statistics) *sample {
	if i := slices.IndexFunc(x.samples, func(s *sample) bool { return s.table == table }); i >= 0 {
		return x.samples[i]
	}
	s := &sample{table: table, stats: stats, rows: stats.Rows, recent: stats.RecentRows}
	s.all, x.samples = s, append(x.samples, s)
	return s
}

// size returns the number of sampled rows that pass.
func (s *sample) size() int {
	if s == s.all {
		return s.stats.SampleRows()
	}
	return len(s.passing)
}

// row returns the i-th sampled row that passes.
func (s *sample) row(i int) int {
	if s == s.all {
		return i
	}
	return int(s.passing[i])
}

// weight returns how many of the table's rows a sampled row stands for.
func (s *sample) weight(row int) float64 {
	if s.stats.Weights != nil {
		return float64(s.stats.Weights[row])
	}
	return s.evenWeight()
}

func (s *sample) evenWeight() float64 {
	return (s.stats.Rows - s.stats.RecentRows) / float64(s.stats.SampleRows())
}

// judges reports whether a condition reads only the table's columns, and needs nothing else to be evaluated.
func (s *sample) judges(q *operators.Query, cond *operators.Scalar) bool {
	for id := range cond.Cols().All() {
		if q.Column(id).Table != s.table {
			return false
		}
	}
	return s.stats.SampleRows() > 0 && !cond.Volatile() && cond.Size() <= largestAnalysed && !readsParameter(cond)
}

func readsParameter(s *operators.Scalar) bool {
	return s.Op.Def() == operators.ParamDef || slices.ContainsFunc(s.Args, readsParameter)
}

// filter returns the sample under more conditions, of which the summaries expect a share of its
// rows to pass. It returns nil if they fail on a sampled row.
func (s *sample) filter(x *estimation, more operators.Conds, prior func() float64) *sample {
	conds := s.conds.And(more)
	i := slices.IndexFunc(s.all.filtered, func(known *sample) bool { return known.conds.Equal(conds) })
	if i < 0 {
		filtered := &sample{table: s.table, stats: s.stats, all: s.all, conds: conds}
		filtered.failed = filtered.evaluate(x, prior()*s.rows/s.stats.Rows) != nil
		i = len(s.all.filtered)
		s.all.filtered = append(s.all.filtered, filtered)
	}
	if s.all.filtered[i].failed {
		return nil
	}
	return s.all.filtered[i]
}

func (s *sample) evaluate(x *estimation, prior float64) (err error) {
	passingIn := func(columns []*vector.Vector) ([]int32, error) {
		return eval.Select(x.ctx, s.conds, func(id operators.ColID) *vector.Vector { return columns[x.query.Column(id).Ordinal] }, columns[0].Len())
	}
	s.passing, err = passingIn(s.stats.Sample)
	if err != nil {
		return err
	}
	old, weight := s.stats.Rows-s.stats.RecentRows, s.evenWeight()
	seen := evenTally(len(s.passing), weight)
	if weights := s.stats.Weights; weights != nil {
		// The rows that are not favoured are drawn about half as often as in an even sample.
		seen = tally{count: seen.count, heaviest: 2 * weight}
		for _, row := range s.passing {
			w := float64(weights[row])
			seen.rows, seen.variance = seen.rows+w, seen.variance+w*max(w-1, 0)
		}
	}
	s.rows = min(seen.estimate(prior*old), old)
	s.recent = s.stats.RecentRows * s.rows / old
	if recent := s.stats.Recent; len(recent) > 0 {
		passing, err := passingIn(recent)
		if err != nil {
			return err
		}
		s.recent = evenTally(len(passing), s.stats.RecentRows/float64(recent[0].Len())).estimate(prior * s.stats.RecentRows)
	}
	s.rows += s.recent
	return nil
}

// tally sums up the sampled rows that pass: their count, the rows that they stand for, and the
// variance of that. Heaviest is the most rows that one which was missed could stand for.
type tally struct{ count, rows, variance, heaviest float64 }

func evenTally(count int, weight float64) tally {
	n := float64(count)
	return tally{n, n * weight, n * weight * max(weight-1, 0), weight}
}

// A prior stands if it is within deviations of the tally. That room closes as the count nears trustedCount.
const deviations, trustedCount = 1.5, 40

// estimate returns the number of rows nearest to a prior that the tally leaves plausible.
func (t tally) estimate(prior float64) float64 {
	doubt := max(1-t.count/trustedCount, 0)
	room := deviations * doubt * math.Sqrt(t.variance)
	missed := doubt * max(t.heaviest-1, 0)
	// One passing row may be a lucky find of something rare, so it vouches for little.
	return min(max(prior, t.rows-room, t.rows/4), t.rows+room+missed)
}

// within returns the share of the passing rows whose column lies in a range.
func (s *sample) within(ordinal int, lo, hi float64) float64 {
	inside, all := s.evenWeight(), s.evenWeight()
	for i := range s.size() {
		row := s.row(i)
		if v, ok := s.stats.Sample[ordinal].Value(row).AsFloat(); ok && v >= lo && v <= hi {
			inside += s.weight(row)
		}
		all += s.weight(row)
	}
	return inside / all
}
