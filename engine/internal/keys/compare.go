package keys

import (
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// EqualRows reports whether row i of the columns a equals row j of the columns b.
func EqualRows(a []*vector.Vector, i int, b []*vector.Vector, j int) bool {
	for k := range a {
		if !equal(a[k], i, b[k], j) {
			return false
		}
	}
	return true
}

func equal(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return aNull == bNull
	}
	if sameInts(a, b) {
		return a.Int(i) == b.Int(j)
	}
	return vector.Compare(a, i, b, j) == 0
}

// sameInts reports whether two vectors hold integers that are equal exactly when their values are.
func sameInts(a, b *vector.Vector) bool {
	return a.Encoding().IsInt() && b.Encoding().IsInt() && a.Dictionary() == b.Dictionary() && a.Type().Kind != types.KindCollated
}

// Matcher compares many pairs of rows, a column at a time. The zero value is ready, and serves one goroutine.
type Matcher struct {
	differ                           []bool
	left, right, leftWide, rightWide vector.Buffer
}

// Differ reports for each i whether row aRows[i] of a differs from row bRows[i] of b. The result is
// valid until the next call.
func (m *Matcher) Differ(a []*vector.Vector, aRows []int32, b []*vector.Vector, bRows []int32) []bool {
	m.start(len(aRows))
	for k := range a {
		m.compare(m.left.Gather(a[k], aRows), m.right.Gather(b[k], bRows))
	}
	return m.differ
}

// Changes reports for each row from start up to end whether it differs from the one before it.
// Start is at least 1. The result is valid until the next call.
func (m *Matcher) Changes(columns []*vector.Vector, start, end int) []bool {
	m.start(end - start)
	for _, v := range columns {
		if v.Nulls() != nil || !sameInts(v, v) {
			m.compare(m.left.Slice(v, start-1, end-1), m.right.Slice(v, start, end))
			continue
		}
		switch v = m.left.Slice(v, start-1, end); v.Encoding() {
		case vector.Int8:
			markChanges(m.differ, vector.Data[int8](v))
		case vector.Int16:
			markChanges(m.differ, vector.Data[int16](v))
		case vector.Int32:
			markChanges(m.differ, vector.Data[int32](v))
		default:
			markChanges(m.differ, vector.Data[int64](v))
		}
	}
	return m.differ
}

func markChanges[T vector.Integer](differ []bool, values []T) {
	last := values[0]
	for i, x := range values[1:][:len(differ)] {
		differ[i] = vector.Count(differ[i])|vector.Count(x != last) != 0
		last = x
	}
}

func (m *Matcher) start(n int) {
	m.differ = vector.Resize(m.differ, n)
	clear(m.differ)
}

func (m *Matcher) compare(a, b *vector.Vector) {
	differ := m.differ
	switch nullable := a.Nulls() != nil || b.Nulls() != nil; {
	case sameInts(a, b) && nullable:
		x, y := m.leftWide.Ints(a), m.rightWide.Ints(b)
		for i := range differ {
			null := a.IsNull(i)
			differ[i] = differ[i] || null != b.IsNull(i) || !null && x[i] != y[i]
		}
	case sameInts(a, b):
		x := m.leftWide.Ints(a)[:len(differ)]
		y := m.rightWide.Ints(b)[:len(differ)]
		for i := range differ {
			differ[i] = vector.Count(differ[i])|vector.Count(x[i] != y[i]) != 0
		}
	case vector.EncodingOf(a.Type()) == vector.Extents && a.Type().Kind != types.KindCollated:
		a, b = m.leftWide.Decode(a), m.rightWide.Decode(b)
		a.PrefetchTexts()
		b.PrefetchTexts()
		x, y := vector.Data[vector.Extent](a), vector.Data[vector.Extent](b)
		for i := range differ {
			null := a.IsNull(i)
			differ[i] = differ[i] || null != b.IsNull(i) || !null && x[i].In(a.Bytes()) != y[i].In(b.Bytes())
		}
	case nullable:
		for i := range differ {
			differ[i] = differ[i] || !equal(a, i, b, i)
		}
	case a.Encoding() == vector.Float64:
		x, y := vector.Data[float64](a)[:len(differ)], vector.Data[float64](b)[:len(differ)]
		for i := range differ {
			isNumber := vector.Count(x[i] == x[i]) | vector.Count(y[i] == y[i]) //nolint:gocritic // false of NaN alone
			differ[i] = vector.Count(differ[i])|vector.Count(x[i] != y[i])&isNumber != 0
		}
	default:
		compare := vector.Comparer(a, b)
		for i := range differ {
			differ[i] = differ[i] || compare(i, i) != 0
		}
	}
}
