package spark

import (
	"slices"

	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
)

// Distribution is a physical property: which partitions have a relation's rows. The zero value asks for nothing.
type Distribution struct {
	// Everywhere gives each partition all the rows.
	Everywhere bool
	// By holds the columns that rows are hashed by.
	By operators.ColSet
}

// SameProperty implements operators.Property.
func (d Distribution) SameProperty(other operators.Property) bool { return d == other }

// Describe implements operators.Property and operators.Field.
func (d Distribution) Describe(q *operators.Query) string {
	if d.Everywhere {
		return "broadcast"
	}
	return "hash of " + d.By.Describe(q)
}

// Hash implements operators.Field.
func (d Distribution) Hash(h operators.Hash) operators.Hash { return d.By.Hash(h) }

// Equal implements operators.Field.
func (d Distribution) Equal(other Distribution) bool { return d == other }

// Rewrite implements operators.Field.
func (d Distribution) Rewrite(r *operators.Rewriter) Distribution {
	return Distribution{d.Everywhere, d.By.Rewrite(r)}
}

// Use implements operators.Field.
func (d Distribution) Use(u *operators.Usage) { d.By.Use(u) }

// hashedBy reports whether a group's rows lie as wanted, once they are hashed by some columns. Spark
// spares a join its shuffle only if the columns are the same.
func hashedBy(cols operators.ColSet, wanted Distribution, g *memo.Group) bool {
	equal := g.Props().Equal
	return wanted == Distribution{} || !wanted.Everywhere && equal.Expand(cols) == equal.Expand(wanted.By)
}

// placement says how an operator's inputs must lie for its rows to lie as wanted, or that they cannot.
type placement func(e *memo.Expr, wanted Distribution) (inputs []Distribution, ok bool)

func requirements() map[*operators.Def]search.RequireFunc {
	orders, all := implementations.Requirements(), map[*operators.Def]search.RequireFunc{}
	for def, place := range map[*operators.Def]placement{
		physical.FilterDef: inPlace, physical.ProjectDef: inPlace, BroadcastJoinDef: broadcast,
		physical.HashAggregateDef: grouped, physical.PartialAggregateDef: grouped,
	} {
		all[def] = withPlacement(place, orders[def])
	}
	// A shuffle loses any order.
	all[physical.HashJoinDef] = withPlacement(shuffled, nil)
	return all
}

// withPlacement adds to what is known of the orders that an operator needs and gives, if anything.
func withPlacement(place placement, order search.RequireFunc) search.RequireFunc {
	return func(e *memo.Expr, required operators.Required) ([]operators.Required, bool) {
		wanted, rest := operators.Extract[Distribution](required)
		placed, ok := place(e, wanted)
		if !ok || order == nil && len(rest) > 0 {
			return nil, false
		}
		inputs := make([]operators.Required, len(e.Inputs))
		if order != nil {
			ordered, ok := order(e, rest)
			if !ok {
				return nil, false
			}
			copy(inputs, ordered)
		}
		for i, d := range placed {
			if d != (Distribution{}) {
				inputs[i] = append(slices.Clip(inputs[i]), d)
			}
		}
		return inputs, true
	}
}

// inPlace is for an operator that leaves each row of its first input where it is.
func inPlace(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	return []Distribution{wanted}, !wanted.Everywhere && wanted.By.SubsetOf(e.Inputs[0].Cols()) && arrivesHashed(e.Inputs[0], wanted)
}

// arrivesHashed is false where only an Exchange could give a distribution. Spark puts that directly
// under the operator that needs it, never further down.
func arrivesHashed(g *memo.Group, wanted Distribution) bool {
	if wanted.By.Empty() {
		return true
	}
	e := g.Normal()
	switch op := e.Op.(type) {
	case *operators.Filter, *operators.Project:
		return arrivesHashed(e.Inputs[0], wanted)
	case operators.Grouped:
		keys, _ := op.GroupedFields()
		return hashedBy(keys, wanted, g)
	}
	return false
}

func broadcast(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	left, ok := inPlace(e, wanted)
	return append(left, Distribution{Everywhere: true}), ok
}

func shuffled(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	var left, right operators.ColSet
	for _, key := range e.Op.(*physical.HashJoin).Keys {
		left, right = left.Union(key.Left.Cols()), right.Union(key.Right.Cols())
	}
	return []Distribution{{By: left}, {By: right}}, hashedBy(left, wanted, e.Group())
}

// grouped is for an aggregate, which groups each partition and then shuffles the groups by itself.
func grouped(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	if partial, ok := e.Op.(*physical.PartialAggregate); ok {
		return nil, hashedBy(partial.Keys, wanted, e.Group())
	}
	return nil, hashedBy(e.Op.(*physical.HashAggregate).Keys, wanted, e.Group())
}
