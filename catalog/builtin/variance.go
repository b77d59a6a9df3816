package builtin

import (
	"cmp"
	"math"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The variance and standard deviation of a population or of a sample, in double precision.
var (
	VarPop     = newSpread("var_pop", spread{})
	VarSamp    = newSpread("var_samp", spread{sample: true})
	StddevPop  = newSpread("stddev_pop", spread{root: true})
	StddevSamp = newSpread("stddev_samp", spread{sample: true, root: true})
)

// The partial results of a spread. Unlike Avg, runningMean is exact for equal values, whose variance must come out as 0.
var (
	runningMean       = newMoments("running_mean", moments.center)
	squaredDeviations = newMoments("squared_deviations", func(m moments) types.Value { return types.NewFloat64(m.squares) })
)

// spread says which measure to derive from a group's moments.
type spread struct{ sample, root bool }

func (s spread) of(m moments) types.Value { return s.ofSquares(m.rows, m.squares) }

func (s spread) ofSquares(rows, squares float64) types.Value {
	if s.sample {
		rows--
	}
	switch {
	case rows == 0:
		return types.Null
	case s.root:
		return types.NewFloat64(math.Sqrt(squares / rows))
	}
	return types.NewFloat64(squares / rows)
}

func newSpread(name string, s spread) *catalog.Aggregate {
	merge := newMoments(name+"_merge", s.of)
	merge.Resolve = Overloads(returns(types.Float64, types.Int64, types.Numeric, types.Float64), returns(types.Float64, types.Int64, types.Float64, types.Float64))
	whole := newMoments(name, s.of)
	whole.Spellings = everywhere(name)
	whole.OverFrames = s.overFrames
	whole.Split = func(signature catalog.Signature) catalog.Split {
		return catalog.Split{Merge: merge, States: []catalog.State{
			{Func: Count, Result: types.Int64},
			{Func: runningMean, Result: meanType(signature.Params[0])},
			{Func: squaredDeviations, Result: types.Float64},
		}}
	}
	return whole
}

func newMoments(name string, finish func(moments) types.Value) *catalog.Aggregate {
	return &catalog.Aggregate{
		Name: name,
		Resolve: unary(types.Float64, func(arg types.Type) (catalog.Signature, bool) {
			if arg.IsExact() {
				return returns(types.Float64, arg), true
			}
			return returns(types.Float64, types.Float64), arg.IsFloat()
		}),
		New:    func(catalog.Signature) catalog.Accumulator { return &momentsState{finish: finish} },
		Kernel: func(signature catalog.Signature) catalog.Groups { return newSpreads(signature, finish) },
	}
}

// moments holds a count, a mean, and the sum of squared deviations from it. The mean is measured
// from an origin, which is the first value, exactly as it came. So values that are large and lie
// close together keep the digits in which they differ.
type moments struct {
	origin              types.Value
	rows, mean, squares float64
	// unbounded is the sum of the values that are not finite.
	unbounded float64
}

// momentsOfOne is NaN for a float that is not finite.
func momentsOfOne(v types.Value) moments {
	if v.Kind() == types.KindFloat64 && !(math.Abs(v.Float()) <= math.MaxFloat64) {
		return moments{origin: v, rows: 1, squares: math.NaN(), unbounded: v.Float()}
	}
	return moments{origin: v, rows: 1}
}

// distance returns b - a, rounded only once.
func distance(a, b types.Value) float64 {
	if a.Kind() == types.KindFloat64 {
		return b.Float() - a.Float()
	}
	difference, err := b.Number().Arith(types.Subtract, a.Number())
	if err != nil {
		return math.Inf(types.Compare(b, a))
	}
	return difference.Float64()
}

// gapTo returns how far another's mean is above m's.
func (m *moments) gapTo(other *moments) float64 {
	return distance(m.origin, other.origin) + other.mean - m.mean
}

func (m *moments) absorb(other moments) {
	if m.rows == 0 {
		*m = other
	} else if other.rows > 0 {
		m.rows, m.mean, m.squares = pooled(m.rows, m.mean, m.squares+other.squares, other.rows, m.gapTo(&other))
		m.unbounded += other.unbounded
	}
}

// pooled is the pairwise update of Chan, Golub and LeVeque, for more rows whose mean lies a gap above.
// Squares is the sum of both parts' own.
func pooled(rows, mean, squares, more, gap float64) (allRows, allMean, allSquares float64) {
	shift := gap * (more / (rows + more))
	return rows + more, mean + shift, squares + gap*shift*rows
}

// overflow is an error if finite values gave an infinite sum. One that is not finite gives NaN.
func (m *moments) overflow() error {
	if math.IsInf(m.squares, 0) {
		return types.OutOfRange(types.Float64)
	}
	return nil
}

// center returns the mean: a double for floats, and else a numeric.
func (m moments) center() types.Value {
	if m.origin.Kind() == types.KindFloat64 {
		return types.NewFloat64(cmp.Or(m.unbounded, m.origin.Float()+m.mean))
	}
	if m.mean == 0 {
		return types.NewNumber(m.origin.Number())
	}
	offset, _ := types.Parse(strconv.FormatFloat(m.mean, 'e', -1, 64), types.Numeric)
	sum, _ := types.Arith(types.Add, m.origin, offset, types.Numeric)
	return sum
}

type momentsState struct {
	moments
	finish func(moments) types.Value
}

// Add takes one value, or the three partial results.
func (s *momentsState) Add(args []types.Value) error {
	if len(args) > 1 {
		s.absorb(moments{origin: args[1], rows: float64(args[0].Int()), squares: args[2].Float()})
	} else {
		s.absorb(momentsOfOne(args[0]))
	}
	return nil
}

// momentsOf also fills in each value's distance from the first. It reports false for values that are not finite or too wide.
func momentsOf(v *vector.Vector, offsets []float64) (m moments, ok bool) {
	switch lo, hi := v.Bounds(); {
	case v.Encoding() == vector.Float64:
		values := vector.Data[float64](v)
		for i, x := range values {
			offsets[i] = x - values[0]
		}
	case v.Encoding().IsInt() && hi-lo >= 0:
		first, unit := v.Int(0), math.Pow10(int(v.Type().Scale))
		for i := range offsets {
			offsets[i] = float64(v.Int(i)-first) / unit
		}
	default:
		return m, false
	}
	m.origin, m.rows = v.Value(0), float64(len(offsets))
	for _, x := range offsets {
		m.mean += x
	}
	m.mean /= m.rows
	for _, x := range offsets {
		m.squares += (x - m.mean) * (x - m.mean)
	}
	return m, m.squares <= math.MaxFloat64
}

func (s *momentsState) Merge(other catalog.Accumulator) error {
	s.absorb(other.(*momentsState).moments)
	return nil
}

func (s *momentsState) Result() (types.Value, error) {
	if s.rows == 0 {
		return types.Null, nil
	}
	return s.finish(s.moments), s.overflow()
}
