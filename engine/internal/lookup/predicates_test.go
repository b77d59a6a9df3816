package lookup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
)

const allKeys = "1 2 3 5"

// joined writes a join of a kind, with one more conjunct in its condition and a filter above it.
func joined(kind, on, above string) string {
	return fmt.Sprintf(map[string]string{
		"inner": "SELECT * FROM s JOIN l ON s.k = l.k AND %s WHERE %s",
		"left":  "SELECT * FROM s LEFT JOIN l ON s.k = l.k AND %s WHERE %s",
		"semi":  "SELECT * FROM (SELECT * FROM s WHERE EXISTS (SELECT FROM l WHERE s.k = l.k AND %s)) s WHERE %s",
		"anti":  "SELECT * FROM (SELECT * FROM s WHERE NOT EXISTS (SELECT FROM l WHERE s.k = l.k AND %s)) s WHERE %s",
	}[kind], on, above)
}

var kinds = []string{"inner", "left", "semi", "anti"}

// placesOf says where the chosen plan has a conjunct, and what kind its lookup join is.
func placesOf(node *explain.Node, conjunct string, below bool) (places []string, kind string) {
	switch {
	case node.Op == "LookupJoin":
		for field, place := range map[string]string{"sent": "source", "conds": "fetched rows", "gate": "condition", "residual": "condition"} {
			if node.Details[field] == conjunct {
				places = append(places, place)
			}
		}
		below, kind = true, node.JoinType
	case node.Details["conds"] == conjunct:
		places = append(places, map[bool]string{true: "stream", false: "above"}[below])
	}
	for _, child := range node.Children {
		more, lower := placesOf(child, conjunct, below)
		places, kind = append(places, more...), kind+lower
	}
	return places, kind
}

func TestWhereEachConjunctGoes(t *testing.T) {
	const none = "true"
	inner, left := kinds[:1], kinds[1:2]
	for _, c := range []struct {
		name      string
		kinds     []string
		on, above string
		// The plan has the conjunct at one place, and its join may have become another kind.
		conjunct, place, becomes string
		keys, filters            string
	}{
		{"above, stream", kinds, none, "x > 25", "x > 25", "stream", "", "3 5", ""},
		{"above, lookup", inner, none, "y > 20", "y > 20", "source", "", allKeys, "y > 20"},
		{"above, lookup", left, none, "y IS NULL", "y IS NULL", "above", "", allKeys, ""},
		{"above, lookup, rejecting NULL", left, none, "y > 20", "y > 20", "source", "inner", allKeys, "y > 20"},
		{"above, both", inner, none, "x < y", "x < y", "condition", "", allKeys, ""},
		{"above, both", left, none, "x < coalesce(y, 99)", "x < COALESCE(y, 99)", "above", "", allKeys, ""},
		{"above, both, rejecting NULL", left, none, "x < y", "x < y", "condition", "inner", allKeys, ""},
		{"condition, lookup", kinds, "y > 20", none, "y > 20", "source", "", allKeys, "y > 20"},
		{"condition, stream", []string{"inner", "semi"}, "x > 25", none, "x > 25", "stream", "", "3 5", ""},
		// The row is kept, and needs no lookup.
		{"condition, stream", []string{"left", "anti"}, "x > 25", none, "x > 25", "condition", "", "3 5", ""},

		{"a constant that is no key", kinds, "y = 7", none, "y = 7", "source", "", allKeys, "y = 7"},
		{"a declined filter", kinds, "y + 1 > 20", none, "y + 1 > 20", "fetched rows", "", allKeys, ""},
		{"a user's function", kinds, "is_odd(y)", none, "is_odd(y)", "fetched rows", "", allKeys, ""},
		{"a user's function above", inner, none, "is_odd(y)", "is_odd(y)", "fetched rows", "", allKeys, ""},
		{"a built-in function", kinds, "abs(y) > 20", none, "abs(y) > 20", "source", "", allKeys, "abs(y) > 20"},
		{"a conjunct that can fail", kinds, "100 / y > 3", none, "100 / y > 3", "condition", "", allKeys, ""},
	} {
		for _, kind := range c.kinds {
			t.Run(c.name+"/"+kind, func(t *testing.T) {
				w, query := open(t, tables, byKeys([]int{0})), joined(kind, c.on, c.above)
				plan := explain.Describe(w.check(t, query, optimizer.Settings{}).Plan, nil)
				keys, filters := w.asked()
				assert.Equal(t, c.keys, keys)
				assert.Equal(t, c.filters, filters)
				places, planned := placesOf(plan, c.conjunct, false)
				assert.Equal(t, []string{c.place}, places, plan.Shape())
				if c.becomes != "" {
					kind = c.becomes
				}
				assert.Equal(t, kind, planned, plan.Shape())

				for _, tags := range [][]string{{"pushdown"}, {"outerjoin"}, w.Optimizer().Tags()} {
					w.check(t, query, optimizer.Settings{DisabledRules: tags})
				}
				for seed := range uint64(4) {
					w.check(t, query, optimizer.Settings{RandomPlan: seed + 1})
				}
			})
		}
	}
}

func TestTurningRulesOffLosesTheSaving(t *testing.T) {
	w := open(t, tables, byKeys([]int{0}))
	w.check(t, joined("left", "true", "x > 25"), optimizer.Settings{DisabledRules: []string{"pushdown"}})
	keys, _ := w.asked()
	assert.Equal(t, allKeys, keys)
	w.check(t, joined("left", "true", "y > 20"), optimizer.Settings{DisabledRules: []string{"outerjoin"}})
	_, filters := w.asked()
	assert.Empty(t, filters)
}

