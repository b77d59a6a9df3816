package trace_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// assertRestored checks that a reload, Back and a link each bring back what an expression sees.
func assertRestored(t *testing.T, b *browser, expression string) {
	b.settle()
	want := b.eval(expression).Raw
	address := b.eval(`location.hash`).Str
	b.reload()
	assert.Equal(t, want, b.eval(expression).Raw, "after a reload")
	b.click("nav a", "Rules")
	b.back()
	assert.Equal(t, want, b.eval(expression).Raw, "after Back")
	b.open(address)
	assert.Equal(t, want, b.eval(expression).Raw, "from a link")
}

func TestAddressKeepsThePlan(t *testing.T) {
	b := browse(t, tpchPage(t, 8))
	b.click(".box", "Scan region")
	b.search("scan")
	b.click(".operators th button", "actual")
	b.click(".zoom button", "+")
	b.click(".zoom button", "+")
	b.eval(`one(".diagram").scrollTo(33, 210); one(".operators").scrollTop = 15`)
	const seen = `[one("#details h2").textContent, one("input").value, one("[aria-sort]").textContent,
		one(".canvas").style.zoom, one(".diagram").scrollLeft, one(".diagram").scrollTop, one(".operators").scrollTop]`
	want := []string{"Scan region", "scan", "actual", "1.172", "33", "210", "15"}
	assertRestored(t, b, seen)
	assert.Equal(t, want, stringsOf(b.eval(seen)))

	b.click(".operators a", "Scan part")
	b.back()
	assert.Equal(t, "Scan region", b.text("#details h2"))
}

func TestAddressKeepsAList(t *testing.T) {
	b := browse(t, largePage(t))
	b.click("nav a", "Memo")
	b.search("d1")
	b.click(".row", "InnerJoin")
	b.click("section .expander", "Show more")
	b.eval(`one(".list").scrollTop = 900; one("section").scrollTop = 8000`)
	const seen = `[one("input").value, one(".list").scrollTop, one("section").scrollTop, one("h2").textContent, all("tr").length]`
	assertRestored(t, b, seen)
	want := stringsOf(b.eval(seen))
	assert.Equal(t, []string{"d1", "900", "8000"}, want[:3])

	b.click("nav a", "Plan")
	b.click("nav a", "Memo")
	assert.Equal(t, want, stringsOf(b.eval(seen)))
}

func TestBadAddressesOpen(t *testing.T) {
	b := browse(t, tpchPage(t, 3))
	for address, want := range map[string]string{
		"#%": "Plan", "#memo/%": "Memo", "#rules/%E0%A4%A?q=100%": "Rules", "#plan/999?zoom=x&y=&sort=%": "Plan",
		"#rewrites/0?open=99.x": "Rewrites", "#exploration/-1": "Exploration", "#constructor": "Plan",
	} {
		b.open(address)
		assert.Equal(t, want, b.text("nav [aria-current]"), address)
		assert.NotEmpty(t, b.text("main"), address)
	}
}

func TestKeyboardReachesEverything(t *testing.T) {
	page := largePage(t)
	b := browse(t, page)
	for _, tab := range tabs[1:] {
		b.click("nav a", tab)
		first := b.text("section h2")
		b.click("input", "")
		b.press("Tab")
		for range 30 {
			b.press("ArrowDown")
		}
		assert.NotEqual(t, first, b.text("section h2"), tab)
		assert.True(t, b.eval(`inside(rect(one(".row[aria-selected=true]")), rect(one(".list")))`).Bool(), tab)
		b.press("Tab")
		b.press("Tab")
		assert.True(t, b.eval(`document.activeElement.matches("section a, section button")`).Bool(), tab)
	}
	b.click("nav a", "Memo")
	b.click(".row[aria-selected=true]", "")
	b.press("End")
	assert.Regexp(t, fmt.Sprintf(`^G%d\b`, page.Trace.Groups[len(page.Trace.Groups)-1].ID), b.text("section h2"))
}

func TestMemoIsReadableInANarrowWindow(t *testing.T) {
	b := browse(t, tpchPage(t, 5))
	b.resize(960, 700)
	b.click(".box", "HashJoin")
	b.click("#details a[href^='#memo']", "G")
	assert.Greater(t, b.eval(`rect(one("tr.chosen .op")).width`).Num, 300.0)
	assert.True(t, b.eval(`one("section").scrollWidth <= one("section").clientWidth`).Bool())
}
