package cardinality

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// sample is a table's sampled rows, and which of them pass its filters.
type sample struct {
	query   *operators.Query
	columns []*vector.Vector
	size    int
	// whole is set when the sample is the entire table.
	whole bool
	// passing is nil while no filter has been applied.
	passing []int32
}

func newSample(q *operators.Query, stats *catalog.Statistics) *sample {
	if len(stats.Sample) == 0 || stats.Sample[0].Len() == 0 {
		return nil
	}
	size := stats.Sample[0].Len()
	return &sample{query: q, columns: stats.Sample, size: size, whole: float64(size) >= stats.Rows}
}

func (s *sample) column(id operators.ColID) *vector.Vector {
	return s.columns[s.query.Column(id).Ordinal]
}

// filter returns the sample under conds, or nil when they cannot be evaluated yet or fail on it.
func (s *sample) filter(conds operators.Conds) *sample {
	if s == nil || conds.Volatile() {
		return nil
	}
	passing, err := eval.Select(conds, s.column, s.size)
	if err != nil {
		return nil
	}
	filtered := *s
	filtered.passing = append([]int32{}, passing...)
	return &filtered
}

// trustedCount is how many sampled rows must pass for their share to be taken at face value.
const trustedCount = 20

// selectivity combines the share of the sample that passes with a prior from the summaries. With
// few passing rows the prior stands, as far as the count leaves it plausible.
func (s *sample) selectivity(prior float64) float64 {
	count, size := float64(len(s.passing)), float64(s.size)
	if s.whole || count >= trustedCount {
		return count / size
	}
	spread := 2 * math.Sqrt(count)
	return min(max(prior, (count+1-spread)*min(count, 1)/size, count/4/size), (count+1+spread)/size)
}

// within counts the passing rows, and those of them whose column lies in a range.
func (s *sample) within(id operators.ColID, lo, hi float64) (inside, passing float64) {
	values := s.column(id)
	for _, row := range s.passing {
		if v, ok := values.Value(int(row)).AsFloat(); ok && v >= lo && v <= hi {
			inside++
		}
	}
	return inside, float64(len(s.passing))
}

// fewestProbes is the smallest histogram that can show that an expression has few values.
const fewestProbes = 16

// computedValues bounds the number of values of an expression.
func (r *relation) computedValues(s *operators.Scalar, rows float64) float64 {
	if s.Type == types.Bool {
		return 2
	}
	switch s.Op.(type) {
	case *operators.Case:
		values := r.scalar(s.Args[len(s.Args)-1]).domain
		for i := 1; i < len(s.Args) && s.Size() < largestAnalysed; i += 2 {
			values += r.scalar(s.Args[i]).domain
		}
		return min(values, rows)
	case *operators.Call, *operators.Arith, *operators.Cast:
		if s.Cols().Len() == 1 && s.Safe() {
			return min(r.probeValues(s, r.column(s.Cols().First())), rows)
		}
	}
	return rows
}

// probeValues evaluates a function of one column at its histogram's bounds. If those, spread over
// the whole column, give few different results, there are about that many.
func (r *relation) probeValues(s *operators.Scalar, c *column) float64 {
	if c.stats == nil || len(c.stats.Histogram) < fewestProbes {
		return math.Inf(1)
	}
	bounds := c.stats.Histogram[:min(len(c.stats.Histogram), vector.BatchRows)]
	inputs := vector.FromValues(r.query.Column(s.Cols().First()).Type, bounds...)
	results, err := eval.NewProgram(eval.Input{Cols: s.Cols().List()}, s).Eval(vector.NewBatch(len(bounds), inputs))
	if err != nil {
		return math.Inf(1)
	}
	seen := map[types.Value]bool{}
	for i := range bounds {
		seen[results[0].Value(i)] = true
	}
	if 2*len(seen) > len(bounds) {
		return math.Inf(1)
	}
	return float64(len(seen))
}
