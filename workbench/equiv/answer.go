package equiv

import (
	"slices"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/types"
)

type row = []types.Value

// answer is a query's result.
type answer struct {
	// runs holds each run of rows that tie under its ORDER BY. Without one, all rows tie.
	runs [][]row
	// open is set when other rows would be right too, though only as many.
	open bool
}

// answerOf takes sorted rows, whose sort keys follow their first width values.
func answerOf(rows []row, width int) *answer {
	var runs [][]row
	for i, r := range rows {
		if i == 0 || !sameRow(r[width:], rows[i-1][width:]) {
			runs = append(runs, nil)
		}
		last := len(runs) - 1
		runs[last] = append(runs[last], r[:width])
	}
	return &answer{runs: runs}
}

func (a *answer) rows() []row { return slices.Concat(a.runs...) }

// agrees reports whether some list of rows may be right for both answers.
func (a *answer) agrees(b *answer) bool {
	if a.open || b.open {
		return len(a.rows()) == len(b.rows())
	}
	return runsAgree(a.runs, b.runs)
}

// repeats reports whether an answer is known, and says all that another does.
func (a *answer) repeats(want *answer) bool {
	return a != nil && a.open == want.open && a.agrees(want)
}

func runsAgree(a, b [][]row) bool {
	var left, right []row
	for {
		if len(left) == 0 && len(a) > 0 {
			left, a = a[0], a[1:]
		}
		if len(right) == 0 && len(b) > 0 {
			right, b = b[0], b[1:]
		}
		if len(left) == 0 || len(right) == 0 {
			return len(left) == len(right)
		}
		// Whichever run ends first must lie within the other.
		left, right = unpaired(left, right)
		if len(left) > 0 && len(right) > 0 {
			return false
		}
	}
}

// sameRows reports whether two answers agree but for their order.
func (a *answer) sameRows(b *answer) bool { return runsAgree([][]row{a.rows()}, [][]row{b.rows()}) }

// unpaired pairs off equal rows, and returns those that are left over.
func unpaired(a, b []row) (restOfA, restOfB []row) {
	restOfB = slices.Clone(b)
	for _, r := range a {
		at := slices.IndexFunc(restOfB, func(other row) bool { return sameRow(r, other) })
		if at < 0 {
			restOfA = append(restOfA, r)
			continue
		}
		restOfB[at] = restOfB[0]
		restOfB = restOfB[1:]
	}
	return restOfA, restOfB
}

func sameRow(a, b row) bool { return slices.EqualFunc(a, b, sameValue) }

// sameValue compares a rounded quotient as a float, to nine digits.
func sameValue(a, b types.Value) bool {
	if a == b || reference.Equal(a, b) {
		return true
	}
	if a.Kind() != types.KindDecimal && b.Kind() != types.KindDecimal || !isRounded(a) && !isRounded(b) {
		return false
	}
	return a.Type().IsNumeric() && b.Type().IsNumeric() && reference.Equal(asFloat(a), asFloat(b))
}

func asFloat(v types.Value) types.Value {
	x, _ := v.AsFloat()
	return types.NewFloat64(x)
}
