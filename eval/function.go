package eval

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// function returns the shortcut for a call, or nil.
func (sc *scope) function(fn *catalog.Function, s *operators.Scalar) shortcut {
	switch {
	case fn == builtin.Extract && s.Args[1].Type != types.Interval:
		field, _ := sc.constantValue(s.Args[0])
		return extraction(field.Text())
	case fn == builtin.Substring:
		return sc.substring(s.Args)
	case fn == builtin.Negate && s.Type.IsNumeric():
		return minus(s.Type)
	case fn == builtin.Length && s.Args[0].Type == types.Text:
		return characterCount()
	case fn == builtin.Abs && s.Type.IsNumeric() && s.Args[0].Type == s.Type:
		return absolute(s.Type)
	case fn == builtin.Sqrt:
		return squareRoot()
	case (fn == builtin.Greatest || fn == builtin.Least) && vector.EncodingOf(s.Type) == vector.Int64:
		return extremeOf(s.Type, fn == builtin.Greatest)
	case fn == builtin.Lower:
		return changeCase('A')
	case fn == builtin.Upper:
		return changeCase('a')
	case fn == builtin.Concatenate:
		return concatenation(s.Type)
	}
	return nil
}

func extraction(field string) shortcut {
	var pick func(year, month, day int) int
	switch field {
	case "year":
		// There is no year 0: the one before 1 is -1.
		pick = func(year, _, _ int) int { return year - vector.Count(year <= 0) }
	case "quarter":
		pick = func(_, month, _ int) int { return (month + 2) / 3 }
	case "month":
		pick = func(_, month, _ int) int { return month }
	case "day":
		pick = func(_, _, day int) int { return day }
	default:
		return nil
	}
	var out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := args[1]
		fields := vector.Reserve[int64](&out, types.Int64, vector.Int64, v.Len())
		v.CopyInts(fields)
		timestamps := v.Type() == types.Timestamp
		for i, x := range fields {
			days := int32(x)
			if timestamps {
				days, _ = types.SplitTimestamp(x)
			}
			fields[i] = int64(pick(types.CivilFromDays(days)))
		}
		return out.Finish(v.Nulls())
	}
}

// substring narrows extents, for a constant start within the text and a constant length.
func (sc *scope) substring(args []*operators.Scalar) shortcut {
	start, _ := sc.constantValue(args[1])
	length := types.NewInt(math.MaxInt64)
	if len(args) == 3 {
		length, _ = sc.constantValue(args[2])
	}
	if start.IsNull() || length.IsNull() || start.Int() < 1 || length.Int() < 0 {
		return nil
	}
	var out, decoded vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := decoded.Decode(args[0])
		extents := vector.Reserve[vector.Extent](&out, types.Text, vector.Extents, v.Len())
		for i, e := range vector.Data[vector.Extent](v) {
			text := e.In(v.Bytes())
			skipped := prefixBytes(text, start.Int()-1)
			extents[i] = vector.NewExtent(e.Offset()+skipped, prefixBytes(text[skipped:], length.Int()))
		}
		return out.FinishExtents(v.Bytes(), v.Nulls())
	}
}

// prefixBytes returns the size of the first characters of text.
func prefixBytes(text string, characters int64) int {
	if characters >= int64(len(text)) {
		return len(text)
	}
	for at := range text {
		if characters == 0 {
			return at
		}
		characters--
	}
	return len(text)
}

func characterCount() shortcut {
	var out, decoded vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := decoded.Decode(args[0])
		counts := vector.Reserve[int32](&out, types.Int32, vector.Int32, v.Len())
		for i, e := range vector.Data[vector.Extent](v) {
			counts[i] = int32(characters(e.In(v.Bytes())))
		}
		return out.Finish(v.Nulls())
	}
}
