package builtin

import (
	"math"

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

// The partial results of a spread. runningMean differs from Avg in being exact for equal values,
// whose variance must come out as 0.
var (
	runningMean       = newMoments("running_mean", func(m moments) types.Value { return types.NewFloat64(m.mean) })
	squaredDeviations = newMoments("squared_deviations", func(m moments) types.Value { return types.NewFloat64(m.squares) })
)

// spread says which measure to derive from a group's moments.
type spread struct{ sample, root bool }

func (s spread) of(m moments) types.Value {
	if s.sample {
		m.rows--
	}
	switch {
	case m.rows == 0:
		return types.Null
	case s.root:
		return types.NewFloat64(math.Sqrt(m.squares / m.rows))
	}
	return types.NewFloat64(m.squares / m.rows)
}

func newSpread(name string, s spread) *catalog.Aggregate {
	merge := newMoments(name+"_merge", s.of)
	merge.Resolve = overloads(returns(types.Float64, types.Int64, types.Float64, types.Float64))
	whole := newMoments(name, s.of)
	whole.Split = func(catalog.Signature) catalog.Split {
		return catalog.Split{Merge: merge, States: []catalog.State{
			{Func: Count, Result: types.Int64},
			{Func: runningMean, Result: types.Float64},
			{Func: squaredDeviations, Result: types.Float64},
		}}
	}
	return whole
}

func newMoments(name string, finish func(moments) types.Value) *catalog.Aggregate {
	return &catalog.Aggregate{
		Name:    name,
		Resolve: overloads(returns(types.Float64, types.Float64)),
		New:     func(catalog.Signature) catalog.Accumulator { return &momentsState{finish: finish} },
	}
}

// moments holds a count, a mean, and the sum of squared deviations from it. Unlike a plain sum of
// squares, these keep their digits when the mean is large beside the spread.
type moments struct{ rows, mean, squares float64 }

// absorb is the pairwise update of Chan, Golub and LeVeque.
func (m *moments) absorb(other moments) {
	if m.rows == 0 {
		*m = other
	} else if other.rows > 0 {
		rows, gap := m.rows+other.rows, other.mean-m.mean
		m.squares += other.squares + gap*gap*m.rows*other.rows/rows
		m.mean += gap * other.rows / rows
		m.rows = rows
	}
}

type momentsState struct {
	moments
	finish func(moments) types.Value
}

// Add takes one value, or the three partial results.
func (s *momentsState) Add(args []types.Value) error {
	if len(args) > 1 {
		s.absorb(moments{rows: float64(args[0].Int()), mean: args[1].Float(), squares: args[2].Float()})
		return nil
	}
	one := moments{rows: 1, mean: args[0].Float()}
	if math.IsNaN(one.mean) || math.IsInf(one.mean, 0) {
		one.squares = math.NaN()
	}
	s.absorb(one)
	return nil
}

// AddVectors is Add for many rows.
func (s *momentsState) AddVectors(args []*vector.Vector) error {
	if len(args) == 1 {
		if m, finite := momentsOf(vector.Data[float64](args[0])); finite {
			s.absorb(m)
			return nil
		}
	}
	return addEach(s, args)
}

// momentsOf measures from the first value, so that equal values have no spread at all.
func momentsOf(values []float64) (m moments, finite bool) {
	for _, x := range values {
		m.mean += x - values[0]
	}
	m.rows = float64(len(values))
	m.mean = values[0] + m.mean/m.rows
	for _, x := range values {
		m.squares += (x - m.mean) * (x - m.mean)
	}
	return m, m.squares <= math.MaxFloat64
}

func addEach(state catalog.Accumulator, args []*vector.Vector) (err error) {
	values := make([]types.Value, len(args))
	for row := 0; row < args[0].Len() && err == nil; row++ {
		for i, arg := range args {
			values[i] = arg.Value(row)
		}
		err = state.Add(values)
	}
	return err
}

func (s *momentsState) Merge(other catalog.Accumulator) error {
	s.absorb(other.(*momentsState).moments)
	return nil
}

func (s *momentsState) Result() (types.Value, error) {
	if s.rows == 0 {
		return types.Null, nil
	}
	return s.finish(s.moments), nil
}
