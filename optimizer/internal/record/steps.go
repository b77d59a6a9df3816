package record

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer/internal/abridge"
	"github.com/riffle/riffle/optimizer/trace"
)

// steps holds the rewrites. Their plans are noted as they happen, since a later merge may change a
// group's normal form, and are put into words at the end, so that the rules' times leave that out.
type steps struct {
	taken   []step
	omitted int
	nodes   []node
	known   map[subject]int
}

type step struct {
	trace.Step
	order int
	// root is the operator that was rewritten.
	root *operators.Def
}

type node struct {
	op     operators.Operator
	scalar *operators.Scalar
	inputs []int
}

const mostSteps = 20_000

func (r *Recorder) rewrote(done call, result subject) {
	if len(r.taken) >= mostSteps {
		r.omitted++
		return
	}
	s := step{order: done.order}
	s.Rule = done.Name
	s.Before = r.nodeOf(done.subject)
	s.After = r.nodeOf(result)
	if len(r.calls) > 0 {
		s.Within = r.calls[len(r.calls)-1].Name
		s.Exploring = r.calls[0].Kind != "normalize" && r.calls[0].Kind != "phase"
	}
	if done.expr != nil {
		s.root = done.expr.Op.Def()
	} else {
		s.root = done.scalar.Op.Def()
	}
	r.taken = append(r.taken, s)
}

func (s *steps) nodeOf(of subject) int {
	if at, ok := s.known[of]; ok {
		return at
	}
	n := node{scalar: of.scalar}
	if of.expr != nil {
		n.op = of.expr.Op
		for _, input := range of.expr.Inputs {
			n.inputs = append(n.inputs, s.nodeOf(subject{expr: input.Normal()}))
		}
	}
	s.known[of], s.nodes = len(s.nodes), append(s.nodes, n)
	return len(s.nodes) - 1
}

// Pass returns a pass that reports its calls.
func (r *Recorder) Pass(name string, run func(*operators.Plan) int) func(*operators.Plan) int {
	w := r.rules[slices.IndexFunc(r.rules, func(w *watched) bool { return w.Name == name })]
	return func(plan *operators.Plan) int {
		known := map[*operators.PlanNode]int{}
		before := r.planNode(plan.Root, known)
		r.enter(w, subject{})
		w.Fired = run(plan)
		if done := r.leave(); w.Fired > 0 {
			r.taken = append(r.taken, step{Step: trace.Step{Rule: name, Before: before, After: r.planNode(plan.Root, known)}, order: done.order})
		}
		return w.Fired
	}
}

// planNode notes a physical plan, sharing the nodes of known that have not changed.
func (s *steps) planNode(from *operators.PlanNode, known map[*operators.PlanNode]int) int {
	n := node{op: from.Op}
	for _, input := range from.Inputs {
		n.inputs = append(n.inputs, s.planNode(input, known))
	}
	if at, ok := known[from]; !ok || !s.nodes[at].op.Equal(n.op) || !slices.Equal(s.nodes[at].inputs, n.inputs) {
		known[from], s.nodes = len(s.nodes), append(s.nodes, n)
	}
	return known[from]
}

func (r *Recorder) describeSteps(t *trace.Trace) {
	slices.SortFunc(r.taken, func(a, b step) int { return a.order - b.order })
	t.Steps = make([]trace.Step, len(r.taken))
	t.Nodes = make([]trace.Node, len(r.nodes))
	t.OmittedSteps = r.omitted
	for i, s := range r.taken {
		t.Steps[i] = s.Step
	}
	for i, n := range r.nodes {
		if n.scalar != nil {
			t.Nodes[i] = trace.Node{Text: []string{clipped(n.scalar.Describe(r.query))}, Scalar: true}
		} else {
			t.Nodes[i] = trace.Node{Text: r.lines(n.op), Inputs: n.inputs}
		}
	}
}

func (r *Recorder) lines(op operators.Operator) []string {
	lines := explain.Lines(r.query, op)
	for i := range lines {
		lines[i] = clipped(lines[i])
	}
	return lines
}

// clipped keeps a long list of values from being repeated in each of thousands of expressions.
func clipped(text string) string {
	const longest, longestWord = 500, 64
	if len(text) <= longest {
		return text
	}
	text = abridge.Text(text, longestWord)
	count := 0
	for at := range text {
		count++
		if count > longest {
			return text[:at] + "…"
		}
	}
	return text
}
