package sift

import (
	"math"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Comparer compares two vectors row by row. The zero value is ready, and serves one goroutine.
type Comparer struct {
	left, right vector.Buffer
}

// Select selects the rows for which a op b holds.
func (c *Comparer) Select(op types.CompareOp, a, b *vector.Vector, rows, out []int32) []int32 {
	aLo, aHi := a.Bounds()
	bLo, bHi := b.Bounds()
	switch {
	case bLo == bHi:
		return Range(a, rangeOf(op, bLo), rows, out)
	case aLo == aHi:
		return Range(b, rangeOf(op.Mirror(), aLo), rows, out)
	case op == types.Greater || op == types.LessEqual:
		op, a, b = op.Mirror(), b, a
	}
	test := comparison{op: op, natural: aLo >= 0 && bLo >= 0, rows: rows, out: out}
	prefetch(a, rows)
	prefetch(b, rows)
	if a.Encoding() != b.Encoding() && simd.WorthWidening(a.Len(), rows) {
		return compare(&test, c.left.Ints(a), c.right.Ints(b))
	}
	switch a.Encoding() {
	case vector.Int8:
		return compareWith(&test, vector.Data[int8](a), b)
	case vector.Int16:
		return compareWith(&test, vector.Data[int16](a), b)
	case vector.Int32:
		return compareWith(&test, vector.Data[int32](a), b)
	default:
		return compareWith(&test, vector.Data[int64](a), b)
	}
}

// rangeOf returns the integers for which "op x" holds.
func rangeOf(op types.CompareOp, x int64) simd.Range {
	below, above := op.Holds(-1), op.Holds(1)
	r := simd.Range{Lo: x, Hi: x, Outside: !op.Holds(0)}
	if below == r.Outside && above == r.Outside {
		return r
	} else if below != r.Outside {
		r.Lo = math.MinInt64
	} else {
		r.Hi = math.MaxInt64
	}
	return r
}

// comparison has any operator but > and <=.
type comparison struct {
	op        types.CompareOp
	natural   bool
	rows, out []int32
}

func compareWith[A vector.Integer](c *comparison, a []A, b *vector.Vector) []int32 {
	switch b.Encoding() {
	case vector.Int8:
		return compare(c, a, vector.Data[int8](b))
	case vector.Int16:
		return compare(c, a, vector.Data[int16](b))
	case vector.Int32:
		return compare(c, a, vector.Data[int32](b))
	default:
		return compare(c, a, vector.Data[int64](b))
	}
}

func compare[A, B vector.Integer](c *comparison, a []A, b []B) []int32 {
	if c.op == types.Less || c.op == types.GreaterEqual {
		return simd.SelectLess(a, b, c.op == types.Less, c.natural, c.rows, c.out)
	}
	return simd.SelectEqual(a, b, c.op.Holds(0), c.rows, c.out)
}
