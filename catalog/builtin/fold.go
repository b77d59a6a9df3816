package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// StringAgg joins text or bytes, with its second argument between them.
var StringAgg = &catalog.Aggregate{
	Name:    "string_agg",
	Resolve: Overloads(returns(types.Text, types.Text, types.Text), returns(types.Bytes, types.Bytes, types.Bytes)),
	New:     func(signature catalog.Signature) catalog.Accumulator { return &joiner{of: signature.Result} },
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

func (j *joiner) Add(args []types.Value) error {
	j.text = append(append(j.text, args[1].Text()...), args[0].Text()...)
	return j.grew(len(args[1].Text()))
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
		return tooLong()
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
	}
	fold.Split = splitInto(fold, fold)
	return fold
}

type bitFold struct {
	bits types.Value
	op   func(a, b int64) int64
}

func (f *bitFold) Add(args []types.Value) error {
	if f.bits.IsNull() {
		f.bits = args[0]
	} else if !args[0].IsNull() {
		f.bits = types.NewInt(f.op(f.bits.Int(), args[0].Int()))
	}
	return nil
}

func (f *bitFold) Merge(other catalog.Accumulator) error {
	return f.Add([]types.Value{other.(*bitFold).bits})
}

func (f *bitFold) Result() (types.Value, error) { return f.bits, nil }
