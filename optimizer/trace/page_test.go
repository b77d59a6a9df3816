package trace_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/workbench/fixture"
)

func pageOf(t *testing.T, db *riffle.DB, query string, budget int) trace.Page {
	plan, err := db.Plan(t.Context(), query, func(s *optimizer.Settings) {
		s.Trace = true
		s.SearchBudget = budget
	})
	require.NoError(t, err)
	ran, err := plan.Analyze(t.Context())
	require.NoError(t, err)
	return trace.Page{Trace: plan.Search.Trace, Plan: plan.Search.Plan, Actual: ran.ActualRows, Measures: ran.Measures, SQL: query}
}

// fixturePage traces a query on the rules' example tables. Statements may precede it.
func fixturePage(t *testing.T, query string, budget int) trace.Page {
	c, err := fixture.Load(t.Context(), query)
	require.NoError(t, err)
	return pageOf(t, c.DB, c.Query, budget)
}

const scale = 0.01

var tpchDB = sync.OnceValues(func() (*riffle.DB, error) {
	db, err := riffle.Open()
	if err != nil {
		return nil, err
	}
	return db, db.Update(context.Background(), func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) })
})

func tpchPage(t *testing.T, number int) trace.Page {
	db, err := tpchDB()
	require.NoError(t, err)
	query, err := tpch.Query(number, scale, 0)
	require.NoError(t, err)
	return pageOf(t, db, query, 0)
}

// largePage has hundreds of groups, and over 10,000 expressions.
func largePage(t *testing.T) trace.Page {
	query := "SELECT a.s FROM a JOIN c ON c.k = a.k AND c.x < 1 + 2"
	for i := range 7 {
		query += fmt.Sprintf(" JOIN d AS d%d ON d%[1]d.k = c.k", i)
	}
	return fixturePage(t, query, 200_000)
}

var tabs = []string{"Plan", "Rewrites", "Exploration", "Memo", "Rules"}

func TestTourOfALargeSearch(t *testing.T) {
	page := largePage(t)
	b := browse(t, page)
	assert.Regexp(t, `\d\d,\d{3} expressions`, b.text("#summary"))
	assert.GreaterOrEqual(t, len(b.texts(".box")), 18)
	assert.Contains(t, b.text(".box"), fmt.Sprintf("est. · %d actual", page.Actual[page.Plan.Root]))
	assert.False(t, b.eval(`all(".box").map(rect).some((a, i, boxes) =>
		boxes.slice(0, i).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))`).Bool(), "boxes overlap")

	b.click(".box", "HashJoin")
	b.click("#details a[href^='#memo']", "G")
	assert.Contains(t, b.text("tr.chosen"), "ImplementHashJoin")
	assert.Contains(t, b.text("section"), "AssociateInnerJoins")

	b.click("nav a", "Rewrites")
	b.search("foldconstants")
	b.click(".row", "")
	assert.Equal(t, []string{"1 + 2", "3"}, b.texts(".sides .op"))

	b.click("nav a", "Rules")
	b.search("CommuteJoin")
	b.click(".row", "")
	assert.Regexp(t, `fired [\d,]+ · [\d.]+ ms`, b.text("section"))
	b.click("section a", "See what it made")
	assert.Contains(t, b.text("section"), "CommuteJoin")

	for _, tab := range tabs {
		b.click("nav a", tab)
		assert.Less(t, b.eval(`all("*").length`).Num, 5000.0, "%s stays quick by showing only what is in sight", tab)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</script><img src=x onerror="injected=1"><!-- {{script}} &amp; א`
	query := fmt.Sprintf(`SELECT "<img>".s FROM a AS "<img>" JOIN c ON c.k = "<img>".k AND "<img>".s <> '%s'`, markup)
	page := fixturePage(t, query, 0)
	page.Warnings = []string{markup}
	b := browse(t, page)
	assert.Equal(t, query, b.text("#sql"))
	assert.Equal(t, markup, b.text("#warnings"))
	b.click(".box", "Scan a")
	assert.Contains(t, b.text("#details"), markup)
	for _, tab := range tabs {
		b.click("nav a", tab)
		b.search("<img>")
		assert.Zero(t, b.eval(`all("img").length + (window.injected ?? 0)`).Num, tab)
	}
}

func TestVersion1TraceOpens(t *testing.T) {
	text, err := os.ReadFile("../../cli/testdata/trace-v1.json")
	require.NoError(t, err)
	page := trace.Page{Plan: fixturePage(t, "SELECT k FROM a", 0).Plan}
	require.NoError(t, json.Unmarshal(text, &page.Trace))
	b := browse(t, page)
	for tab, want := range map[string]string{"Rewrites": "No rule", "Exploration": "added nothing", "Memo": "Logical expressions", "Rules": "tried"} {
		b.click("nav a", tab)
		assert.Contains(t, b.text("section"), want)
	}
}

func TestLongTextHidesNothing(t *testing.T) {
	// The longer list is more than EXPLAIN itself prints.
	for length, want := range map[int]string{200: "(0, 3, 6, … 197 more) AND y <> 77", 900: "(0, 3, 6, … AND y <> 77"} {
		values := make([]string, length)
		for i := range values {
			values[i] = fmt.Sprint(3 * i)
		}
		query := fmt.Sprintf("SELECT 1 FROM b AS %s WHERE x IN (%s) AND y <> 77", strings.Repeat("long", 15), strings.Join(values, ", "))
		b := browse(t, fixturePage(t, query, 0))
		for _, text := range []string{"<> 77", "%"} {
			assert.True(t, b.eval(`const box = one(".box", "Scan"); inside(place(box, %s), rect(box))`, text).Bool(), text)
		}
		b.click(".box", "Scan")
		assert.True(t, b.eval(`inside(place(one("#details"), "Cost"), rect(one(".notes")))`).Bool())
		assert.Contains(t, b.text("#details"), strings.Join(values[:200], ", "))
		b.click("#details a", "G")
		assert.Contains(t, strings.ReplaceAll(b.text("tr.chosen"), strings.Repeat("long", 15)+".", ""), want)
	}
}

func TestSpacesAndDirectionAreKept(t *testing.T) {
	b := browse(t, fixturePage(t, `CREATE TABLE t AS SELECT k AS "אב", x AS "גד", s FROM b;
		SELECT * FROM t WHERE s = 'a   b' AND "אב" < "גד" + 7`, 0))
	check := func(selector string) {
		assert.Contains(t, b.eval(`one(%s, "אב").innerText`, selector).Str, "'a   b'")
		places := b.eval(`const line = all(%s + " div").findLast(div => div.textContent.includes("+ 7"));
			["אב", "<", "גד", "7"].map(text => place(line, text).left)`, selector)
		var lefts []float64
		for _, left := range places.Array() {
			lefts = append(lefts, left.Num)
		}
		assert.IsIncreasing(t, lefts, selector)
	}
	check(".box")
	b.click(".box", "Scan")
	check("#details")
	b.click("#details a", "G")
	check("tr.chosen")
}
