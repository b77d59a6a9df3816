package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// sortedAggregates returns those that look at a group's values in order. Under WITHIN GROUP, their
// arguments are the value, the written argument if any, and whether the order is descending.
func sortedAggregates() []*catalog.Aggregate {
	float, interval := types.Float64, types.Interval
	return []*catalog.Aggregate{
		newSorted("percentile_cont", interpolate, overloads(returns(float, float, float, types.Bool), returns(interval, interval, float, types.Bool))),
		newSorted("median", interpolate, overloads(returns(float, float), returns(interval, interval))),
		newSorted("percentile_disc", firstReaching, ofAnyType(float, types.Bool)),
		newSorted("mode", commonest, ofAnyType(types.Bool)),
	}
}

// ofAnyType resolves a value of any type, which is also the result's, followed by other parameters.
func ofAnyType(others ...types.Type) catalog.Resolver {
	return func(args []types.Type) (catalog.Signature, bool) {
		if len(args) == 0 {
			return catalog.Signature{}, false
		}
		value := cmp.Or(args[0], types.Text)
		return overloads(returns(value, append([]types.Type{value}, others...)...))(args)
	}
}

func newSorted(name string, pick func(*sortedValues) (types.Value, error), resolve catalog.Resolver) *catalog.Aggregate {
	return &catalog.Aggregate{
		Name:    name,
		Resolve: resolve,
		New: func(signature catalog.Signature) catalog.Accumulator {
			return &sortedValues{of: signature.Result, pick: pick}
		},
	}
}

type sortedValues struct {
	values     []types.Value
	of         types.Type
	fraction   float64
	descending bool
	pick       func(*sortedValues) (types.Value, error)
}

func (s *sortedValues) Add(args []types.Value) error {
	fraction := 0.5
	if len(args) == 3 {
		fraction = args[1].Float()
	}
	return s.take(args[:1], fraction, len(args) > 1 && args[len(args)-1].Bool())
}

func (s *sortedValues) Merge(other catalog.Accumulator) error {
	if part := other.(*sortedValues); len(part.values) > 0 {
		return s.take(part.values, part.fraction, part.descending)
	}
	return nil
}

func (s *sortedValues) take(values []types.Value, fraction float64, descending bool) error {
	if !(fraction >= 0 && fraction <= 1) || len(s.values) > 0 && fraction != s.fraction {
		return types.Errorf(types.NumericOutOfRange, "a percentile must be from 0 to 1, and the same for a whole group, but is %v", fraction)
	}
	s.values, s.fraction, s.descending = append(s.values, values...), fraction, descending
	return nil
}

func (s *sortedValues) Result() (types.Value, error) {
	if len(s.values) == 0 {
		return types.Null, nil
	}
	if slices.SortFunc(s.values, s.of.Compare); s.descending {
		slices.Reverse(s.values)
	}
	return s.pick(s)
}

func interpolate(s *sortedValues) (types.Value, error) {
	place, share := math.Modf(s.fraction * float64(len(s.values)-1))
	low := s.values[int(place)]
	if share == 0 {
		return low, nil
	}
	gap, err := types.Arith(types.Subtract, s.values[int(place)+1], low, s.of)
	if err == nil {
		gap, err = types.Arith(types.Multiply, gap, types.NewFloat64(share), s.of)
	}
	if err != nil {
		return types.Null, err
	}
	return types.Arith(types.Add, low, gap, s.of)
}

func firstReaching(s *sortedValues) (types.Value, error) {
	return s.values[max(1, int(math.Ceil(s.fraction*float64(len(s.values)))))-1], nil
}

// commonest takes the first among equally common values.
func commonest(s *sortedValues) (types.Value, error) {
	best, longest, start := 0, 0, 0
	for i, v := range s.values {
		if s.of.Compare(v, s.values[start]) != 0 {
			start = i
		}
		if i-start > longest {
			best, longest = start, i-start
		}
	}
	return s.values[best], nil
}
