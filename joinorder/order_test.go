package joinorder_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/joinorder"
)

// randomBlock is a connected block of inner joins, which is its own model. A join costs its rows.
type randomBlock struct {
	rows        []float64
	conjuncts   []*joinorder.Conjunct
	selectivity []float64
	budget      int
	tree        *joinorder.Tree
}

func newBlock(random *rand.Rand, relations, budget int) *randomBlock {
	b := &randomBlock{budget: budget, tree: &joinorder.Tree{}, rows: []float64{100}}
	for i := 1; i < relations; i++ {
		b.rows = append(b.rows, math.Pow(10, 1+4*random.Float64()))
		b.tree = &joinorder.Tree{Left: b.tree, Right: &joinorder.Tree{Relation: i}}
		for range 1 + random.IntN(2) {
			conjunct := &joinorder.Conjunct{ID: len(b.conjuncts), Reads: joinorder.Single(i).Union(joinorder.Single(random.IntN(i))), Keyed: true}
			b.tree.Conjuncts = append(b.tree.Conjuncts, conjunct)
			b.conjuncts = append(b.conjuncts, conjunct)
			b.selectivity = append(b.selectivity, math.Pow(10, -3*random.Float64()))
		}
	}
	return b
}

func (b *randomBlock) Relation(index int) (rows, width float64) { return b.rows[index], 1 }
func (b *randomBlock) Cost(join *joinorder.Plan) float64        { return join.Rows }
func (b *randomBlock) Budget() int                              { return b.budget }
func (b *randomBlock) Rows(join *joinorder.Plan) float64        { return b.size(join.Relations) }

func (b *randomBlock) size(set joinorder.Set) float64 {
	rows := 1.0
	for relation := range set.All() {
		rows *= b.rows[relation]
	}
	for i, conjunct := range b.conjuncts {
		if conjunct.Reads.SubsetOf(set) {
			rows *= b.selectivity[i]
		}
	}
	return rows
}

func (b *randomBlock) linked(x, y joinorder.Set) bool {
	for _, conjunct := range b.conjuncts {
		if conjunct.Reads.Intersects(x) && conjunct.Reads.Intersects(y) {
			return true
		}
	}
	return false
}

// cheapest tries every split of every subset, without cross products.
func (b *randomBlock) cheapest() float64 {
	sets, costs := make([]joinorder.Set, 1<<len(b.rows)), make([]float64, 1<<len(b.rows))
	for mask := 1; mask < len(sets); mask++ {
		for relation := range b.rows {
			if mask&(1<<relation) != 0 {
				sets[mask] = sets[mask].Union(joinorder.Single(relation))
			}
		}
		if sets[mask].Len() > 1 {
			costs[mask] = math.Inf(1)
		}
		for left := (mask - 1) & mask; left > 0; left = (left - 1) & mask {
			if right := mask ^ left; b.linked(sets[left], sets[right]) {
				costs[mask] = min(costs[mask], costs[left]+costs[right]+b.size(sets[mask]))
			}
		}
	}
	return costs[len(costs)-1]
}

// check returns a plan's true cost, and counts how often it applies each conjunct.
func (b *randomBlock) check(t *testing.T, graph *joinorder.Graph, plan *joinorder.Plan, applied []int) float64 {
	if plan.Left == nil {
		require.Equal(t, joinorder.Single(plan.Relation), plan.Relations)
		return 0
	}
	require.False(t, plan.Left.Relations.Intersects(plan.Right.Relations))
	require.Equal(t, plan.Left.Relations.Union(plan.Right.Relations), plan.Relations)
	conjuncts, _ := graph.Applied(plan)
	require.NotEmpty(t, conjuncts, "a cross product")
	for _, conjunct := range conjuncts {
		require.True(t, conjunct.Reads.SubsetOf(plan.Relations))
		applied[conjunct.ID]++
	}
	return b.check(t, graph, plan.Left, applied) + b.check(t, graph, plan.Right, applied) + b.size(plan.Relations)
}

func TestAnAmpleBudgetFindsTheCheapestOrder(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		block := newBlock(random, 2+random.IntN(7), 1_000_000)
		require.InEpsilon(t, block.cheapest(), joinorder.NewGraph(block.tree).Order(block, false).Cost, 1e-9, "seed %d", seed)
	}
}

func TestEveryOrderAppliesEachConjunctOnce(t *testing.T) {
	alternatives := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		block := newBlock(random, 2+random.IntN(30), 1<<random.IntN(14))
		graph := joinorder.NewGraph(block.tree)
		best := graph.Order(block, false)
		alternatives += len(best.Alternatives)
		for _, plan := range append(best.Alternatives, best) {
			applied := make([]int, len(block.conjuncts))
			require.Equal(t, len(block.rows), plan.Relations.Len(), "seed %d", seed)
			require.InEpsilon(t, block.check(t, graph, plan, applied), plan.Cost, 1e-9, "seed %d", seed)
			require.GreaterOrEqual(t, plan.Cost*(1+1e-6), best.Cost, "seed %d", seed)
			for _, times := range applied {
				require.Equal(t, 1, times, "seed %d", seed)
			}
		}
	}
	require.Positive(t, alternatives)
}
