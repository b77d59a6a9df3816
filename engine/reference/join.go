package reference

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func join(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	left, err := e.Rows(node.Inputs[0], outer)
	if err != nil {
		return nil, err
	}
	right, err := e.Rows(node.Inputs[1], outer)
	if err != nil {
		return nil, err
	}
	kind, _ := operators.JoinTypeOf(node.Op)
	on := node.Op.(operators.JoinLike).JoinLikeFields()
	matched := make([]bool, len(right))
	var out []Row
	for _, row := range left {
		rows, err := e.joinRow(kind, on, &Scope{row, outer}, right, matched)
		if err != nil {
			return nil, err
		}
		out = append(out, rows...)
	}
	for i, row := range right {
		if kind.Kind == operators.Full && !matched[i] {
			out = append(out, row)
		}
	}
	return out, nil
}

func dependentJoin(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.DependentJoin)
	left, err := e.Rows(node.Inputs[0], outer)
	if err != nil {
		return nil, err
	}
	rightCols := usage(node.Inputs[1], nil).Defines
	var guards, on operators.Conds
	for _, cond := range op.On {
		if cond.Cols().Intersects(rightCols) || !on.Safe() {
			on = append(on, cond)
		} else {
			guards = append(guards, cond)
		}
	}
	var out []Row
	for _, row := range left {
		scope := &Scope{row, outer}
		var right []Row
		reached, err := e.Passes(guards, scope)
		if reached {
			right, err = e.Rows(node.Inputs[1], scope)
		}
		if err != nil {
			return nil, err
		}
		rows, err := e.joinRow(op.Join, on, scope, right, make([]bool, len(right)))
		if err != nil {
			return nil, err
		}
		out = append(out, rows...)
	}
	return out, nil
}

// joinRow returns what a join gives for one left row, and notes which right rows it matched.
func (e *Evaluation) joinRow(kind operators.JoinType, on operators.Conds, left *Scope, right []Row, matched []bool) ([]Row, error) {
	var pairs []Row
	mark := types.NewBool(false)
	pair := &Scope{Outer: left}
	for i := range right {
		pair.Row = right[i]
		if match, err := e.Passes(on, pair); err != nil {
			return nil, err
		} else if !match {
			continue
		}
		test := types.NewBool(true)
		if kind.Test != nil {
			var err error
			test, err = e.Value(kind.Test, pair)
			if err != nil {
				return nil, err
			}
		}
		if test.Bool() || test.IsNull() && !mark.Bool() {
			mark = test
		}
		matched[i] = true
		if kind.Kind.GivesRight() {
			pairs = append(pairs, left.Row.With(right[i]...))
		}
	}
	if err := e.step(len(right) + len(pairs)*len(left.Row)); err != nil {
		return nil, err
	}
	switch kind.Kind {
	case operators.Inner:
		return pairs, nil
	case operators.Semi:
		return rowIf(mark.Bool(), left.Row), nil
	case operators.Anti, operators.NullAwareAnti:
		return rowIf(mark == types.NewBool(false), left.Row), nil
	case operators.Mark:
		return []Row{left.Row.With(Cell{kind.Mark, mark})}, nil
	}
	if kind.Kind == operators.Single && len(pairs) > 1 {
		return nil, types.Errorf(types.CardinalityViolation, "more than one row returned by a subquery used as an expression")
	}
	return append(pairs, rowIf(len(pairs) == 0, left.Row)...), nil
}

func rowIf(wanted bool, row Row) []Row {
	if wanted {
		return []Row{row}
	}
	return nil
}
