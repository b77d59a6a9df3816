package main

import (
	"slices"

	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
)

// Distribution is a physical property: which nodes have a relation's rows. An ordering that is
// required along with it holds on each node.
type Distribution struct {
	Spread spread
	// Col is what hashed rows are placed by.
	Col operators.ColID
}

type spread uint8

const (
	anywhere   spread = iota // each row is on one node
	gathered                 // all are on the first node
	hashed                   // each is on the node that its value hashes to
	everywhere               // every node has them all
)

// SameProperty implements operators.Property.
func (d Distribution) SameProperty(other operators.Property) bool { return d == other }

// Describe implements operators.Property and operators.Field.
func (d Distribution) Describe(q *operators.Query) string {
	if d.Spread == hashed {
		return "hash of " + q.ColumnName(d.Col)
	}
	return [...]string{anywhere: "any node", gathered: "one node", everywhere: "every node"}[d.Spread]
}

// Hash implements operators.Field.
func (d Distribution) Hash(h operators.Hash) operators.Hash { return operators.HashPlain(h, d) }

// Equal implements operators.Field.
func (d Distribution) Equal(other Distribution) bool { return d == other }

// Rewrite implements operators.Field.
func (d Distribution) Rewrite(r *operators.Rewriter) Distribution {
	return Distribution{d.Spread, d.Col.Rewrite(r)}
}

// Use implements operators.Field.
func (d Distribution) Use(u *operators.Usage) { d.Col.Use(u) }

// meets reports whether rows of a group that lie as d says also lie as wanted says.
func (d Distribution) meets(wanted Distribution, g *memo.Group) bool {
	return wanted.Spread == anywhere || d == wanted || d.Spread == hashed && wanted.Spread == hashed && g.Props().Equal.Of(d.Col).Contains(wanted.Col)
}

// placement says how an operator's inputs must lie for its rows to lie as wanted, or that they cannot.
type placement func(e *memo.Expr, wanted Distribution) (inputs []Distribution, ok bool)

func requirements() map[*operators.Def]search.RequireFunc {
	all := implementations.Requirements()
	for def, place := range map[*operators.Def]placement{
		physical.IndexScanDef: asStored, physical.FilterDef: asInput, physical.ProjectDef: asInput, physical.SortDef: asInput,
		physical.HashAggregateDef: byGroup, physical.StreamAggregateDef: byGroup, physical.LimitDef: onOneNode, physical.OutputDef: onOneNode,
		BroadcastJoinDef: broadcast, RepartitionJoinDef: repartitioned,
	} {
		all[def] = withPlacement(place, all[def])
	}
	return all
}

// withPlacement adds to what Riffle knows of the orders that an operator needs and gives, if anything.
func withPlacement(place placement, order search.RequireFunc) search.RequireFunc {
	return func(e *memo.Expr, required operators.Required) ([]operators.Required, bool) {
		wanted, rest := operators.Extract[Distribution](required)
		inputs, ok := []operators.Required(nil), len(rest) == 0
		if order != nil {
			inputs, ok = order(e, rest)
		}
		if inputs == nil {
			inputs = make([]operators.Required, len(e.Inputs))
		}
		placed, possible := place(e, wanted)
		for i, d := range placed {
			if d.Spread != anywhere {
				inputs[i] = append(slices.Clip(inputs[i]), d)
			}
		}
		return inputs, ok && possible
	}
}

// asStored leaves a scan's rows on their shards. One with a limit merges the first rows of each.
func asStored(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	scan := e.Op.(*physical.IndexScan)
	if scan.Limit.Count > 0 {
		return nil, Distribution{Spread: gathered}.meets(wanted, e.Group())
	}
	key, _ := scan.Table.Columns([]int{shardColumn})
	return nil, Distribution{hashed, key.First()}.meets(wanted, e.Group())
}

// asInput is for an operator that leaves each row of its first input where it is. Copies are made
// last, so that no work is done twice.
func asInput(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	return []Distribution{wanted}, wanted.Spread != everywhere && (wanted.Spread != hashed || e.Inputs[0].Cols().Contains(wanted.Col))
}

func onOneNode(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	one := Distribution{Spread: gathered}
	return []Distribution{one}, one.meets(wanted, e.Group())
}

// byGroup brings the rows of each group together.
func byGroup(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	keys, _ := grouping(e.Op)
	if keys.Empty() || wanted.Spread == gathered {
		return onOneNode(e, wanted)
	}
	by := Distribution{hashed, keys.First()}
	if keys.Contains(wanted.Col) {
		by = wanted
	}
	return []Distribution{by}, by.meets(wanted, e.Group())
}

func broadcast(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	left, ok := asInput(e, wanted)
	return append(left, Distribution{Spread: everywhere}), ok
}

func repartitioned(e *memo.Expr, wanted Distribution) ([]Distribution, bool) {
	join := e.Op.(*RepartitionJoin)
	left := Distribution{hashed, join.LeftKey}
	return []Distribution{left, {hashed, join.RightKey}}, left.meets(wanted, e.Group())
}
