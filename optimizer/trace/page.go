package trace

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
)

//go:embed page
var pageFiles embed.FS

// The page's scripts are joined into one, in this order, and so are its styles.
var (
	scripts = []string{
		"dom.js", "data.js", "search.js", "list.js", "browser.js",
		"operators.js", "layout.js", "diagram.js", "operator-table.js", "plan.js",
		"rewrites.js", "exploration.js", "memo.js", "rules.js", "address.js", "main.js",
	}
	styles = []string{"page.css", "plan.css"}
)

// Page is a trace with what else its web page shows.
type Page struct {
	Trace *Trace
	Plan  *operators.Plan
	// Actual holds the rows that each node gave, or is nil if the plan has not run.
	Actual map[*operators.PlanNode]int64
	// Measures is from the same run. Without it there are no times, and no estimate is called too
	// high, since a runtime filter or a limit may have dropped the rows.
	Measures map[*operators.PlanNode]physical.Measure
	// Reoptimizations are that run's changes of plan.
	Reoptimizations []physical.Reoptimization
	// SQL is the query's text, and Warnings are shown above all else.
	SQL      string
	Warnings []string
}

// WriteHTML writes one page that needs no other file, and that loads nothing.
func (p Page) WriteHTML(w io.Writer) error {
	var steps []string
	for _, step := range explain.DescribeReoptimizations(p.Reoptimizations, p.Actual, p.Measures) {
		steps = append(steps, step.Text())
	}
	// The encoder escapes <, > and &, so no text can end the element that holds the data.
	data, err := json.Marshal(struct {
		Trace           *Trace    `json:"trace"`
		Plan            *planNode `json:"plan"`
		SQL             string    `json:"sql"`
		Warnings        []string  `json:"warnings"`
		Reoptimizations []string  `json:"reoptimizations,omitempty"`
	}{p.Trace, p.planTree(), p.SQL, p.Warnings, steps})
	if err != nil {
		return err
	}
	// A browser hashes the script with its line ends normalized.
	script := strings.ReplaceAll(joinFiles(scripts...), "\r\n", "\n")
	hash := sha256.Sum256([]byte(script))
	page := strings.NewReplacer(
		"{{hash}}", base64.StdEncoding.EncodeToString(hash[:]), "{{style}}", joinFiles(styles...), "{{script}}", script, "{{data}}", string(data))
	_, err = page.WriteString(w, joinFiles("page.html"))
	return err
}

func joinFiles(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		text, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			panic(err) // They are embedded, so only a wrong name fails.
		}
		joined.Write(text)
	}
	return joined.String()
}
