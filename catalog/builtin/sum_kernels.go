package builtin

import (
	"math"
	"math/bits"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func sumKernel(signature catalog.Signature) catalog.Groups {
	switch t := signature.Params[0]; {
	case t.IsFloat():
		return &floatSums{}
	case t == types.Numeric:
		return &numericSums{scaled: exactSums{of: types.Decimal(types.MaxPrecision, 0)}}
	case t.IsExact():
		return &exactSums{of: types.Decimal(types.MaxPrecision, int(t.Scale))}
	}
	return &inline[adder, *adder]{result: types.Interval, blank: *newAdder(signature), add: addSpans}
}

func addSpans(states []adder, ids []int32, args []*vector.Vector) (int, error) {
	for i, span := range vector.Data[types.Span](args[0])[:len(ids)] {
		a := &states[ids[i]]
		sum, ok := a.total.Span().Plus(span)
		if !ok {
			return 0, types.OutOfRange(types.Interval)
		}
		a.total = types.NewInterval(sum)
	}
	return 0, nil
}

// exactSums adds integers or decimals. It works in 64 bits without checks for as long as the bounds
// of all that it has added prove that safe, and then moves to 128.
type exactSums struct {
	of     types.Type
	narrow []int64
	// reach bounds the magnitude of every narrow total.
	reach uint64
	wide  []types.Int128
	// widened says which of the two is in use.
	widened bool
	scratch vector.Buffer
}

func (s *exactSums) Resize(n int) {
	if n == 0 {
		s.widened, s.reach = false, 0
	}
	if s.widened {
		s.wide = vector.Extend(s.wide, n)
	} else {
		s.narrow = vector.Extend(s.narrow, n)
	}
}

func (s *exactSums) Size() int { return 8*cap(s.narrow) + 16*cap(s.wide) }

func magnitude(x int64) uint64 { return uint64(max(x, -(x+1))) + uint64(vector.Count(x < 0)) }

// afford reports whether the totals can grow by count times a magnitude and stay narrow.
func (s *exactSums) afford(count int, each uint64) bool {
	over, more := bits.Mul64(uint64(count), each)
	if s.widened || over != 0 || more > math.MaxInt64-s.reach {
		return false
	}
	s.reach += more
	return true
}

// remeasure lowers reach to what the totals really are, when that is cheap next to the rows that raised it.
func (s *exactSums) remeasure() bool {
	if s.widened || len(s.narrow) > vector.BatchRows {
		return false
	}
	s.reach = 0
	for _, total := range s.narrow {
		s.reach = max(s.reach, magnitude(total))
	}
	return true
}

func (s *exactSums) widen() {
	if s.widened {
		return
	}
	s.widened, s.wide = true, vector.Resize(s.wide, len(s.narrow))
	for id, total := range s.narrow {
		s.wide[id] = types.Int128From(total)
	}
	s.narrow = nil
}

func (s *exactSums) Add(ids []int32, args []*vector.Vector) error {
	v := args[0]
	if v.Encoding() == vector.Int128 {
		s.widen()
		for i, x := range vector.Data[types.Int128](v) {
			if err := s.addWide(ids[i], x); err != nil {
				return err
			}
		}
		return nil
	}
	lo, hi := v.Bounds()
	switch each := max(magnitude(lo), magnitude(hi)); {
	case !s.afford(len(ids), each) && (!s.remeasure() || !s.afford(len(ids), each)):
		s.widen()
		for i, x := range s.scratch.Ints(v) {
			s.wide[ids[i]] = s.wide[ids[i]].Add(types.Int128From(x))
		}
	case v.Encoding() == vector.Int8:
		addInts(s.narrow, ids, vector.Data[int8](v))
	case v.Encoding() == vector.Int16:
		addInts(s.narrow, ids, vector.Data[int16](v))
	case v.Encoding() == vector.Int32:
		addInts(s.narrow, ids, vector.Data[int32](v))
	default:
		addInts(s.narrow, ids, vector.Data[int64](v))
	}
	return nil
}

func (s *exactSums) addWide(id int32, x types.Int128) error {
	s.wide[id] = s.wide[id].Add(x)
	if !s.wide[id].FitsDigits(types.MaxPrecision) {
		return types.OutOfRange(s.of)
	}
	return nil
}

func addInts[T vector.Integer](totals []int64, ids []int32, values []T) {
	if len(totals) == 1 {
		totals[0] += simd.Sum(values)
		return
	}
	if len(totals) <= fewGroups && len(ids) >= minLaneRows {
		var l laneTotals
		for ; len(ids) >= lanes && len(values) >= lanes; ids, values = ids[lanes:], values[lanes:] {
			l[uint8(ids[0]*lanes)] += int64(values[0])
			l[uint8(ids[1]*lanes+1)] += int64(values[1])
			l[uint8(ids[2]*lanes+2)] += int64(values[2])
			l[uint8(ids[3]*lanes+3)] += int64(values[3])
		}
		l.addTo(totals)
	}
	for i, x := range values[:len(ids)] {
		totals[ids[i]] += int64(x)
	}
}

func (s *exactSums) total(id int) types.Int128 {
	if s.widened {
		return s.wide[id]
	}
	return types.Int128From(s.narrow[id])
}

func (s *exactSums) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*exactSums)
	if !parts.widened {
		picked := vector.Reserve[int64](&s.scratch, s.of, vector.Int64, len(from))
		for i, id := range from {
			picked[i] = parts.narrow[id]
		}
		if lo, hi := simd.Bounds(picked); s.afford(len(to), max(magnitude(lo), magnitude(hi))) {
			for i, id := range to {
				s.narrow[id] += picked[i]
			}
			return nil
		}
	}
	s.widen()
	for i, id := range to {
		if err := s.addWide(id, parts.total(int(from[i]))); err != nil {
			return err
		}
	}
	return nil
}

