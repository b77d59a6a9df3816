package trace_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/workbench/fixture"
)

// seen is what testdata/driver.html reports.
type seen struct {
	Errors, Boxes                    []string
	SQL, Warnings, Before, After     string
	Chosen, Group, LastGroup         string
	Rule, Made                       string
	Overlaps, Injected, MostElements int
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("chromium is required in CI")
	}
	t.Skip("chromium is not installed")
	return ""
}

func browse(t *testing.T, chromium string, page trace.Page) (report seen) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	var text bytes.Buffer
	require.NoError(t, page.WriteHTML(&text))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "trace.html"), text.Bytes(), 0o644))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	// The sandbox does not work for root, which CI may be. No name resolves, so nothing leaves the machine.
	dom, err := exec.CommandContext(ctx, chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
		"--user-data-dir="+filepath.Join(dir, "profile"), "--virtual-time-budget=20000", "--dump-dom", "file://"+filepath.Join(dir, "driver.html")).Output()
	require.NoError(t, err)
	found := regexp.MustCompile(`(?s)<pre id="report">(.+?)</pre>`).FindSubmatch(dom)
	require.NotNil(t, found, "%s", dom)
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &report))
	return report
}

func TestPageInABrowser(t *testing.T) {
	chromium := findChromium(t)
	const markup, tables = `</script><img src=x onerror="injected=1"><!-- {{script}} &amp;`, 9
	query := fmt.Sprintf(`SELECT "<img>".s FROM a AS "<img>" JOIN c ON c.k = "<img>".k AND c.x < 1 + 2 AND "<img>".s <> '%s'`, markup)
	for i := range tables - 2 {
		query += fmt.Sprintf(" JOIN d AS d%d ON d%[1]d.k = c.k", i)
	}
	c, err := fixture.Load(t.Context(), query)
	require.NoError(t, err)
	planned, err := c.Plan(t.Context(), optimizer.Settings{Trace: true, SearchBudget: 200_000})
	require.NoError(t, err)
	require.GreaterOrEqual(t, planned.Expressions, 10_000)
	ran, err := engine.Run(t.Context(), planned.Plan, engine.Options{Analyze: true})
	require.NoError(t, err)

	got := browse(t, chromium, trace.Page{Trace: planned.Trace, Plan: planned.Plan, Actual: ran.ActualRows, SQL: query, Warnings: []string{markup}})
	require.Empty(t, got.Errors)
	assert.Equal(t, query, got.SQL)
	assert.Equal(t, markup, got.Warnings)
	assert.Contains(t, strings.Join(got.Boxes, "\n"), markup)
	assert.Zero(t, got.Injected)

	assert.GreaterOrEqual(t, len(got.Boxes), 2*tables)
	assert.Zero(t, got.Overlaps)
	assert.Contains(t, got.Boxes[0], fmt.Sprintf("est. · %d actual", ran.Len()))
	assert.Contains(t, got.Chosen, "ImplementHashJoin")
	assert.Contains(t, got.Group, "AssociateInnerJoins")
	assert.Equal(t, fmt.Sprint("G", planned.Trace.Groups[len(planned.Trace.Groups)-1].ID), got.LastGroup)
	assert.Equal(t, []string{"1 + 2", "3"}, []string{got.Before, got.After})
	assert.Regexp(t, `fired [\d,]+ · [\d.]+ ms`, got.Rule)
	assert.Contains(t, got.Made, "CommuteJoin")
	assert.Less(t, got.MostElements, 5000, "the page stays quick by showing only what is in sight")
}
