package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// StringAgg joins text or bytes, with its second argument between them.
var StringAgg = &catalog.Aggregate{
	Name:    "string_agg",
	Resolve: Overloads(returns(types.Text, types.Text, types.Text), returns(types.Bytes, types.Bytes, types.Bytes)),
	New:     func(signature catalog.Signature) catalog.Accumulator { return &joiner{of: signature.Result} },
	Kernel: func(signature catalog.Signature) catalog.Groups {
		return &inline[joiner, *joiner]{result: signature.Result, blank: joiner{of: signature.Result}, add: joinAll}
	},
	Cost: 10,
}

func bitwiseAggregates() []*catalog.Aggregate {
	return []*catalog.Aggregate{
		newBitFold("bit_and", func(a, b int64) int64 { return a & b }),
		newBitFold("bit_or", func(a, b int64) int64 { return a | b }),
		newBitFold("bit_xor", func(a, b int64) int64 { return a ^ b }),
	}
}

// joiner holds each value with its separator before it. The first separator is kept for merging.
type joiner struct {
	of             types.Type
	text           []byte
	firstSeparator int
	started        bool
}

func (j *joiner) Add(args []types.Value) error { return j.join(args[0].Text(), args[1].Text()) }

func (j *joiner) join(text, separator string) error {
	if need := len(separator) + len(text); need > cap(j.text)-len(j.text) {
		j.text = slices.Grow(j.text, max(need, min(len(j.text), vector.MaxStringLength/2))) // append's smaller steps would copy too often
	}
	j.text = append(append(j.text, separator...), text...)
	return j.grew(len(separator))
}

func joinAll(states []joiner, ids []int32, args []*vector.Vector) (grown int, err error) {
	for row, id := range ids {
		j := &states[id]
		grown -= j.Size()
		if err := j.join(args[0].Text(row), args[1].Text(row)); err != nil {
			return grown, err
		}
		grown += j.Size()
	}
	return grown, nil
}

func (j *joiner) Merge(other catalog.Accumulator) error {
	part := other.(*joiner)
	if !part.started {
		return nil
	}
	j.text = append(j.text, part.text...)
	return j.grew(part.firstSeparator)
}

// Size returns the bytes held.
func (j *joiner) Size() int { return cap(j.text) }

func (j *joiner) grew(separator int) error {
	if !j.started {
		j.firstSeparator, j.started = separator, true
	}
	if len(j.text) > vector.MaxStringLength {
		return vector.TooLong()
	}
	return nil
}

func (j *joiner) Result() (types.Value, error) {
	switch text := string(j.text[j.firstSeparator:]); {
	case !j.started:
		return types.Null, nil
	case j.of == types.Bytes:
		return types.NewBytes(text), nil
	default:
		return types.NewText(text), nil
	}
}

func newBitFold(name string, op func(a, b int64) int64) *catalog.Aggregate {
	fold := &catalog.Aggregate{
		Name:      name,
		Spellings: everywhere(name),
		Resolve:   Overloads(eachInteger(1)...),
		New:       func(catalog.Signature) catalog.Accumulator { return &bitFold{op: op} },
		Kernel: func(signature catalog.Signature) catalog.Groups {
			var wide vector.Buffer
			return &inline[bitFold, *bitFold]{result: signature.Result, blank: bitFold{op: op}, add: func(states []bitFold, ids []int32, args []*vector.Vector) (int, error) {
				for i, x := range wide.Ints(args[0])[:len(ids)] {
					states[ids[i]].take(x)
				}
				return 0, nil
			}}
		},
		OverFrames: func(f catalog.Frames) (*vector.Vector, error) {
			values, results := new(vector.Buffer).Ints(f.Args[0]), make([]int64, len(f.Starts))
			_, err := moving(f, func(row int32) bitFold { return bitFold{values[row], true, op} }, (*bitFold).absorb, func(frame int, state *bitFold) bool {
				results[frame] = state.bits
				return true
			})
			return vector.FromInts(f.Result, results, emptyFrames(f)), err
		},
	}
	fold.Split = splitInto(fold, fold)
	return fold
}

type bitFold struct {
	bits    int64
	started bool
	op      func(a, b int64) int64
}

func (f *bitFold) take(bits int64) {
	if f.started {
		bits = f.op(f.bits, bits)
	}
	f.bits, f.started = bits, true
}

func (f *bitFold) absorb(other *bitFold) {
	if other.started {
		f.op = other.op
		f.take(other.bits)
	}
}

func (f *bitFold) Add(args []types.Value) error {
	f.take(args[0].Int())
	return nil
}

func (f *bitFold) Merge(other catalog.Accumulator) error {
	f.absorb(other.(*bitFold))
	return nil
}

func (f *bitFold) Result() (types.Value, error) {
	if !f.started {
		return types.Null, nil
	}
	return types.NewInt(f.bits), nil
}
