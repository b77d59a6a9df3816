package eval

import (
	"slices"

	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// maxBitmapSpan is the widest range of integers that IN looks up in a bitmap.
	maxBitmapSpan = 1 << 18
	// maxScannedItems is the longest list of strings that IN compares one by one.
	maxScannedItems = 4
)

// pacer asks now and then whether to stop the work on a long list.
type pacer struct {
	check func() error
	steps int
	err   error
}

func (p *pacer) goesOn() bool {
	p.steps++
	if p.steps%vector.BatchRows == 0 && p.err == nil && p.check != nil {
		p.err = p.check()
	}
	return p.err == nil
}

// membership returns the test for IN over constants, none of them NULL.
func (sc *scope) membership(s *operators.Scalar, want bool) (t test, ok bool) {
	pace := &pacer{check: sc.in.Check}
	defer func() { t.err = pace.err }()
	arg, items := s.Args[0], make([]types.Value, len(s.Args)-1)
	allInts := true
	for i := range items {
		if !pace.goesOn() {
			return test{}, true
		} else if items[i], _ = sc.constantValue(s.Args[i+1]); items[i].IsNull() {
			return test{}, false
		}
		_, isInt := asInt(items[i], arg.Type)
		allInts = allInts && isInt
	}
	if vector.EncodingOf(arg.Type) == vector.Extents && arg.Type.Kind != types.KindCollated {
		return textTest(arg, textSet(items, pace), want), true
	}
	slices.SortFunc(items, func(a, b types.Value) int {
		if !pace.goesOn() {
			return 0
		}
		return arg.Type.Compare(a, b)
	})
	search := func(args []*vector.Vector, rows, out []int32) []int32 {
		n := 0
		for _, row := range rows {
			if v := args[0].Value(int(row)); !v.IsNull() {
				_, found := slices.BinarySearchFunc(items, v, arg.Type.Compare)
				out[n] = row
				n += vector.Count(found == want)
			}
		}
		return out[:n]
	}
	if allInts && pace.err == nil {
		return test{args: s.Args[:1], pass: intSet(items, want, search, pace)}, true
	}
	return test{args: s.Args[:1], pass: search}, true
}

func textSet(items []types.Value, pace *pacer) func(string) bool {
	if len(items) <= maxScannedItems {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = item.Text()
		}
		return func(s string) bool { return slices.Contains(texts, s) }
	}
	set := make(map[string]bool, len(items))
	for i := 0; i < len(items) && pace.goesOn(); i++ {
		set[items[i].Text()] = true
	}
	return func(s string) bool { return set[s] }
}

// intSet tests for ascending integers. It leaves decimals of 128 bits to wide.
func intSet(items []types.Value, want bool, wide passer, pace *pacer) passer {
	lo, hi := items[0].Int(), items[len(items)-1].Int()
	bitmap := simd.Bitmap{Lo: lo, Outside: !want}
	var set map[int64]bool
	if span := uint64(hi - lo); span < maxBitmapSpan {
		bitmap.Words = make([]uint64, span/64+1)
		for _, item := range items {
			bitmap.Words[(item.Int()-lo)/64] |= 1 << ((item.Int() - lo) % 64)
		}
	} else {
		set = make(map[int64]bool, len(items))
		for i := 0; i < len(items) && pace.goesOn(); i++ {
			set[items[i].Int()] = true
		}
	}
	return func(args []*vector.Vector, rows, out []int32) []int32 {
		v, n := args[0], 0
		if !v.Encoding().IsInt() {
			return wide(args, rows, out)
		} else if set == nil {
			return sift.Members(v, bitmap, hi, rows, out)
		}
		for _, row := range rows {
			out[n] = row
			n += vector.Count(set[v.Int(int(row))] == want)
		}
		return out[:n]
	}
}