func TestConstantServesAsPartOfAKey(t *testing.T) {
	for _, kind := range kinds {
		for _, tags := range [][]string{nil, {"pushdown"}} {
			w := open(t, tables, byKeys([]int{0, 1}))
			w.check(t, joined(kind, "y = 7", "true"), optimizer.Settings{DisabledRules: tags})
			keys, filters := w.asked()
			assert.Equal(t, "1,7 2,7 3,7 5,7", keys, kind)
			assert.Empty(t, filters, kind)
		}
	}
}

func TestConstantAboveServesAsPartOfAKeyWithAnyRulesOff(t *testing.T) {
	w := open(t, tables, byKeys([]int{0, 1}))
	for _, kind := range kinds[:2] {
		for _, tags := range [][]string{nil, {"pushdown"}, {"outerjoin"}, w.Optimizer().Tags()} {
			w.check(t, joined(kind, "true", "y = 7"), optimizer.Settings{DisabledRules: tags})
			keys, _ := w.asked()
			assert.Equal(t, "1,7 2,7 3,7 5,7", keys, "%s without %v", kind, tags)
		}
	}
}

func TestFloatIsAFilterAndNeverAKey(t *testing.T) {
	for _, kind := range kinds {
		w := open(t, tables, byKeys([]int{0, 2}, []int{0}))
		w.check(t, joined(kind, "f = 0.5", "true"), optimizer.Settings{})
		keys, filters := w.asked()
		assert.Equal(t, allKeys, keys, kind)
		assert.Equal(t, "f = 0.5", filters, kind)
	}
}

func TestDeclinedComparisonIsAppliedHere(t *testing.T) {
	for _, kind := range kinds {
		w := open(t, tables, byKeys([]int{0}))
		w.source.Declines = func(filter *catalog.Expr) bool { return filter.Args[0].Column == 1 }
		w.check(t, joined(kind, "y = 7 AND f < 1", "true"), optimizer.Settings{})
		_, filters := w.asked()
		assert.Equal(t, "f < 1", filters, kind)
	}
}

func TestSubqueryNeverReachesTheSource(t *testing.T) {
	for _, kind := range kinds {
		for _, on := range []string{"y > (SELECT min(x) FROM s)", "y IN (SELECT x + 5 FROM s)", "NOT EXISTS (SELECT FROM s t WHERE t.x = y + 5)"} {
			w := open(t, tables, byKeys([]int{0}))
			w.check(t, joined(kind, on, "true"), optimizer.Settings{})
			keys, filters := w.asked()
			assert.Equal(t, allKeys, keys, "%s: %s", kind, on)
			assert.Empty(t, filters, "%s: %s", kind, on)
		}
	}
}

func TestFalseConjunctWithoutColumnsRunsNoLookup(t *testing.T) {
	rows := map[string][2]int{"inner": {0, 7}, "left": {6, 9}, "semi": {0, 4}, "anti": {6, 2}}
	for _, kind := range kinds {
		for _, disabled := range []string{"", "pushdown, simplify"} {
			w := open(t, tables, byKeys([]int{0}))
			require.NoError(t, w.Set("disabled_rules", disabled))
			for arg, wanted := range []string{"", allKeys} {
				for _, on := range []string{"$1::int = 1", fmt.Sprintf("%d = 1 AND $1::int >= 0", arg)} {
					result, err := w.Query(t.Context(), joined(kind, on, "true"), arg)
					require.NoError(t, err)
					keys, filters := w.asked()
					assert.Equal(t, wanted, keys, "%s on %s", kind, on)
					assert.Empty(t, filters)
					assert.Equal(t, rows[kind][arg], result.Len(), "%s on %s", kind, on)
				}
			}
		}
	}
}

func TestFalseParameterRunsNoLookupWhereverItStands(t *testing.T) {
	w := open(t, tables, byKeys([]int{0}))
	for query, rows := range map[string]string{
		"s JOIN l ON s.k = l.k AND $1 JOIN s t ON t.x = y + 5": "0", "s JOIN l ON s.k = l.k WHERE $1": "0", "s LEFT JOIN l ON l.k = 2 AND $1": "6",
	} {
		assert.Equal(t, rows, w.text(t, "SELECT count(*) FROM "+query, false), query)
		assert.Empty(t, w.source.Requests(), query)
	}
}

func TestParameterArrivesWithItsValue(t *testing.T) {
	w := open(t, tables, byKeys([]int{0}))
	assert.Equal(t, "35", w.text(t, "SELECT y FROM l WHERE k IN ($1, $2, $3) AND y > $4", 3, 3, nil, 20))
	keys, filters := w.asked()
	assert.Equal(t, "3", keys)
	assert.Equal(t, "y > 20", filters)
}

func TestLeftLookupIsRemovedUnderAnAggregateThatIgnoresDuplicates(t *testing.T) {
	w := open(t, tables, byKeys([]int{0}))
	for selected, wanted := range map[string]string{
		"s.k, max(x)": "", "s.k, max(x + 1)": "", "s.k, count(DISTINCT x)": "", "s.k": "", "s.k, count(*)": allKeys, "s.k, max(y)": allKeys,
	} {
		w.check(t, "SELECT "+selected+" FROM s LEFT JOIN l ON s.k = l.k GROUP BY s.k", optimizer.Settings{})
		keys, _ := w.asked()
		assert.Equal(t, wanted, keys, selected)
	}
	for _, selected := range []string{"DISTINCT x + 1", "min(x)"} {
		w.check(t, "SELECT "+selected+" FROM s LEFT JOIN l ON s.k = l.k", optimizer.Settings{})
		assert.Empty(t, w.source.Requests(), selected)
	}
}