func (s *exactSums) Result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error) {
	if !s.widened {
		copy(vector.Reserve[int64](buf, s.of, vector.Int64, end-start), s.narrow[start:end])
		return buf.Finish(empty), nil
	}
	narrow := vector.Reserve[int64](buf, s.of, vector.Int64, end-start)
	fits := true
	for i, total := range s.wide[start:end] {
		narrow[i] = total.Int64()
		if !total.IsInt64() {
			fits = false
			if !total.FitsDigits(types.MaxPrecision) {
				return nil, types.OutOfRange(s.of)
			}
		}
	}
	if !fits {
		copy(vector.Reserve[types.Int128](buf, s.of, vector.Int128, end-start), s.wide[start:end])
	}
	return buf.Finish(empty), nil
}

// floatSums adds floats in double precision.
type floatSums struct {
	totals []float64
	// taint is NaN once a value that is not finite has been added. Until then such a total is an overflow.
	taint float64
}

func (s *floatSums) Resize(n int) { s.totals = vector.Extend(s.totals, n) }

func (s *floatSums) Size() int { return 8 * cap(s.totals) }

func (s *floatSums) Add(ids []int32, args []*vector.Vector) error {
	totals, taint := s.totals, s.taint
	for i, x := range vector.Data[float64](args[0])[:len(ids)] {
		totals[ids[i]] += x
		taint += x * 0
	}
	s.taint = taint
	return nil
}

func (s *floatSums) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*floatSums)
	s.taint += parts.taint
	for i, id := range to {
		s.totals[id] += parts.totals[from[i]]
	}
	return nil
}

func (s *floatSums) Result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error) {
	out := vector.Reserve[float64](buf, types.Float64, vector.Float64, end-start)
	for i, total := range s.totals[start:end] {
		out[i] = total
		if s.taint == 0 && !(math.Abs(total) <= math.MaxFloat64) {
			return nil, types.OutOfRange(types.Float64)
		}
	}
	return buf.Finish(empty), nil
}
