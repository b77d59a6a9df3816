package cardinality

import (
	"math"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// scalar describes the values of an expression as if they were a column's.
func (r *relation) scalar(s *operators.Scalar) *column {
	if id := s.AsColumn(); id != 0 {
		return r.column(id)
	}
	c := &column{source: r.ownSource(), domain: 1, distinct: 1}
	for id := range s.Cols().All() {
		read := r.column(id)
		c.source = read.source
		c.domain = c.domain * read.domain
		c.distinct = c.distinct * read.distinct
	}
	limit := r.computedValues(s, c.source.unfiltered)
	if s.Volatile() {
		c.domain, c.distinct = limit, limit
	}
	c.domain = min(c.domain, limit)
	c.distinct = min(c.distinct, limit, c.source.rows)
	return c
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
		if from := r.sampleUnder(s); from != nil && !s.Volatile() && s.Size() < largestAnalysed && !readsParameter(s) {
			return min(r.sampledValues(s, from), rows)
		}
		if s.Cols().Len() == 1 && s.Safe() {
			return min(r.probeValues(s, r.column(s.Cols().First())), rows)
		}
	}
	return rows
}

// computed is a scalar of a table's columns.
type computed struct {
	scalar *operators.Scalar
	from   *sample
}

// sampledValues counts the values of a scalar as those of a column are counted, or returns infinity.
func (r *relation) sampledValues(s *operators.Scalar, from *sample) float64 {
	values, known := r.results[computed{s, from}]
	if known {
		return values
	}
	values = math.Inf(1)
	rows := from.drawn(make([]int32, mostHashed))
	if results, err := r.evaluate(from, rows, s); err == nil {
		hashes := make([]operators.Hash, len(rows))
		hashRows(results[0], vector.Sequence(len(rows)), hashes)
		values = from.extrapolate(hashes)
	}
	if r.results == nil {
		r.results = map[computed]float64{}
	}
	r.results[computed{s, from}] = values
	return values
}

// evaluate computes some scalars for some rows of the sample that their columns come from.
func (r *relation) evaluate(from *sample, rows []int32, scalars ...*operators.Scalar) ([]*vector.Vector, error) {
	cols := operators.List[*operators.Scalar](scalars).Usage().Reads.List()
	columns := make([]*vector.Vector, len(cols))
	for i, id := range cols {
		columns[i] = from.stats.Sample[r.column(id).ordinal].Gather(rows)
	}
	return eval.NewProgram(eval.Input{Cols: cols}, scalars...).Eval(vector.NewBatch(len(rows), columns...))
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
