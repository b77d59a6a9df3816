package builtin

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// spreads holds the moments of many groups, for values that fit in a word.
type spreads struct {
	of, result types.Type
	// unit is what the digits of an exact value are divided by, or 0 for floats.
	unit   float64
	finish func(moments) types.Value
	groups []wordMoments
	wide   vector.Buffer
}

// wordMoments is moments whose origin is an exact value's digits, or a float's bits.
type wordMoments struct {
	origin              int64
	rows, mean, squares float64
}

// newSpreads returns nil for the three arguments of a merge.
func newSpreads(signature catalog.Signature, finish func(moments) types.Value) catalog.Groups {
	of := signature.Params[0]
	s := &spreads{of: of, result: signature.Result, finish: finish}
	switch {
	case len(signature.Params) > 1:
		return nil
	case of == types.Numeric || of.Precision > types.WordDigits:
		return &inline[momentsState, *momentsState]{result: signature.Result, blank: momentsState{finish: finish}, add: new(wideSpreads).add}
	case of.IsExact():
		s.unit = math.Pow10(int(of.Scale))
	}
	return s
}

func (s *spreads) Resize(n int) { s.groups = vector.Extend(s.groups, n) }
func (s *spreads) Size() int    { return 32 * cap(s.groups) }

func (s *spreads) distance(from, to int64) float64 {
	switch {
	case s.unit == 0:
		return math.Float64frombits(uint64(to)) - math.Float64frombits(uint64(from))
	case from^to < 0: // the difference could overflow
		return (float64(to) - float64(from)) / s.unit
	}
	return float64(to-from) / s.unit
}

func (s *spreads) absorb(m *wordMoments, other wordMoments) {
	if m.rows == 0 {
		*m = other
	} else if other.rows > 0 {
		gap := s.distance(m.origin, other.origin) + other.mean - m.mean
		m.rows, m.mean, m.squares = pooled(m.rows, m.mean, m.squares+other.squares, other.rows, gap)
	}
}

func (s *spreads) Add(ids []int32, args []*vector.Vector) error {
	v := args[0]
	if len(s.groups) == 1 && len(ids) > 0 {
		var offsets [vector.BatchRows]float64
		if m, ok := momentsOf(v, offsets[:len(ids)]); ok {
			origin := int64(math.Float64bits(m.origin.Float()))
			if s.unit != 0 {
				origin = v.Int(0)
			}
			s.absorb(&s.groups[0], wordMoments{origin, m.rows, m.mean, m.squares})
			return nil
		}
	}
	if s.unit == 0 {
		for i, x := range vector.Data[float64](v)[:len(ids)] {
			s.absorb(&s.groups[ids[i]], floatMoments(x))
		}
		return nil
	}
	for i, x := range s.wide.Ints(v)[:len(ids)] {
		s.absorb(&s.groups[ids[i]], wordMoments{origin: x, rows: 1})
	}
	return nil
}

func (s *spreads) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*spreads).groups
	for i, id := range to {
		s.absorb(&s.groups[id], parts[from[i]])
	}
	return nil
}

func (s *spreads) Result(_ *vector.Buffer, start, end int, _ []bool) (*vector.Vector, error) {
	results := vector.NewBuilder(s.result)
	for _, group := range s.groups[start:end] {
		state := momentsState{moments{origin: s.of.FromInt(group.origin), rows: group.rows, mean: group.mean, squares: group.squares}, s.finish}
		if s.unit == 0 {
			state.origin = types.NewFloat64(math.Float64frombits(uint64(group.origin)))
		}
		value, err := state.Result()
		if err != nil {
			return nil, err
		}
		results.Append(value)
	}
	return results.Finish(), nil
}

func (s spread) overFrames(f catalog.Frames) (*vector.Vector, error) {
	words, ok := newSpreads(f.Signature, nil).(*spreads)
	if !ok {
		return nil, nil //nolint:nilnil // no kernel is no error
	}
	var ofRow func(row int32) wordMoments
	if words.unit == 0 {
		values := vector.Data[float64](f.Args[0])
		ofRow = func(row int32) wordMoments { return floatMoments(values[row]) }
	} else {
		digits := words.wide.Ints(f.Args[0])
		ofRow = func(row int32) wordMoments { return wordMoments{origin: digits[row], rows: 1} }
	}
	return movingFloats(f, ofRow, func(into, later *wordMoments) { words.absorb(into, *later) }, func(m *wordMoments) (types.Value, error) {
		return s.ofSquares(m.rows, m.squares), unless(!math.IsInf(m.squares, 0), types.Float64)
	})
}

// floatMoments has squares that are NaN unless x is finite.
func floatMoments(x float64) wordMoments {
	return wordMoments{origin: int64(math.Float64bits(x)), rows: 1, squares: math.Abs(x) * 0}
}

// wideSpreads adds exact numbers of any width.
type wideSpreads struct{ buffer vector.Buffer }

func (w *wideSpreads) add(states []momentsState, ids []int32, args []*vector.Vector) (int, error) {
	for i, n := range w.buffer.Numbers(args[0])[:len(ids)] {
		m := &states[ids[i]].moments
		origin := m.origin.Number()
		gap := n.Digits.Sub(origin.Digits)
		if m.rows == 0 || n.Scale != origin.Scale || !n.Digits.IsInt64() || !origin.Digits.IsInt64() {
			m.absorb(momentsOfOne(types.NewNumber(n)))
			continue
		}
		m.rows, m.mean, m.squares = pooled(m.rows, m.mean, m.squares, 1, types.Number{Digits: gap, Scale: n.Scale}.Float64()-m.mean)
	}
	return 0, nil
}
