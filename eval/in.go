package eval

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// maxTableSpan is the widest range of integers that IN looks up in a table.
	maxTableSpan = 1 << 14
	// maxScannedItems is the longest list of strings that IN compares one by one.
	maxScannedItems = 4
)

// membership returns the test for IN over constants, none of them NULL.
func (sc *scope) membership(s *operators.Scalar, want bool) (test, bool) {
	arg, items := s.Args[0], make([]types.Value, len(s.Args)-1)
	allInts := true
	for i := range items {
		if items[i], _ = sc.constantValue(s.Args[i+1]); items[i].IsNull() {
			return test{}, false
		}
		_, isInt := asInt(items[i])
		allInts = allInts && isInt
	}
	if vector.EncodingOf(arg.Type) == vector.Extents {
		return textTest(arg, textSet(items), want), true
	}
	slices.SortFunc(items, types.Compare)
	search := func(args []*vector.Vector, rows, out []int32) []int32 {
		n := 0
		for _, row := range rows {
			if v := args[0].Value(int(row)); !v.IsNull() {
				_, found := slices.BinarySearchFunc(items, v, types.Compare)
				out[n] = row
				n += vector.Count(found == want)
			}
		}
		return out[:n]
	}
	if allInts {
		return test{args: s.Args[:1], pass: intSet(items, want, search)}, true
	}
	return test{args: s.Args[:1], pass: search}, true
}

func textSet(items []types.Value) func(string) bool {
	if len(items) <= maxScannedItems {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = item.Text()
		}
		return func(s string) bool { return slices.Contains(texts, s) }
	}
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item.Text()] = true
	}
	return func(s string) bool { return set[s] }
}

// intSet tests for ascending integers. It leaves decimals of 128 bits to wide.
func intSet(items []types.Value, want bool, wide passer) passer {
	lo := items[0].Int()
	var table []uint8
	var set map[int64]bool
	if span := uint64(items[len(items)-1].Int() - lo); span < maxTableSpan {
		table = slices.Repeat([]uint8{uint8(vector.Count(!want))}, int(span)+2)
		for _, item := range items {
			table[item.Int()-lo] = uint8(vector.Count(want))
		}
	} else {
		set = make(map[int64]bool, len(items))
		for _, item := range items {
			set[item.Int()] = true
		}
	}
	return func(args []*vector.Vector, rows, out []int32) []int32 {
		v, n := args[0], 0
		if !v.Encoding().IsInt() {
			return wide(args, rows, out)
		} else if table != nil {
			return selectByTable(v, lo, table, rows, out)
		}
		for _, row := range rows {
			out[n] = row
			n += vector.Count(set[v.Int(int(row))] == want)
		}
		return out[:n]
	}
}

// selectByTable returns the rows for which table[element-lo] is 1. The last entry stands for every
// element outside the table.
func selectByTable(v *vector.Vector, lo int64, table []uint8, rows, out []int32) []int32 {
	switch v.Encoding() {
	case vector.Int8:
		return lookUp(vector.Data[int8](v), lo, table, rows, out)
	case vector.Int16:
		return lookUp(vector.Data[int16](v), lo, table, rows, out)
	case vector.Int32:
		return lookUp(vector.Data[int32](v), lo, table, rows, out)
	default:
		return lookUp(vector.Data[int64](v), lo, table, rows, out)
	}
}

func lookUp[T vector.Integer](values []T, lo int64, table []uint8, rows, out []int32) []int32 {
	last, n := uint64(len(table)-1), 0
	for _, row := range rows {
		// A conditional move would do, but the compiler prefers a branch before a load.
		at := uint64(int64(values[row]) - lo)
		at ^= (at ^ last) & -uint64(vector.Count(at > last))
		out[n] = row
		n += int(table[at])
	}
	return out[:n]
}
