package rewrite

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

var impliedListsPass = optimizer.Pass{
	Name: "DropImpliedLists",
	Doc: "Derived filters can list a column's values several times over. PostgreSQL multiplies their selectivities,\n" +
		"and expects one row. A list that has all the values of another passes every row that the other does.",
	Run: func(plan *operators.Plan) int { return dropImpliedLists(plan.Root) },
}

func dropImpliedLists(node *operators.PlanNode) (dropped int) {
	for _, input := range node.Inputs {
		dropped += dropImpliedLists(input)
	}
	scan, ok := node.Op.(*physical.Scan)
	if !ok {
		return dropped
	}
	fewer := *scan
	for _, cond := range scan.Conds {
		others := fewer.Conds.Without(cond)
		if slices.ContainsFunc(others, func(other *operators.Scalar) bool { return listsWithin(other, cond) }) {
			fewer.Conds = others
			dropped++
		}
	}
	node.Op = &fewer
	return dropped
}

// listsWithin reports whether two conditions list values of one column, and the second has all the first's.
func listsWithin(narrow, wide *operators.Scalar) bool {
	few, many := listed(narrow), listed(wide)
	sameColumn := narrow.Cols().Len() == 1 && narrow.Cols() == wide.Cols()
	return sameColumn && few != nil && !slices.ContainsFunc(few, func(value *operators.Scalar) bool { return !slices.Contains(many, value) })
}

// listed returns the constants of an equality or an IN on a bare column, or of an OR of those. For any other condition it returns nil.
func listed(cond *operators.Scalar) (values []*operators.Scalar) {
	switch op := cond.Op.(type) {
	case *operators.Or:
		for _, branch := range cond.Args {
			more := listed(branch)
			if more == nil {
				return nil
			}
			values = append(values, more...)
		}
		return values
	case *operators.In:
	case *operators.Compare:
		if op.Op != types.Equal {
			return nil
		}
	default:
		return nil
	}
	if cond.Args[0].AsColumn() == 0 || slices.ContainsFunc(cond.Args[1:], func(arg *operators.Scalar) bool { return !arg.IsConst() }) {
		return nil
	}
	return cond.Args[1:]
}
