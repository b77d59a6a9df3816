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
	Mode           = newSorted("mode", nil, ofAnyType(types.Bool))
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

// newSorted takes a nil pick for the commonest value.
func newSorted(name string, pick quantile, resolve catalog.Resolver) *catalog.Aggregate {
	sorted := &catalog.Aggregate{
		Name:    name,
		Resolve: resolve,
		New: func(signature catalog.Signature) catalog.Accumulator {
			return &sortedValues{ranking: ranking{of: signature.Result}, pick: pick}
		},
		Kernel: func(signature catalog.Signature) catalog.Groups {
			blank := sortedValues{ranking: ranking{of: signature.Result}, pick: pick}
			return &inline[sortedValues, *sortedValues]{result: signature.Result, blank: blank, add: new(sortedAdder).add}
		},
		Cost: 10,
	}
	if pick != nil {
		sorted.OverFrames = func(f catalog.Frames) (*vector.Vector, error) { return movingOrder(f, pick) }
	}
	return sorted
}

type sortedValues struct {
	ranking
	fraction   float64
	descending bool
	pick       quantile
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

// writtenOrder returns the fraction and the direction of one or more rows, and whether they all have that fraction.
func writtenOrder(args []*vector.Vector) (fraction float64, descending, same bool) {
	descending = len(args) > 1 && args[len(args)-1].Int(0) != 0
	if len(args) < 3 {
		return 0.5, descending, true
	}
	fractions := vector.Data[float64](args[1])
	return fractions[0], descending, !slices.ContainsFunc(fractions, func(f float64) bool { return f != fractions[0] })
}

// sortedAdder gives a batch's rows to their groups.
type sortedAdder struct {
	numbers []int64
}

func (a *sortedAdder) add(states []sortedValues, ids []int32, args []*vector.Vector) (grown int, err error) {
	fraction, descending, same := writtenOrder(args)
	isNumeric := states[0].numeric()
	if isNumeric {
		a.numbers = numbersOf(args[0], a.numbers)
	}
	for row, id := range ids {
		s := &states[id]
		if !same {
			fraction = vector.Data[float64](args[1])[row]
		}
		if s.fraction != fraction || s.len() == 0 {
			if err := s.agree(fraction, descending); err != nil {
				return grown, err
			}
		}
		if isNumeric && len(s.numbers) < cap(s.numbers) {
			s.numbers, s.sorted = append(s.numbers, a.numbers[row]), false
			continue
		}
		grown -= s.Size()
		s.add(args[0].Value(row))
		grown += s.Size()
	}
	return grown, nil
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
	if s.pick == nil {
		return s.commonest(), nil
	}
	return s.pick(s.fraction, s.len(), s.at)
}

// at returns the value at a place in the written order.
func (s *sortedValues) at(place int) types.Value {
	if s.descending {
		place = s.len() - 1 - place
	}
	return s.ranked(place)
}

// quantile finds a fraction of the way through one or more values, which at gives by their places in order.
type quantile func(fraction float64, count int, at func(place int) types.Value) (types.Value, error)

func interpolate(fraction float64, count int, at func(place int) types.Value) (types.Value, error) {
	place := int(fraction * float64(count-1))
	low, share := at(place), float64(fraction*float64(count-1))-float64(place)
	if share == 0 {
		return low, nil
	}
	high, of := at(place+1), low.Type()
	if of.IsFloat() {
		if step := float64((high.Float() - low.Float()) * share); isFinite(step) && step != 0 {
			return types.NewFloat64(low.Float() + step), nil
		}
	}
	gap, err := types.Arith(types.Subtract, high, low, of)
	if err == nil {
		gap, err = types.Arith(types.Multiply, gap, types.NewFloat64(share), of)
	}
	if err != nil {
		return types.Null, err
	}
	return types.Arith(types.Add, low, gap, of)
}

func firstReaching(fraction float64, count int, at func(place int) types.Value) (types.Value, error) {
	return at(max(1, int(math.Ceil(fraction*float64(count)))) - 1), nil
}

// commonest takes the first among equally common values.
func (s *sortedValues) commonest() types.Value {
	s.sort()
	best, longest, start := 0, 0, 0
	for place := 1; place < s.len(); place++ {
		rank := place
		if s.descending {
			rank = s.len() - place
		}
		if s.differsFromPrevious(rank) {
			start = place
		} else if place-start > longest {
			best, longest = start, place-start
		}
	}
	return s.at(best)
}
