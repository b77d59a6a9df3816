package eval

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// selector returns those of some rows of its scope that pass. It is given at least one row, and
// changes none. Its result may be its argument, and is valid until its next call.
type selector func(rows []int32) ([]int32, error)

func selectAll(rows []int32) ([]int32, error) { return rows, nil }

// selector compiles the test that s is want, and so not NULL. EveryRow promises that it always gets all the rows.
func (sc *scope) selector(s *operators.Scalar, want, everyRow bool) selector {
	if value, ok := sc.constantValue(s); ok {
		if value == types.NewBool(want) {
			return selectAll
		}
		return func(rows []int32) ([]int32, error) { return rows[:0], nil }
	}
	flag := int64(vector.Count(want))
	if sc.isGiven(s) {
		return sc.selectBy(rangeTest(s, intRange{lo: flag, hi: flag}), everyRow)
	}
	if column := sc.entryColumn(s); column != nil {
		return sc.selectPerEntry(s, want, column)
	}
	switch s.Op.(type) {
	case *operators.Not:
		return sc.selector(s.Args[0], !want, everyRow)
	case *operators.And, *operators.Or:
		if isAnd := s.Op.Def() == operators.AndDef; isAnd == want {
			return sc.conjunction(s.Args, want).selectRows
		}
		return sc.disjunction(s.Args, want)
	case *operators.IsNull:
		return sc.selectBy(test{args: s.Args, takesNulls: true, pass: passNull(want)}, everyRow)
	}
	if t, ok := sc.test(s, want); ok {
		return sc.selectBy(t, everyRow)
	}
	return sc.selectBy(rangeTest(s, intRange{lo: flag, hi: flag}), everyRow)
}

func passNull(want bool) passer {
	return func(args []*vector.Vector, rows, out []int32) []int32 {
		switch nulls := args[0].Nulls(); {
		case nulls != nil:
			return vector.SelectFlagged(nulls, want, rows, out)
		case want:
			return rows[:0]
		}
		return rows
	}
}

// selectBy runs a test. Columns are tested where they lie; anything else is computed on just the rows given.
func (sc *scope) selectBy(t test, everyRow bool) selector {
	if err := t.stopped(); err != nil {
		return func([]int32) ([]int32, error) { return nil, err }
	}
	inner := sc
	if !everyRow && slices.ContainsFunc(t.args, func(s *operators.Scalar) bool { return !sc.isGiven(s) }) {
		inner = sc.child()
	}
	kernels, args := inner.compileAll(t.args), make([]*vector.Vector, len(t.args))
	var out []int32
	return func(rows []int32) ([]int32, error) {
		passed := rows
		if inner != sc {
			inner.enter(rows)
			passed = inner.all()
		}
		if err := evalAll(kernels, args); err != nil {
			return nil, err
		}
		out = vector.Resize(out, len(rows))
		passed = t.pass(args, passed, out)
		if err := t.stopped(); err != nil {
			return nil, err
		}
		for i := 0; i < len(args) && !t.takesNulls; i++ {
			passed = vector.SelectNotNull(args[i], passed, out)
		}
		if inner.len() == sc.len() {
			return passed, nil
		}
		for i, position := range passed {
			out[i] = rows[position]
		}
		return out[:len(passed)], nil
	}
}

// disjunction selects the rows for which any argument is want. Each sees only the rows still undecided.
func (sc *scope) disjunction(args []*operators.Scalar, want bool) selector {
	sc.share(args)
	selectors := make([]selector, len(args))
	for i, arg := range args {
		selectors[i] = sc.selector(arg, want, false)
	}
	var rest, out []int32
	return func(rows []int32) ([]int32, error) {
		rest, out = vector.Resize(rest, len(rows)), vector.Resize(out, len(rows))
		open := rows
		for _, selectRows := range selectors {
			switch passed, err := selectRows(open); {
			case err != nil:
				return nil, err
			case len(passed) == len(open):
				return rows, nil
			case len(passed) > 0:
				open = vector.Subtract(open, passed, rest)
			}
		}
		if len(open) == len(rows) {
			return rows[:0], nil
		}
		return vector.Subtract(rows, open, out), nil
	}
}
