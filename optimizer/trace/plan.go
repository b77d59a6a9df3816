package trace

import (
	"math"
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer/internal/abridge"
)

// planNode is an operator of the chosen plan, as the page reads it.
type planNode struct {
	Text []string `json:"text"`
	// Brief is what its box shows of Text.
	Brief  []string `json:"brief"`
	Rows   float64  `json:"rows"`
	Cost   float64  `json:"cost"`
	Actual *int64   `json:"actual,omitempty"`
	*explain.Measured
	// Build is the input that a join holds in memory.
	Build *physical.Side `json:"build,omitempty"`
	// Publishes and Applies name runtime filters.
	Publishes []string `json:"publishes,omitempty"`
	Applies   []string `json:"applies,omitempty"`
	// Group is absent for a node that a pass made.
	Group  *int        `json:"group,omitempty"`
	Inputs []*planNode `json:"inputs"`
}

func (p Page) planTree() *planNode {
	described := explain.Describe(p.Plan, p.Actual)
	if p.Measures != nil {
		described.AddMeasures(p.Measures)
	}
	root := p.node(p.Plan.Root, described)
	if len(p.Trace.Groups) > 0 {
		chosenIn(p.Trace).assignGroups(root, p.Trace.Groups[0].ID)
	}
	return root
}

func (p Page) node(from *operators.PlanNode, described *explain.Node) *planNode {
	node := &planNode{
		Text: explain.Lines(p.Plan.Query, from.Op), Inputs: []*planNode{}, Build: buildSide(from.Op, described),
		Rows: described.Rows, Cost: described.Cost, Actual: described.ActualRows, Measured: described.Measured,
	}
	node.Brief = brief(node.Text, described.JoinType != "")
	switch from.Op.(type) {
	case physical.FilterSource:
		node.Publishes = filterNames(described)
	case physical.FilterTarget:
		node.Applies = filterNames(described)
	}
	for i, input := range from.Inputs {
		node.Inputs = append(node.Inputs, p.node(input, described.Children[i]))
	}
	return node
}

// buildSide goes by the field's name, as filterNames does, so that both serve a pack's operators too.
func buildSide(op operators.Operator, described *explain.Node) *physical.Side {
	switch build := described.Details["build"]; {
	case build == physical.Left.String():
		return new(physical.Left)
	case build == physical.Right.String(), op.Def() == physical.NestedLoopJoinDef:
		return new(physical.Right)
	}
	return nil
}

func filterNames(described *explain.Node) (names []string) {
	for _, filter := range abridge.Split(described.Details["filters"], ",") {
		if name, _, _ := strings.Cut(filter, "("); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// brief returns the heading, and a short line for each condition, join key and other field that the diagram does not draw.
func brief(text []string, isJoin bool) []string {
	const longestWord = 22
	lines := []string{abridge.Text(text[0], longestWord)}
	for _, line := range text[1:] {
		name, _, _ := strings.Cut(line, ":")
		if name == "cols" || name == "build" || name == "filters" {
			continue
		}
		separator := "AND"
		if isJoin && name == "keys" {
			separator = ","
		}
		for _, part := range abridge.Split(line, separator) {
			lines = append(lines, abridge.Text(part, longestWord))
		}
	}
	return lines
}

// chosenOptions holds the options of the chosen plan, by group.
type chosenOptions map[int][]Option

func chosenIn(t *Trace) chosenOptions {
	chosen := chosenOptions{}
	for _, g := range t.Groups {
		for _, goal := range g.Goals {
			for _, option := range goal.Options {
				if option.Chosen {
					chosen[g.ID] = append(chosen[g.ID], option)
				}
			}
		}
	}
	return chosen
}

// assignGroups walks the plan and the chosen options together, since two operators may look the same.
// Group is where the node should be.
func (c chosenOptions) assignGroups(node *planNode, group int) {
	found, option := c.find(node, group)
	node.Group = found
	for i, input := range node.Inputs {
		if len(option.Inputs) == len(node.Inputs) {
			c.assignGroups(input, option.Inputs[i])
		} else {
			c.assignGroups(input, group)
		}
	}
}

// find returns the nearest option like a node, at or below a group: the plan lacks the operators
// whose columns nobody reads, and those that a pass removed. If two are equally near, it returns neither.
func (c chosenOptions) find(node *planNode, group int) (*int, Option) {
	seen := []int{group}
	for level := seen; len(level) > 0; {
		var found *int
		var match Option
		next := len(seen)
		for _, id := range level {
			for _, option := range c[id] {
				if option.resembles(node) {
					if found != nil && *found != id {
						return nil, Option{}
					}
					found, match = &id, option
				}
				for _, input := range option.Inputs {
					if !slices.Contains(seen, input) {
						seen = append(seen, input)
					}
				}
			}
		}
		if found != nil {
			return found, match
		}
		level = seen[next:]
	}
	return nil, Option{}
}

func (o Option) resembles(node *planNode) bool {
	const rounding = 1e-6
	name, _, _ := strings.Cut(o.Text[0], " ")
	nodeName, _, _ := strings.Cut(node.Text[0], " ")
	return name == nodeName && math.Abs(o.Cost-node.Cost) <= rounding*node.Cost
}
