package trace

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"math"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/plan.js
	planScript string
	//go:embed page/page.js
	pageScript string
)

// Page is a trace with what else its web page shows.
type Page struct {
	Trace *Trace
	Plan  *operators.Plan
	// Actual holds the rows that each node gave, or is nil if the plan has not run.
	Actual map[*operators.PlanNode]int64
	// SQL is the query's text, and Warnings are shown above all else.
	SQL      string
	Warnings []string
}

type planNode struct {
	Text   []string `json:"text"`
	Rows   float64  `json:"rows"`
	Cost   float64  `json:"cost"`
	Actual *int64   `json:"actual,omitempty"`
	// Group is absent for a node that a pass made.
	Group  *int        `json:"group,omitempty"`
	Inputs []*planNode `json:"inputs"`
}

// WriteHTML writes one page that needs no other file, and that loads nothing.
func (p Page) WriteHTML(w io.Writer) error {
	// The encoder escapes <, > and &, so no text can end the element that holds the data.
	data, err := json.Marshal(struct {
		Trace    *Trace    `json:"trace"`
		Plan     *planNode `json:"plan"`
		SQL      string    `json:"sql"`
		Warnings []string  `json:"warnings"`
	}{p.Trace, p.node(p.Plan.Root, p.chosenGroups()), p.SQL, p.Warnings})
	if err != nil {
		return err
	}
	// A browser hashes the script with its line ends normalized.
	script := strings.ReplaceAll(planScript+pageScript, "\r\n", "\n")
	hash := sha256.Sum256([]byte(script))
	page := strings.NewReplacer(
		"{{hash}}", base64.StdEncoding.EncodeToString(hash[:]), "{{style}}", pageStyle, "{{script}}", script, "{{data}}", string(data))
	_, err = page.WriteString(w, pageHTML)
	return err
}

// choice is what a plan's node still shares with its Option once the passes have run.
type choice struct {
	heading string
	cost    float32
}

func (p Page) chosenGroups() map[choice]*int {
	groups := map[choice]*int{}
	for _, g := range p.Trace.Groups {
		for _, goal := range g.Goals {
			for _, option := range goal.Options {
				if option.Chosen {
					groups[choice{option.Text[0], float32(option.Cost)}] = &g.ID
				}
			}
		}
	}
	return groups
}

func (p Page) node(from *operators.PlanNode, groups map[choice]*int) *planNode {
	node := &planNode{
		Text: explain.Lines(p.Plan.Query, from.Op), Inputs: []*planNode{},
		Rows: min(from.Rows, math.MaxFloat64), Cost: min(float64(from.Cost), math.MaxFloat64),
	}
	node.Group = groups[choice{node.Text[0], float32(node.Cost)}]
	if p.Actual != nil {
		node.Actual = new(p.Actual[from])
	}
	for _, input := range from.Inputs {
		node.Inputs = append(node.Inputs, p.node(input, groups))
	}
	return node
}
