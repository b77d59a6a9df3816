package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Two inequalities between the same two tables are seldom independent: they make a band, or say that
// two intervals overlap. Such a join may keep one pair in a million, which the cross product of two samples
// cannot show. So one table's sample gives a smooth distribution, over which the other's intervals are measured.

// inequality reads "low < high", or with inclusive "low <= high". Each scalar is of one table.
type inequality struct {
	low, high           *operators.Scalar
	lowTable, highTable *sample
	inclusive           bool
}

func (r *relation) asInequality(cond *operators.Scalar) (inequality, bool) {
	compare, ok := cond.Op.(*operators.Compare)
	if !ok || compare.Op < types.Less || compare.Op > types.GreaterEqual || cond.Args[1].Cols().Empty() {
		return inequality{}, false
	}
	q := inequality{low: cond.Args[0], high: cond.Args[1], inclusive: compare.Op.Holds(0)}
	if compare.Op.Holds(1) {
		q.low, q.high = q.high, q.low
	}
	q.lowTable, q.highTable = r.sampleUnder(q.low), r.sampleUnder(q.high)
	apart := q.lowTable != nil && q.highTable != nil && r.column(q.low.Cols().First()).source != r.column(q.high.Cols().First()).source
	return q, apart && cond.Size() < largestAnalysed && !cond.Volatile() && !readsParameter(cond)
}

// sampleUnder returns the sample from which all of a scalar's columns come, or nil.
func (r *relation) sampleUnder(s *operators.Scalar) (from *sample) {
	for id := range s.Cols().All() {
		c := r.column(id)
		if c.sample == nil || c.sample.size() == 0 || from != nil && c.sample != from || c.sample.stats.Sample[c.ordinal].Type() != r.query.Column(id).Type {
			return nil
		}
		from = c.sample
	}
	return from
}

// intervals returns the selectivity of the pairs of conjuncts that make bands or overlaps, and the other conjuncts.
func (r *relation) intervals(conds operators.Conds) (share float64, rest operators.Conds) {
	share, rest = 1, conds
	for i := 0; i < len(rest)-1; i++ {
		first, ok := r.asInequality(rest[i])
		for k := i + 1; ok && k < len(rest); k++ {
			second, isPair := r.asInequality(rest[k])
			if !isPair || first.lowTable != second.highTable || first.highTable != second.lowTable {
				continue
			}
			if overlap := r.overlapOf(first, second); overlap >= 0 {
				share, rest = share*overlap, rest.Without(rest[k]).Without(rest[i])
				i, ok = i-1, false
			}
		}
	}
	return share, rest
}

// overlapOf returns the share of pairs for which a.from <= b.to and b.from <= a.to. It is negative
// unless each table's rows have from <= to, but for a few.
func (r *relation) overlapOf(first, second inequality) float64 {
	key := [2]inequality{first, second}
	if share, known := r.overlaps[key]; known {
		return share
	}
	a, aOK := r.spansOf(first.lowTable, first.low, second.high)
	b, bOK := r.spansOf(first.highTable, second.low, first.high)
	share := -1.0
	if aOK && bOK {
		// With values that are a unit apart, half a unit settles which side of a bound a tie is on.
		slack := func(q inequality) float64 {
			return math.Copysign(unitOf(q.low.Type)/2, float64(vector.Count(q.inclusive))-0.5)
		}
		// Either a starts within b, or b starts within a, and later.
		tie := unitOf(first.low.Type) / 2
		share = b.holding(a, -tie, slack(first)) + a.holding(b, tie, slack(second))
		share = min(max(share, 1/(first.lowTable.rows*first.highTable.rows+1)), 1)
	}
	if r.overlaps == nil {
		r.overlaps = map[[2]inequality]float64{}
	}
	r.overlaps[key] = share
	return share
}

// unitOf returns the distance between a type's neighbouring values, or 0.
func unitOf(t types.Type) float64 {
	if t.Storage() == types.AsInt || t.Storage() == types.AsDigits {
		return math.Pow10(-int(t.Scale))
	}
	return 0
}

// spans are the intervals of some sampled rows.
type spans struct {
	from, to []float64
	// present is the share of the rows that have one, and knots are evenly spaced quantiles of from.
	present float64
	knots   []float64
}

const (
	rowsPerKnot = 16
	// mostReversed is the share of the rows that may end before they start.
	mostReversed = 0.05
)

func (r *relation) spansOf(table *sample, from, to *operators.Scalar) (s spans, ok bool) {
	rows := table.drawn(make([]int32, mostHashed))
	ends, err := r.evaluate(table, rows, from, to)
	if err != nil {
		return s, false
	}

	reversed := 0.0
	for i := range rows {
		start, hasStart := ends[0].Value(i).AsFloat()
		end, hasEnd := ends[1].Value(i).AsFloat()
		if hasStart && hasEnd && start <= end {
			s.from, s.to = append(s.from, start), append(s.to, end)
		} else if hasStart && hasEnd {
			reversed++
		}
	}
	if len(s.from) == 0 || reversed > mostReversed*float64(len(rows)) {
		return s, false
	}
	s.present = float64(len(s.from)) / float64(len(rows))
	sorted := slices.Sorted(slices.Values(s.from))
	gaps := max(len(sorted)/rowsPerKnot, min(len(sorted)-1, rowsPerKnot), 1)
	for i := range gaps + 1 {
		s.knots = append(s.knots, sorted[i*(len(sorted)-1)/gaps])
	}
	return s, true
}

// holding returns the share of pairs in which the other's interval starts within one of these, once their ends are moved.
func (s spans) holding(other spans, fromBy, toBy float64) float64 {
	sum := 0.0
	for i, from := range s.from {
		sum += max(other.startingBelow(s.to[i]+toBy)-other.startingBelow(from+fromBy), 0)
	}
	return sum / float64(len(s.from)) * s.present * other.present
}

// startingBelow returns the share of the intervals that start below x.
func (s spans) startingBelow(x float64) float64 {
	at, _ := slices.BinarySearch(s.knots, x)
	switch at {
	case 0:
		return 0
	case len(s.knots):
		return 1
	}
	inside := (x - s.knots[at-1]) / (s.knots[at] - s.knots[at-1])
	if !(inside <= 1) {
		inside = 1 // an infinity
	}
	return (float64(at-1) + inside) / float64(len(s.knots)-1)
}
