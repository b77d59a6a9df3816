package trace_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer/trace"
)

// setTimes replaces a run's times, which vary, by milliseconds for some headings and none for the rest.
func setTimes(page trace.Page, times map[string]time.Duration) {
	for node, measure := range page.Measures {
		measure.Time = times[heading(page, node)] * time.Millisecond
		page.Measures[node] = measure
	}
}

func heading(page trace.Page, node *operators.PlanNode) string {
	return explain.Lines(page.Plan.Query, node.Op)[0]
}

func TestTimesColourAndSort(t *testing.T) {
	page := tpchPage(t, 5)
	setTimes(page, map[string]time.Duration{"Scan region": 30, "Scan orders": 10})
	b := browse(t, page)
	assert.Equal(t, "Scan region75%", b.texts(".box[aria-current] .heading")[0])
	assert.Contains(t, b.text(".box[aria-current]"), "30.0 ms")
	assert.Contains(t, b.text("#summary"), "40.0 ms")
	reds := b.eval(`["Scan region", "Scan orders", "Scan nation"].map(text =>
		getComputedStyle(one(".box", text)).backgroundColor.match(/[\d.]+/)[0])`)
	assert.IsIncreasing(t, stringsOf(reds), "a greater share is a deeper blue")

	const names = ".operators td a"
	assert.Equal(t, []string{"Scan region", "Scan orders"}, b.texts(names)[:2])
	b.click(".operators th button", "estimate")
	assert.Equal(t, "Scan lineitem", b.texts(names)[0])
	b.click(".operators th button", "estimate")
	assert.Equal(t, "Scan region", b.texts(names)[0])
	b.click(names, "Scan nation")
	assert.Contains(t, b.text(".box[aria-current]"), "Scan nation")
}

func TestOpensOnTheCostliestOperatorAndTheKey(t *testing.T) {
	page := tpchPage(t, 8)
	setTimes(page, map[string]time.Duration{"Scan part": 1})
	unrun := trace.Page{Trace: page.Trace, Plan: page.Plan, SQL: strings.Repeat("\n", 200)}
	for want, page := range map[string]trace.Page{"share of time": page, "share of cost": unrun} {
		b := browse(t, page)
		b.resize(960, 500)
		b.open("")
		assert.Contains(t, b.text(".key"), want)
		assert.True(t, b.eval(`inside(rect(one(".key")), rect(document.body))`).Bool())
		assert.True(t, b.eval(`inside(rect(one(".box[aria-current]")), rect(one(".diagram")))`).Bool())
		assert.Positive(t, b.eval(`one(".diagram").scrollTop`).Num)
		assert.True(t, b.eval(`const share = box => Number(box.style.getPropertyValue("--share"));
			all(".box").every(box => share(box) <= share(one(".box[aria-current]")))`).Bool())
	}
}

func TestBuildSideAndRuntimeFiltersAreDrawn(t *testing.T) {
	db, err := tpchDB()
	require.NoError(t, err)
	b := browse(t, pageOf(t, db, "SELECT count(*) FROM orders JOIN customer ON c_custkey = o_custkey WHERE c_acctbal > 9900", 0))
	const headingOf = `const headingOf = id => all(".box .heading > :first-child")[id].textContent;`
	assert.Equal(t, []string{"Scan customer"}, stringsOf(b.eval(headingOf+`all("svg .build").map(label => headingOf(label.dataset.node))`)))
	assert.Equal(t, []string{"HashJoin inner", "Scan orders"},
		stringsOf(b.eval(headingOf+`all("svg .filter").flatMap(edge => [edge.dataset.from, edge.dataset.to].map(headingOf))`)))
	assert.Equal(t, []string{"makes rf0", "cut by rf0"}, b.texts(".box .filtering"))
	b.click(".box", "Scan orders")
	assert.Contains(t, b.text("#details"), "Runtime filter rf0, from HashJoin inner")
}

func TestDroppedRowsAreNoMiss(t *testing.T) {
	for _, number := range []int{5, 9, 18} {
		t.Run(fmt.Sprint("Q", number), func(t *testing.T) {
			b := browse(t, tpchPage(t, number))
			assert.True(t, b.eval(`planOperators.some(node => node.cut_by && node.rows > 10 * node.actual)`).Bool(), "the query no longer tests this")
			assert.NotRegexp(t, "high.*cut by", strings.Join(b.texts(".box"), "\n"))
		})
	}
	t.Run("limit", func(t *testing.T) {
		db, err := tpchDB()
		require.NoError(t, err)
		b := browse(t, pageOf(t, db, "SELECT l_tax FROM lineitem LIMIT 3", 0))
		assert.Empty(t, b.texts(".miss"))
		assert.Contains(t, b.eval(`one(".box", "Scan").innerText`).Str, "cut by limit")
	})
}

func TestTrueMissesAreRanked(t *testing.T) {
	page := tpchPage(t, 5)
	for node, actual := range page.Actual {
		node.Rows = float64(actual)
		switch heading(page, node) {
		case "Scan region":
			node.Rows *= 200
		case "Scan lineitem":
			node.Rows /= 20
		case "Scan customer":
			node.Rows *= 5000
		}
	}
	b := browse(t, page)
	assert.Equal(t, []string{"200× high"}, b.texts(".box .miss.bad"))
	assert.Equal(t, []string{"≥20× low"}, b.texts(".box .miss.warn"), "too many rows are a miss even where some were dropped")
	b.click(".operators th button", "miss")
	assert.Equal(t, []string{"Scan region", "Scan lineitem"}, b.texts(".operators td a")[:2])
}

func TestAlternativesAreTheOperatorsOwn(t *testing.T) {
	b := browse(t, tpchPage(t, 2))
	groups := map[string]bool{}
	for _, box := range stringsOf(b.eval(`all(".box").filter(box => box.textContent.includes("Scan region")).map(box => box.hash)`)) {
		b.open(box)
		parent := b.eval(`"G" + planOperators[views.plan.state().item].parent.group`).Str
		b.click("#details a[href^='#memo']", "G")
		groups[b.text("section h2")] = true
		assert.Contains(t, b.text("#readers"), "Read by "+parent+" chosen")
	}
	assert.Len(t, groups, 2)
}

func TestEveryOperatorFindsItsGroup(t *testing.T) {
	for number := 1; number <= 22; number++ {
		var html strings.Builder
		page := tpchPage(t, number)
		require.NoError(t, page.WriteHTML(&html))
		_, plan, _ := strings.Cut(html.String(), `"plan":{`)
		assert.Equal(t, strings.Count(plan, `"brief":`), strings.Count(plan, `"group":`), "Q%d", number)
	}
}
