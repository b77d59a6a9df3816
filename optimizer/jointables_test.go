package optimizer_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// A law has two joins, a on p and b on q, and both conditions read the relation shared. Its table
// has a row for each kind of a and a column for each kind of b: inner, left, full, semi, anti.
// An entry says that the law holds always (+), never (-), or if p, q or both (2) reject NULLs in shared.
type law struct {
	name  string
	table [5]string
	// shared is read by both conditions, and p and q are the other relation of each.
	shared, p, q int
	sides        func(a, b func(left, right *joinTree) *joinTree) (*joinTree, *joinTree)
}

var laws = []law{{
	name: "associativity", table: [5]string{"++-++", "-q---", "-q2--", "-----", "-----"}, shared: 1, p: 0, q: 2,
	sides: func(a, b func(left, right *joinTree) *joinTree) (*joinTree, *joinTree) {
		return b(a(leaf(0), leaf(1)), leaf(2)), a(leaf(0), b(leaf(1), leaf(2)))
	},
}, {
	name: "left exchange", table: [5]string{"++-++", "++p++", "-q2--", "++-++", "++-++"}, shared: 0, p: 1, q: 2,
	sides: func(a, b func(left, right *joinTree) *joinTree) (*joinTree, *joinTree) {
		return b(a(leaf(0), leaf(1)), leaf(2)), a(b(leaf(0), leaf(2)), leaf(1))
	},
}, {
	name: "right exchange", table: [5]string{"+----", "-----", "--2--", "-----", "-----"}, shared: 2, p: 0, q: 1,
	sides: func(a, b func(left, right *joinTree) *joinTree) (*joinTree, *joinTree) {
		return a(leaf(0), b(leaf(1), leaf(2))), b(leaf(1), a(leaf(0), leaf(2)))
	},
}}

// eachEntry visits both sides of each law, for each pair of joins with each mix of null rejection.
func eachEntry(visit func(name string, l law, holds bool, one, other *joinTree)) {
	for _, l := range laws {
		for entry := range 5 * 5 * 4 {
			a, b, pRejects, qRejects := entry/20, entry/4%5, entry&1 != 0, entry&2 != 0
			joiner := func(kind, relation, column int, rejects bool) func(left, right *joinTree) *joinTree {
				on := comparison{types.Equal, operand{l.shared, column, 1}, operand{relation, 0, 2}}
				if rejects {
					on.x.fallback = 0
				}
				return func(left, right *joinTree) *joinTree { return join(joinKinds[kind], left, right, on) }
			}
			one, other := l.sides(joiner(a, l.p, 0, pRejects), joiner(b, l.q, 1, qRejects))
			holds := map[byte]bool{'+': true, 'p': pRejects, 'q': qRejects, '2': pRejects && qRejects}[l.table[a][b]]
			visit(fmt.Sprintf("%s of %v (rejects: %t) and %v (rejects: %t)", l.name, joinKinds[a], pRejects, joinKinds[b], qRejects), l, holds, one, other)
		}
	}
}

// wellFormed reports whether the upper join reads only columns that the lower one gives.
func (j *joinTree) wellFormed() bool {
	given := append(j.left.visible(), j.right.visible()...)
	return slices.Contains(given, j.on[0].x.relation) && slices.Contains(given, j.on[0].y.relation)
}

// tinyRow packs two columns of each of three relations, two bits to a value. 0 is NULL.
type tinyRow uint16

func (o operand) of(row tinyRow) int8 {
	if v := int8(row >> (4*o.relation + 2*o.column) & 3); v != 0 {
		return v
	}
	return o.fallback
}

