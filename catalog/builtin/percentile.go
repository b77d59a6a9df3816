package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The aggregates that look at a group's values in order. Under WITHIN GROUP, their arguments are
// the value, the written argument if any, and whether the order is descending.
var (
	PercentileCont = newSorted("percentile_cont", interpolate, Overloads(
		returns(types.Float64, types.Float64, types.Float64, types.Bool), returns(types.Interval, types.Interval, types.Float64, types.Bool)))
	Median         = newSorted("median", interpolate, Overloads(returns(types.Float64, types.Float64), returns(types.Interval, types.Interval)))
	PercentileDisc = newSorted("percentile_disc", firstReaching, ofAnyType(types.Float64, types.Bool))
	Mode           = newSorted("mode", commonest, ofAnyType(types.Bool))
)

// ofAnyType resolves a value of any type, which is also the result's, followed by other parameters.
func ofAnyType(others ...types.Type) catalog.Resolver {
	return func(args []types.Type) (catalog.Signature, bool) {
		if len(args) == 0 {
			return catalog.Signature{}, false
		}
		value := cmp.Or(args[0], types.Text)
		return Overloads(returns(value, append([]types.Type{value}, others...)...))(args)
	}
}

func newSorted(name string, pick func(*sortedValues) (types.Value, error), resolve catalog.Resolver) *catalog.Aggregate {
	return &catalog.Aggregate{
		Name:    name,
		Resolve: resolve,
		New: func(signature catalog.Signature) catalog.Accumulator {
			return &sortedValues{ranking: ranking{of: signature.Result}, pick: pick}
		},
	}
}

type sortedValues struct {
	ranking
	fraction   float64
	descending bool
	pick       func(*sortedValues) (types.Value, error)
}

func (s *sortedValues) Add(args []types.Value) error {
	fraction := 0.5
	if len(args) == 3 {
		fraction = args[1].Float()
	}
	err := s.agree(fraction, len(args) > 1 && args[len(args)-1].Bool())
	s.add(args[0])
	return err
}

// AddVectors is Add for many rows.
func (s *sortedValues) AddVectors(args []*vector.Vector) error {
	fractions := []float64{0.5}
	if len(args) == 3 {
		fractions = vector.Data[float64](args[1])
	}
	err := s.agree(fractions[0], len(args) > 1 && args[len(args)-1].Value(0).Bool())
	s.addVector(args[0])
	if at := slices.IndexFunc(fractions, func(f float64) bool { return f != fractions[0] }); at >= 0 && err == nil {
		return s.agree(fractions[at], s.descending)
	}
	return err
}

func (s *sortedValues) Merge(other catalog.Accumulator) (err error) {
	if part := other.(*sortedValues); part.len() > 0 {
		err = s.agree(part.fraction, part.descending)
		s.merge(&part.ranking)
	}
	return err
}

func (s *sortedValues) agree(fraction float64, descending bool) error {
	if !(fraction >= 0 && fraction <= 1) || s.len() > 0 && fraction != s.fraction {
		return types.Errorf(types.NumericOutOfRange, "a percentile must be from 0 to 1, and the same for a whole group, but is %v", fraction)
	}
	s.fraction, s.descending = fraction, descending
	return nil
}

func (s *sortedValues) Result() (types.Value, error) {
	if s.len() == 0 {
		return types.Null, nil
	}
	return s.pick(s)
}

// at returns the value at a place in the written order.
func (s *sortedValues) at(place int) types.Value {
	if s.descending {
		place = s.len() - 1 - place
	}
	return s.ranked(place)
}

func interpolate(s *sortedValues) (types.Value, error) {
	place, share := math.Modf(s.fraction * float64(s.len()-1))
	low := s.at(int(place))
	if share == 0 {
		return low, nil
	}
	gap, err := types.Arith(types.Subtract, s.at(int(place)+1), low, s.of)
	if err == nil {
		gap, err = types.Arith(types.Multiply, gap, types.NewFloat64(share), s.of)
	}
	if err != nil {
		return types.Null, err
	}
	return types.Arith(types.Add, low, gap, s.of)
}

func firstReaching(s *sortedValues) (types.Value, error) {
	return s.at(max(1, int(math.Ceil(s.fraction*float64(s.len())))) - 1), nil
}

// commonest takes the first among equally common values.
func commonest(s *sortedValues) (types.Value, error) {
	s.sort()
	best, current, longest, start := s.at(0), s.at(0), 0, 0
	for i := range s.len() {
		if v := s.at(i); s.of.Compare(v, current) != 0 {
			current, start = v, i
		}
		if i-start > longest {
			best, longest = current, i-start
		}
	}
	return best, nil
}
