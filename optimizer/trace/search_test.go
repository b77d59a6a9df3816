package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/optimizer/trace"
)

func TestSearchFindsTagsAndColumns(t *testing.T) {
	page := tpchPage(t, 5)
	tagOf := func(name string) string {
		return page.Trace.Rules[slices.IndexFunc(page.Trace.Rules, func(r trace.Rule) bool { return r.Name == name })].Tags[0]
	}
	b := browse(t, page)
	b.search("r_name")
	assert.Equal(t, []string{"Scan region"}, b.texts(".operators td a"))
	assert.Len(t, b.texts(".box:not(.dim)"), 1)
	for _, test := range []struct{ tab, words, want string }{
		{"Memo", "r_name asia", "region"},
		{"Memo", tagOf("CommuteJoin"), "InnerJoin"},
		{"Rewrites", tagOf("PushConditionIntoRight") + " r_name", "PushConditionIntoRight"},
		{"Exploration", tagOf("CommuteJoin") + " r_regionkey", "CommuteJoin"},
		{"Rules", tagOf("CommuteJoin") + " commute", "CommuteJoin"},
	} {
		b.click("nav a", test.tab)
		b.search(test.words)
		assert.Contains(t, b.text(".list"), test.want, test)
		b.search("no_such_column")
		assert.Equal(t, "Nothing here.", b.text(".list"))
	}
}

func TestSearchForAGroupFindsOne(t *testing.T) {
	page := largePage(t)
	ids := map[int]bool{}
	for _, g := range page.Trace.Groups {
		ids[g.ID] = true
	}
	at := slices.IndexFunc(page.Trace.Groups, func(g trace.Group) bool { return g.ID > 0 && ids[10*g.ID] })
	name := fmt.Sprint("G", page.Trace.Groups[at].ID)
	b := browse(t, page)
	b.click("nav a", "Memo")
	b.search(name)
	assert.Equal(t, []string{name}, b.texts(".row b"))
}

func TestReadByListsEveryReader(t *testing.T) {
	page := largePage(t)
	b := browse(t, page)
	b.click(".box", "Scan d AS d3")
	b.click("#details a[href^='#memo']", "G")
	id := int(b.eval(`views.memo.state().item`).Int())
	var want []string
	for _, g := range page.Trace.Groups {
		if slices.ContainsFunc(g.Logical, func(e trace.Expr) bool { return slices.Contains(e.Inputs, id) }) {
			want = append(want, fmt.Sprint("G", g.ID))
		}
	}
	assert.Regexp(t, fmt.Sprintf(`^Read by G\d+ chosen .* and %d more$`, len(want)-41), b.texts("#readers")[0])
	b.click("#readers button", "more")
	assert.ElementsMatch(t, want, b.texts("#readers a"))
}

func TestTrivialRewritesFold(t *testing.T) {
	b := browse(t, fixturePage(t, "SELECT a.k FROM a JOIN b ON a.k = b.k WHERE a.x > 1 + 2 AND a.y < 2 * 4 AND b.x <> 7 - 1", 0))
	b.click("nav a", "Rewrites")
	folds := func() int {
		return strings.Count(strings.Join(b.texts(".row > div:first-child"), " "), "FoldConstants")
	}
	assert.Zero(t, folds())
	assert.Contains(t, b.text(".list"), "PushConditionIntoLeft")
	b.click(".row:has(.fold)", "FoldConstants")
	assert.Equal(t, 3, folds())
}

func TestStepThroughTheExploration(t *testing.T) {
	page := tpchPage(t, 3)
	steps := page.Trace.Explorations
	first := slices.IndexFunc(steps, func(step trace.Exploration) bool { return step.Rule == "CommuteJoin" })
	b := browse(t, page)
	b.open("#rules/CommuteJoin")
	b.click("section a", "Step through it")
	assert.Contains(t, b.text("section h2"), fmt.Sprintf("%d. CommuteJoin", first+1))
	matched, added := b.texts(".matched a"), b.texts(".changed a")
	assert.Equal(t, []string{matched[1], matched[0]}, added)

	b.click("section a", "Next by this rule")
	assert.Contains(t, b.text("section h2"), "CommuteJoin")
	b.open("#exploration")
	for i, step := range steps[1:min(len(steps), 6)] {
		b.click("section a", "Next →")
		assert.Contains(t, b.text("section h2"), fmt.Sprintf("%d. %s", i+2, step.Rule))
	}
	b.open(fmt.Sprint("#exploration/", len(steps)))
	assert.Contains(t, b.text("#size"), fmt.Sprintf("has %d groups", len(page.Trace.Groups)))
}

// Replaying the steps must never meet an expression before the groups that it reads.
func TestExplorationIsInOrder(t *testing.T) {
	for number := 1; number <= 22; number++ {
		traced := tpchPage(t, number).Trace
		born := map[int]int{}
		for _, g := range traced.Groups {
			born[g.ID] = slices.MinFunc(g.Logical, func(a, b trace.Expr) int { return a.Step - b.Step }).Step
		}
		for _, g := range traced.Groups {
			for _, e := range g.Logical {
				require.False(t, e.Rule == "CommuteJoin" && e.Step == 0, "Q%d: %v has no step", number, e)
				for _, input := range e.Inputs {
					require.LessOrEqual(t, born[input], e.Step, "Q%d: %v", number, e)
				}
			}
		}
		for i, step := range traced.Explorations {
			if step.Matched != nil {
				require.LessOrEqual(t, step.Matched.Step, i, "Q%d", number)
			}
		}
	}
}

func TestRefusingGuardShowsItsHelpersComment(t *testing.T) {
	b := browse(t, tpchPage(t, 5))
	// The first guard calls its helper, and the second reads a variable that its helper gave.
	for rule, helper := range map[string]string{"ImplementNestedLoopJoin": "hinted", "PushConditionIntoLeft": "movable"} {
		b.open("#rules/" + rule)
		assert.Regexp(t, `(?m)^`+helper+` \w+s `, b.text("section .doc"))
	}
}
