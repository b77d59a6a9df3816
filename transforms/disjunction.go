package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

// mostBranches limits how many joins one is split into.
const mostBranches = 8

// keyedBranches finds, in a safe condition with no hash key, an OR or IN whose every branch has one.
// It returns that conjunct, its first branch and the OR of the rest, or nils.
func keyedBranches(c *memo.Context, on operators.Conds, left, right rel) (cond, first, rest scalar) {
	isKey := func(s scalar) bool { return plan.Links(s, left.Cols(), right.Cols()) }
	if !on.Safe() || slices.ContainsFunc(on, isKey) {
		return nil, nil, nil
	}
	lacksKey := func(branch scalar) bool { return !slices.ContainsFunc(conjunctsOf(branch), isKey) }
	for _, cond := range on {
		if branches := branchesOf(c, cond); len(branches) > 1 && !slices.ContainsFunc(branches, lacksKey) {
			return cond, branches[0], c.Simplify(c.Query.Or(branches[1:]...))
		}
	}
	return nil, nil, nil
}

func branchesOf(c *memo.Context, cond scalar) []scalar {
	if len(cond.Args) > mostBranches {
		return nil
	}
	switch cond.Op.(type) {
	case *operators.Or:
		return cond.Args
	case *operators.In:
		branches := make([]scalar, len(cond.Args)-1)
		for i, item := range cond.Args[1:] {
			branches[i] = c.Scalar(&operators.Compare{Op: types.Equal}, cond.Args[0], item)
		}
		return branches
	}
	return nil
}

// notTrue is true where s is false or NULL.
func notTrue(c *memo.Context, s scalar) scalar {
	return c.Simplify(c.Query.Not(c.Query.Scalar(&operators.Coalesce{}, s, c.Query.Bool(false))))
}

// unionOfCopies returns the rows of two relations, in the columns that both have.
func unionOfCopies(c *memo.Context, a, b rel) rel {
	cols := a.Cols().Intersect(b.Cols()).List()
	first, toFirst := plan.Copy(c, a)
	second, toSecond := plan.Copy(c, b)
	sources := operators.ColLists{cols.Rewrite(toFirst), cols.Rewrite(toSecond)}
	return c.Build(&operators.UnionAll{Cols: cols, Sources: sources}, first, second)
}

func typeOf(join operators.JoinLike) operators.JoinType {
	t, _ := operators.JoinTypeOf(join)
	return t
}

// joinWithCopy joins left with a copy of right, by a kind of join that gives no right column.
func joinWithCopy(c *memo.Context, join operators.JoinType, left, right rel, on operators.Conds) rel {
	twin, toTwin := plan.Copy(c, right)
	cols := right.Cols().List()
	return c.Build(c.SimplifyScalars(join.On(on).Rewrite(plan.Renamer(c.Query, cols, cols.Rewrite(toTwin)))), left, twin)
}

// markTwice marks left's rows under on with each of two more conditions, and returns the OR of the marks too.
func markTwice(c *memo.Context, left, right rel, on operators.Conds, first, second, test scalar) (marked rel, either scalar) {
	q := c.Query
	one := operators.JoinType{Kind: operators.Mark, Test: test, Mark: q.NewColumn("mark", types.Bool)}
	two := operators.JoinType{Kind: operators.Mark, Test: test, Mark: q.NewColumn("mark", types.Bool)}
	marked = joinWithCopy(c, two, c.Build(one.On(on.With(first)), left, right), right, on.With(second))
	return marked, c.Scalar(&operators.Or{}, q.Col(one.Mark), q.Col(two.Mark))
}
