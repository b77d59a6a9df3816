// Package trace holds the record of one search, and shows it as text or as a web page.
// Setting optimizer.Settings.Trace asks for one.
package trace

// Trace is what a search did. It holds only text and numbers, and encodes as JSON.
type Trace struct {
	// Version numbers the JSON form. It is 1.
	Version int `json:"version"`
	// Steps are the rewrites, in the order in which they began. OmittedSteps counts those past the limit.
	Steps        []Step `json:"steps"`
	OmittedSteps int    `json:"omitted_steps,omitempty"`
	// Nodes are the operators of the plans in Steps, which share them.
	Nodes []Node `json:"nodes"`
	// Groups are those that some plan may use, the root first.
	Groups []Group `json:"groups"`
	// Explorations are the steps by which the memo grew, in order.
	Explorations []Exploration `json:"explorations,omitempty"`
	// Rules holds every rule and pass, in the order in which they are tried.
	Rules []Rule `json:"rules"`
	// Budget is the work that exploration was allowed, and Exhausted is set if the rules ran out first.
	Budget    int  `json:"budget"`
	Exhausted bool `json:"exhausted"`
}

// Step is one rewrite by a normalization rule or a pass.
type Step struct {
	Rule string `json:"rule"`
	// Within names the rule whose result was being normalized, if any.
	Within string `json:"within,omitempty"`
	// Exploring is set when that goes back to an exploration rule, and not to the query.
	Exploring bool `json:"exploring,omitempty"`
	// Before and After index Nodes. After includes the steps within this one.
	Before int `json:"before"`
	After  int `json:"after"`
}

// Node is an operator, or a whole scalar.
type Node struct {
	// Text is a heading, and a line for each other field.
	Text   []string `json:"text"`
	Inputs []int    `json:"inputs,omitempty"`
	Scalar bool     `json:"scalar,omitempty"`
}

// Exploration is one call of an exploration rule that added to the memo, or all that a phase suggested.
type Exploration struct {
	Rule string `json:"rule"`
	// Matched is the expression that the rule was applied to, and Group holds it. A phase has neither.
	Matched *Expr `json:"matched,omitempty"`
	Group   int   `json:"group,omitempty"`
	// Chosen is set when the chosen plan owes something to this step.
	Chosen bool `json:"chosen,omitempty"`
}

// Group is a set of expressions that give the same rows.
type Group struct {
	ID   int     `json:"id"`
	Rows float64 `json:"rows"`
	// Tables names those that it reads, each by its alias.
	Tables  []string `json:"tables"`
	Logical []Expr   `json:"logical"`
	Goals   []Goal   `json:"goals"`
}

// Expr is an operator whose inputs are groups.
type Expr struct {
	Text []string `json:"text"`
	// Inputs holds IDs of groups.
	Inputs []int `json:"inputs,omitempty"`
	// Rule made it. It is empty for a part of the query as written.
	Rule string `json:"rule,omitempty"`
	// Step numbers, from 1, the Exploration that added a logical expression. It is 0 for those there at the start.
	Step int `json:"step,omitempty"`
}

// Goal is a group under some required properties, with the ways to meet them, the cheapest first.
type Goal struct {
	Required string   `json:"required,omitempty"`
	Options  []Option `json:"options"`
}

// Option is a physical expression, with its costs.
type Option struct {
	Expr
	// Own is the operator's cost, and Cost adds the cheapest plan for each input. PlanCost is that of
	// the cheapest plan for the whole query that has this option.
	Own      float64 `json:"own"`
	Cost     float64 `json:"cost"`
	PlanCost float64 `json:"plan_cost"`
	// Unusable is set, and Cost and PlanCost are not, when no plan can have it.
	Unusable bool `json:"unusable,omitempty"`
	// Chosen is set when the chosen plan has it.
	Chosen bool `json:"chosen,omitempty"`
}

// Rule is what became of one rule or pass.
type Rule struct {
	Name string `json:"name"`
	// Kind is normalize, phase, explore, implement, enforce or pass.
	Kind   string   `json:"kind"`
	Tags   []string `json:"tags,omitempty"`
	Source string   `json:"source,omitempty"`
	// Tried counts the expressions with an operator that the pattern starts with, and Fired the results.
	Tried int `json:"tried"`
	Fired int `json:"fired"`
	// Milliseconds leaves out the rules that ran on what this one built.
	Milliseconds float64 `json:"ms"`
	Guards       []Guard `json:"guards,omitempty"`
	Outcome      Outcome `json:"outcome"`
	// Reason gives the Outcome in a sentence or two.
	Reason string `json:"reason"`
	// Loss is how much more than the chosen plan the cheapest one that owes something to the rule costs.
	Loss float64 `json:"loss,omitempty"`
}

// Guard is one of a rule's when clauses.
type Guard struct {
	Text    string `json:"text"`
	Passed  int    `json:"passed"`
	Refused int    `json:"refused"`
	// Doc holds the comments of the helpers that it depends on.
	Doc string `json:"doc,omitempty"`
	// Examples are the first few expressions that it refused.
	Examples []string `json:"examples,omitempty"`
}

// Outcome says why the chosen plan does or does not owe anything to a rule.
type Outcome string

// The outcomes.
const (
	Disabled Outcome = "disabled"
	// NoMatch means that the pattern never matched, and Refused that a guard stopped every match.
	NoMatch Outcome = "no match"
	Refused Outcome = "refused"
	// OutOfBudget means that exploration ended before it was known whether the rule would fire.
	OutOfBudget Outcome = "out of budget"
	// Rewrote is the outcome of a normalization rule or a pass that fired.
	Rewrote Outcome = "rewrote"
	// Redundant means that the memo already had all that the rule made.
	Redundant Outcome = "redundant"
	Lost      Outcome = "lost"
	Won       Outcome = "won"
)
