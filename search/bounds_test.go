package search_test

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// hashedCosts gives each expression an arbitrary whole cost in each of three situations.
type hashedCosts uint64

func (h hashedCosts) hash(e *memo.Expr, at memo.Situation, salt int) uint32 {
	key := fmt.Sprint(h, at, salt, e.Op.Def().Name, e.Group().ID())
	for _, input := range e.Inputs {
		key += fmt.Sprint(" ", input.ID())
	}
	return crc32.ChecksumIEEE([]byte(key))
}

func (h hashedCosts) CostIn(e *memo.Expr, at memo.Situation) operators.Cost {
	return operators.Cost(h.hash(e, at, -1) % 100)
}

func (h hashedCosts) Below(e *memo.Expr, at memo.Situation, input int) memo.Situation {
	return memo.Situation(h.hash(e, at, input) % 3)
}

// cheapest tries every plan for a group, with no memory and no bounds.
func (h hashedCosts) cheapest(g *memo.Group, at memo.Situation) operators.Cost {
	best := operators.Cost(math.Inf(1))
	for _, e := range g.Physical() {
		total := h.CostIn(e, at)
		for i, input := range e.Inputs {
			total += h.cheapest(input, h.Below(e, at, i))
		}
		best = min(best, total)
	}
	return best
}

func (h hashedCosts) total(w *search.Winner, at memo.Situation) operators.Cost {
	total := h.CostIn(w.Expr, at)
	for i, input := range w.Inputs {
		total += h.total(input, h.Below(w.Expr, at, i))
	}
	return total
}

func joinRules() []*memo.Rule {
	joins := []*operators.Def{operators.InnerJoinDef}
	return []*memo.Rule{
		{Name: "Commute", Roots: joins, Explore: func(c *memo.Context, e *memo.Expr) { c.Yield(e.Op, e.Inputs[1], e.Inputs[0]) }},
		{Name: "Associate", Roots: joins, Depth: 2, Explore: func(c *memo.Context, e *memo.Expr) {
			for _, left := range c.Members(e.Inputs[0]) {
				if left.Op.Def() == operators.InnerJoinDef && !c.Seen(left) {
					c.Yield(e.Op, left.Inputs[0], c.Build(e.Op, left.Inputs[1], e.Inputs[1]))
				}
			}
		}},
		{Name: "Loops", Roots: joins, Implement: func(c *memo.Context, e *memo.Expr) { c.Yield(&physical.NestedLoopJoin{}, e.Inputs...) }},
		{Name: "Values", Roots: []*operators.Def{operators.ValuesDef}, Implement: func(c *memo.Context, e *memo.Expr) {
			c.Yield(&physical.Values{Cols: e.Op.(*operators.Values).Cols})
		}},
		{Name: "Output", Roots: []*operators.Def{operators.OutputDef}, Implement: func(c *memo.Context, e *memo.Expr) {
			c.Yield(&physical.Output{}, e.Inputs...)
		}},
	}
}

func TestBoundsLoseNoPlan(t *testing.T) {
	library := memo.NewLibrary(joinRules(), operators.Derivations())
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		q := operators.NewQuery()
		var trees []*operators.Node
		for range 2 + random.IntN(4) {
			trees = append(trees, operators.NewNode(&operators.Values{Cols: operators.ColList{q.NewColumn("x", types.Int32)}}))
		}
		for len(trees) > 1 {
			i := random.IntN(len(trees) - 1)
			trees = slices.Replace(trees, i, i+2, operators.NewNode(&operators.InnerJoin{}, trees[i], trees[i+1]))
		}
		q.Root = operators.NewNode(&operators.Output{}, trees[0])

		m := memo.New(t.Context(), q, memo.Config{Library: library, Estimate: func(*memo.Expr) operators.Estimate { return operators.Estimate{Rows: 2} }})
		costs, budget := hashedCosts(seed), 1+random.IntN(400)
		result, err := search.Run(m, search.Config{Costs: costs, Budget: func(*memo.Group) int { return budget }})
		require.NoError(t, err)
		// The search implements only the groups that it visits.
		for _, g := range result.Root.Reachable() {
			m.Implement(g)
		}
		require.Equal(t, costs.cheapest(result.Root, 0), result.Winner.Cost, "seed %d", seed)
		require.Equal(t, costs.total(result.Winner, 0), result.Winner.Cost, "seed %d", seed)
	}
}

// costsByCount prices a limit at its count, and all else at nothing.
type costsByCount struct{}

func (costsByCount) CostIn(e *memo.Expr, _ memo.Situation) operators.Cost {
	if limit, ok := e.Op.(*physical.Limit); ok {
		return operators.Cost(limit.Count)
	}
	return 0
}

func (costsByCount) Below(*memo.Expr, memo.Situation, int) memo.Situation { return 0 }

// A is a limit of 10 on the rows, or one of 1 on B. B is a limit of 100 on the rows, or one of 1 on A.
func TestAPlanFoundInsideACycleIsNotKept(t *testing.T) {
	for _, noPruning := range []bool{false, true} {
		q := operators.NewQuery()
		rows := operators.NewNode(&operators.Values{Cols: operators.ColList{q.NewColumn("x", types.Int32)}})
		a, b := operators.NewNode(&operators.Limit{Count: 10}, rows), operators.NewNode(&operators.Limit{Count: 100}, rows)
		q.Root = operators.NewNode(&operators.Output{}, operators.NewNode(&operators.InnerJoin{}, a, b))
		limits := &memo.Rule{Name: "Limits", Roots: []*operators.Def{operators.LimitDef}, Implement: func(c *memo.Context, e *memo.Expr) {
			count := e.Op.(*operators.Limit).Count
			c.Yield(&physical.Limit{Count: 1}, c.Build(&operators.Limit{Count: 110 - count}, e.Inputs...))
			c.Yield(&physical.Limit{Count: count}, e.Inputs...)
		}}
		m := memo.New(t.Context(), q, memo.Config{
			Library:  memo.NewLibrary(append(joinRules(), limits), operators.Derivations()),
			Estimate: func(*memo.Expr) operators.Estimate { return operators.Estimate{Rows: 2} },
		})
		result, err := search.Run(m, search.Config{Costs: costsByCount{}, NoPruning: noPruning, Budget: func(*memo.Group) int { return 1 }})
		require.NoError(t, err)
		require.EqualValues(t, 10+11, result.Winner.Cost)
	}
}
