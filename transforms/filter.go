package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// neverTrue reports whether a conjunct is a constant, which in a Conds is false or NULL.
func neverTrue(conds operators.Conds) bool { return slices.ContainsFunc(conds, scalar.IsConst) }

// movable splits off the conjuncts that may run on any rows that have cols. One that reads no
// column belongs to no input, and stays.
func movable(conds operators.Conds, cols operators.ColSet) (moved, kept operators.Conds) {
	return conds.Split(func(cond scalar) bool { return cond.Safe() && !cond.Cols().Empty() && cond.Cols().SubsetOf(cols) })
}

// onKeys splits off the movable conjuncts that give the same for all the rows which agree on keys.
func onKeys(conds operators.Conds, keys operators.ColSet) (moved, kept operators.Conds) {
	moved, _ = movable(conds, keys)
	return conds.Split(func(cond scalar) bool { return moved.Contains(cond) && !cond.TellsApart() })
}

// linking splits off the conjuncts that belong on the inner join of left and right, or on one below it.
func linking(conds operators.Conds, left, right rel) (moved, kept operators.Conds) {
	return conds.Split(func(cond scalar) bool { return linksAt(cond, left, right) })
}

// linkingWithin splits off the conjuncts that belong on an inner join within r.
func linkingWithin(conds operators.Conds, r rel) (moved, kept operators.Conds) {
	return conds.Split(func(cond scalar) bool { return linksWithin(cond, r) })
}

func linksAt(cond scalar, left, right rel) bool {
	if cond.Cols().Intersects(left.Cols()) && cond.Cols().Intersects(right.Cols()) {
		return cond.Cols().SubsetOf(left.Cols().Union(right.Cols())) && plan.Movable(cond, left.Cols(), right.Cols())
	}
	return linksWithin(cond, left) || linksWithin(cond, right)
}

func linksWithin(cond scalar, r rel) bool {
	if cond.Cols().Empty() || !cond.Cols().SubsetOf(r.Cols()) {
		return false
	}
	switch e := r.Normal(); e.Op.(type) {
	case *operators.InnerJoin:
		return linksAt(cond, e.Inputs[0], e.Inputs[1])
	case *operators.FullJoin:
		return false
	case operators.JoinLike, *operators.Filter:
		return linksWithin(cond, e.Inputs[0])
	}
	return false
}

// Inlining may make a scalar this large, or only mostRepeated if it then computes something twice. Without
// bounds, a chain of steps that each read the last a few times would grow exponentially.
const largestInlined, mostRepeated = 200, 64

// canInline reports whether s may compute for itself those of items that it reads.
func canInline(s scalar, items operators.Projections) bool {
	// The items of a long IN list do not count.
	size, most := s.Size(), largestInlined
	for _, arg := range s.Args {
		if arg.IsConst() {
			size--
		}
	}
	for _, item := range items {
		switch {
		case !s.Cols().Contains(item.Col) || item.Expr.Size() == 1 && !item.Expr.Volatile():
			continue
		case item.Expr.Volatile() || size > most:
			return false
		}
		uses := mentions(s, item.Col)
		size += uses * (item.Expr.Size() - 1)
		if uses > 1 {
			most = mostRepeated
		}
		if size > most {
			return false
		}
	}
	return true
}

// mentions counts the places at which a scalar reads a column.
func mentions(s scalar, col operators.ColID) (count int) {
	if s.AsColumn() == col {
		return 1
	}
	for _, arg := range s.Args {
		if arg.Cols().Contains(col) {
			count += mentions(arg, col)
		}
	}
	return count
}

// inlinable splits off the conjuncts that can run below a projection of input. One that can fail
// goes only if none stays behind that might be guarding it.
func inlinable(conds operators.Conds, items operators.Projections, input rel) (moved, kept operators.Conds) {
	cols, stayed := input.Cols().Union(columnsOf(items)), false
	return conds.Split(func(cond scalar) bool {
		moves := cond.Cols().SubsetOf(cols) && canInline(cond, items) && (cond.Safe() || !stayed)
		stayed = stayed || !moves
		return moves
	})
}

func inline(c *memo.Context, conds operators.Conds, items operators.Projections) operators.Conds {
	return conds.Rewrite(plan.Inliner(c, items))
}

// rename returns conds on each column to[i] in place of from[i].
func rename(c *memo.Context, conds operators.Conds, from, to operators.ColList) operators.Conds {
	return inline(c, conds, plan.Aliases(c.Query, from, to))
}

func inEverySet(grouping operators.Grouping) operators.ColSet {
	keys := grouping.Keys.Set()
	for _, set := range grouping.Sets {
		keys = keys.Intersect(set)
	}
	return keys
}

func filterEach(c *memo.Context, inputs []rel, conds operators.Conds, cols operators.ColList, sources operators.ColLists) []rel {
	filtered := make([]rel, len(inputs))
	for i, input := range inputs {
		filtered[i] = plan.Filter(c, input, rename(c, conds, cols, sources[i]))
	}
	return filtered
}