func (j *joinTree) evaluate(data *[3][]tinyRow) (rows []tinyRow) {
	if j.left == nil {
		return data[j.relation]
	}
	on, right := j.on[0], j.right.evaluate(data)
	var rightMatched uint
	for _, l := range j.left.evaluate(data) {
		matched := false
		for i, r := range right {
			if x := on.x.of(l | r); x != 0 && x == on.y.of(l|r) {
				matched, rightMatched = true, rightMatched|1<<i
				if j.kind.GivesRight() {
					rows = append(rows, l|r)
				}
			}
		}
		if j.kind != operators.Inner && matched == (j.kind == operators.Semi) {
			rows = append(rows, l)
		}
	}
	for i, r := range right {
		if j.kind == operators.Full && rightMatched>>i&1 == 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

// tinyRelations returns every bag of at most two rows over NULL, 1 and 2.
func tinyRelations(relation int, twoColumns bool) [][]tinyRow {
	rows := []tinyRow{0, 1, 2}
	if twoColumns {
		rows = append(rows, 4, 5, 6, 8, 9, 10)
	}
	bags := [][]tinyRow{nil}
	for i := range rows {
		rows[i] <<= 4 * relation
		bags = append(bags, []tinyRow{rows[i]})
		for _, earlier := range rows[:i+1] {
			bags = append(bags, []tinyRow{earlier, rows[i]})
		}
	}
	return bags
}

func counterexample(l law, one, other *joinTree) *[3][]tinyRow {
	var data [3][]tinyRow
	ps, qs := tinyRelations(l.p, false), tinyRelations(l.q, false)
	for _, data[l.shared] = range tinyRelations(l.shared, true) {
		for _, data[l.p] = range ps {
			for _, data[l.q] = range qs {
				x, y := one.evaluate(&data), other.evaluate(&data)
				slices.Sort(x)
				slices.Sort(y)
				if !slices.Equal(x, y) {
					return &data
				}
			}
		}
	}
	return nil
}

func TestJoinTablesByBruteForce(t *testing.T) {
	eachEntry(func(name string, l law, holds bool, one, other *joinTree) {
		switch {
		case !one.wellFormed() || !other.wellFormed():
			assert.False(t, holds, name)
		case holds:
			assert.Nil(t, counterexample(l, one, other), name)
		default:
			assert.NotNil(t, counterexample(l, one, other), name)
		}
	})
}

// eachDirection visits each side of each entry that is a valid query, with the pair of relations
// that the other side joins first.
func eachDirection(visit func(name string, holds bool, from *joinTree, first joinorder.Set)) {
	eachEntry(func(name string, _ law, holds bool, one, other *joinTree) {
		for i, sides := range [][2]*joinTree{{one, other}, {other, one}} {
			lower := sides[1].left
			if lower.left == nil {
				lower = sides[1].right
			}
			if sides[0].wellFormed() {
				visit(fmt.Sprint(name, ", direction ", i), holds, sides[0], lower.on[0].reads())
			}
		}
	})
}

func (c comparison) reads() joinorder.Set {
	return joinorder.Single(c.x.relation).Union(joinorder.Single(c.y.relation))
}

// reorderingOnly returns the settings under which only the order of joins changes: by the
// enumerator, or else by the rules.
func reorderingOnly(opt *optimizer.Optimizer, enumerator bool) optimizer.Settings {
	settings := optimizer.Settings{SearchBudget: 1 << 30, NoPruning: true}
	for _, rule := range opt.Rules() {
		wanted := rule.Name == "EnumerateJoinOrders"
		if !enumerator {
			wanted = rule.Explore != nil && slices.Contains(rule.Tags, "joinorder") && rule.Name != "SemiJoinToDistinctJoin"
		}
		if !wanted && !rule.Mandatory {
			settings.DisabledRules = append(settings.DisabledRules, rule.Name)
		}
	}
	return settings
}

func relationsOf(g *memo.Group) (relations joinorder.Set) {
	if scan, ok := g.Normal().Op.(*operators.Scan); ok {
		return joinorder.Single(int(scan.Table.Alias[1] - '0'))
	}
	for _, input := range g.Normal().Inputs {
		relations = relations.Union(relationsOf(input))
	}
	return relations
}

func TestRulesFollowTheJoinTables(t *testing.T) {
	opt := newOptimizer(t)
	table, _ := open(t, "CREATE TABLE r (u int, v int)").Catalog().Table("r")
	eachDirection(func(name string, holds bool, from *joinTree, first joinorder.Set) {
		planned, err := opt.Optimize(t.Context(), from.query([]catalog.Table{table, table, table}), reorderingOnly(opt, false))
		require.NoError(t, err, name)
		reached := slices.ContainsFunc(planned.Root.Reachable(), func(g *memo.Group) bool { return relationsOf(g) == first })
		assert.Equal(t, holds, reached, name)
	})
}

func (j *joinTree) forEnumerator() *joinorder.Tree {
	if j.left == nil {
		return &joinorder.Tree{Relation: j.relation}
	}
	kinds := []joinorder.Kind{joinorder.Inner, joinorder.Left, joinorder.Full, joinorder.Probe, joinorder.Probe}
	tree := &joinorder.Tree{Left: j.left.forEnumerator(), Right: j.right.forEnumerator(), Kind: kinds[slices.Index(joinKinds, j.kind)]}
	on := j.on[0]
	if j.kind == operators.Inner {
		tree.Conjuncts = []*joinorder.Conjunct{{Reads: on.reads()}}
	} else if tree.Condition.Reads = on.reads(); on.x.fallback == 0 {
		tree.RejectsNull = joinorder.Single(on.x.relation)
	}
	return tree
}

// favourite is a joinorder.Model under which one join is free.
type favourite joinorder.Set

func (favourite) Relation(int) (rows, width float64) { return 1, 0 }
func (favourite) Budget() int                        { return 1000 }

func (favourite) Rows(*joinorder.Plan) float64 { return 1 }

func (f favourite) Cost(join *joinorder.Plan) float64 {
	if join.Relations == joinorder.Set(f) {
		return 0
	}
	return 1
}

func TestConflictDetectionFollowsTheJoinTables(t *testing.T) {
	eachDirection(func(name string, holds bool, from *joinTree, first joinorder.Set) {
		best := joinorder.NewGraph(from.forEnumerator()).Order(favourite(first), false)
		assert.Equal(t, holds, best.Left.Relations == first || best.Right.Relations == first, name)
	})
}
