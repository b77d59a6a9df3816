package memo_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// term is a limit of an earlier term. The first term is the relation itself.
type term struct {
	count int64
	input int
}

// congruence returns a class for each term: the least equivalence that holds the pairs, and in
// which equal operators on equivalent inputs are equivalent.
func congruence(terms []term, pairs [][2]int) []int {
	class := make([]int, len(terms))
	for i := range class {
		class[i] = i
	}
	join := func(a, b int) (changed bool) {
		from, to := class[a], class[b]
		for i := range class {
			if class[i] == from {
				class[i] = to
			}
		}
		return from != to
	}
	for _, pair := range pairs {
		join(pair[0], pair[1])
	}
	for changed := true; changed; {
		changed = false
		for a := 1; a < len(terms); a++ {
			for b := 1; b < a; b++ {
				if terms[a].count == terms[b].count && class[terms[a].input] == class[terms[b].input] {
					changed = join(a, b) || changed
				}
			}
		}
	}
	return class
}

func TestMergingIsCongruenceClosure(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		// A rule equates each group that it is tried on with the one that the test has chosen.
		var other *memo.Group
		m := newMemo(&memo.Rule{
			Name: "Equate", Roots: []*operators.Def{operators.LimitDef},
			Explore: func(c *memo.Context, _ *memo.Expr) { c.YieldGroup(other) },
		})
		terms, nodes := []term{{}}, []*operators.Node{relation(m.Query(), "x")}
		union := &operators.UnionAll{Cols: operators.ColList{m.Query().NewColumn("u", types.Int32)}, Sources: operators.ColLists{{1}}}
		for range 5 + random.IntN(25) {
			next := term{count: 5 + random.Int64N(2), input: random.IntN(len(terms))}
			terms, nodes = append(terms, next), append(nodes, limit(next.count, nodes[next.input]))
			union.Sources = append(union.Sources, operators.ColList{1})
		}
		root := m.Normalize(operators.NewNode(union, nodes...))
		groups := append([]*memo.Group(nil), root.Normal().Inputs...)
		m.BeginSearch(root)

		var pairs [][2]int
		for range 4 {
			a, b := 1+random.IntN(len(terms)-1), random.IntN(len(terms))
			other = groups[b]
			if members := groups[a].Logical(); m.Explore(members[len(members)-1], m.Work()+100) {
				pairs = append(pairs, [2]int{a, b})
			}
			require.NoError(t, m.Check(root), "seed %d", seed)
			class := congruence(terms, pairs)
			for a := range terms {
				for b := range a {
					if merged := groups[a].ID() == groups[b].ID(); merged != (class[a] == class[b]) {
						require.Fail(t, fmt.Sprintf("seed %d: terms %d and %d merged: %v", seed, a, b, merged))
					}
				}
			}
		}
	}
}
