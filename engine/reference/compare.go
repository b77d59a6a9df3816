package reference

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/riffle/riffle/types"
)

// Result is what a query must give.
type Result struct {
	Rows [][]types.Value
	// Undetermined is set when other rows would be right too: the query called a volatile function,
	// or a limit or a window chose among tied rows that differ.
	Undetermined bool

	// tieStarts holds the first position of each run of rows that may come in any order.
	tieStarts []int
}

// Check returns an error that describes a difference between got and the result, allowing any
// order among rows that tie under the query's ordering.
func (r *Result) Check(got [][]types.Value) error {
	if err := Compare(r.Rows, got); err != nil {
		return err
	}
	ends := append(slices.Clone(r.tieStarts), len(got))[1:]
	for i, start := range r.tieStarts {
		if err := Compare(r.Rows[start:ends[i]], got[start:ends[i]]); err != nil {
			return fmt.Errorf("the rows are out of order from row %d: %w", start+1, err)
		}
	}
	return nil
}

// compareOrdered compares two results that are sorted on the columns at the positions in keys,
// allowing any order among ties. If limited, a LIMIT may have cut the last run of ties, so only
// its keys are compared.
func compareOrdered(want, got [][]types.Value, keys []int, limited bool) error {
	if len(want) != len(got) || len(want) > 0 && len(want[0]) != len(got[0]) {
		return Compare(want, got)
	}
	tie := func(a, b []types.Value) bool {
		return !slices.ContainsFunc(keys, func(key int) bool { return !Equal(a[key], b[key]) })
	}
	start := 0
	for i := range want {
		if !tie(want[i], got[i]) {
			return fmt.Errorf("row %d is %v, and should sort as %v", i+1, got[i], want[i])
		}
		if last := i+1 == len(want); last && !limited || !last && !tie(want[i], want[i+1]) {
			if err := Compare(want[start:i+1], got[start:i+1]); err != nil {
				return err
			}
			start = i + 1
		}
	}
	return nil
}

// Compare returns an error that describes a difference between two multisets of rows.
func Compare(want, got [][]types.Value) error {
	missing, extra := unmatched(want, got)
	counts := fmt.Sprintf("got %d rows for %d", len(got), len(want))
	switch {
	case missing != nil && extra != nil:
		return fmt.Errorf("%s: %v is missing, and %v is extra", counts, missing[0], extra[0])
	case missing != nil:
		return fmt.Errorf("%s: %v is missing", counts, missing[0])
	case extra != nil:
		return fmt.Errorf("%s: %v is extra", counts, extra[0])
	}
	return nil
}

// unmatched pairs off equal rows. It leaves at least one over unless the multisets are equal.
func unmatched(want, got [][]types.Value) (missing, extra [][]types.Value) {
	want, got = slices.SortedFunc(slices.Values(want), rowOrder), slices.SortedFunc(slices.Values(got), rowOrder)
	for len(want) > 0 || len(got) > 0 {
		switch {
		case len(want) > 0 && len(got) > 0 && equalRows(want[0], got[0]):
			want, got = want[1:], got[1:]
		case len(got) == 0 || len(want) > 0 && rowOrder(want[0], got[0]) < 0:
			missing, want = append(missing, want[0]), want[1:]
		default:
			extra, got = append(extra, got[0]), got[1:]
		}
	}
	// Floats that differ only in their last digits can sort the two sides differently.
	for ; len(missing) > 0; missing = missing[1:] {
		at := slices.IndexFunc(extra, func(row []types.Value) bool { return equalRows(missing[0], row) })
		if at < 0 {
			break
		}
		extra = slices.Delete(extra, at, at+1)
	}
	return append([][]types.Value(nil), missing...), append([][]types.Value(nil), extra...)
}

func rowOrder(a, b []types.Value) int { return slices.CompareFunc(a, b, valueOrder) }

func valueOrder(a, b types.Value) int {
	if order := cmp.Compare(family(a), family(b)); order != 0 || a.IsNull() {
		return order
	}
	return types.Compare(a, b)
}

// family is a value's kind, with all numbers taken as one.
func family(v types.Value) types.Kind {
	if v.Type().IsNumeric() {
		return types.KindDecimal
	}
	return v.Kind()
}

func equalRows(a, b []types.Value) bool { return slices.EqualFunc(a, b, Equal) }

// Floats are equal to nine digits, or six for a real. Sums that should cancel to 0 have no
// digits in common, so there is an absolute tolerance too.
const (
	float64Tolerance  = 1e-9
	float32Tolerance  = 1e-6
	absoluteTolerance = 1e-12
)

// Equal reports whether two values count as the same in a result. Numbers of any types compare by
// value, floats to nine digits, and NULL equals NULL.
func Equal(a, b types.Value) bool {
	if order := valueOrder(a, b); order == 0 || family(a) != family(b) {
		return order == 0
	}
	var tolerance float64
	switch {
	case a.Kind() == types.KindFloat32 || b.Kind() == types.KindFloat32:
		tolerance = float32Tolerance
	case a.Kind() == types.KindFloat64 || b.Kind() == types.KindFloat64:
		tolerance = float64Tolerance
	default:
		return false
	}
	x, _ := a.AsFloat()
	y, _ := b.AsFloat()
	return !math.IsInf(x, 0) && math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y))+absoluteTolerance
}
