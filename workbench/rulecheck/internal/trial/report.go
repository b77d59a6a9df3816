package trial

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// Kind is a way in which a rule fails.
type Kind string

// The kinds of failure.
const (
	Wrong      Kind = "changes the result"
	Loops      Kind = "loops"
	Crashes    Kind = "fails while planning"
	NeverFired Kind = "never fired"
	BadExample Kind = "has a bad example"
)

// Failure is a rule's failure.
type Failure struct {
	Rule string
	Kind Kind
	// Script is SQL that shows the failure, with comments that explain it.
	Script string
}

type script struct{ strings.Builder }

func (s *script) comment(indent, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintf(s, "-- %s%s\n", indent, strings.TrimSuffix(line, "\n"))
	}
}

func (c *checker) describe(f *fault) *Failure {
	failure := &Failure{Rule: c.rules[f.rule].Name, Kind: Wrong}
	if f.difference == nil {
		// No row is needed to plan a query.
		c.compare(f.planned)
		f.db.Clear()
	}
	var s script
	s.WriteString(f.db.Script(f.uses))
	if off := c.names(f.trial.off); len(off) > 0 {
		fmt.Fprintf(&s, "SET disabled_rules = '%s';\n", strings.Join(off, ","))
	}
	s.query(f.planned)
	switch {
	case f.loop != nil:
		inLoop := make([]bool, len(c.rules))
		for _, rule := range f.loop {
			inLoop[rule] = true
		}
		failure.Kind = Loops
		s.comment("", "Normalization does not reach a fixed point. The rules that take part: "+strings.Join(c.names(inLoop), ", "))
	case f.crash != nil:
		failure.Kind = Crashes
		s.comment("", f.crash.Error())
	default:
		s.outcomes("As written, the query", f.want)
		s.outcomes("With "+failure.Rule+", it", f.got)
		s.firstDifference(f.difference)
		c.describePlans(&s, f)
	}
	failure.Script = s.String()
	return failure
}

func (s *script) query(p *planned) {
	text := p.query
	if p.reshaped != nil {
		s.comment("", "The rules were given this plan, which no query was found to lead to:")
		s.comment("  ", explain.Logical(p.q, p.q.Root))
		text = asSQL(p.q)
	}
	if text != "" {
		fmt.Fprintf(s, "%s;\n", strings.TrimSpace(text))
	}
}

// asSQL returns a query on one line. It is empty for one that cannot be printed.
func asSQL(q *operators.Query) string {
	text, _ := sql.PostgreSQL.Format(q, q.Root)
	return strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ";")
}

func (c *checker) names(picked []bool) (names []string) {
	for i, rule := range c.rules {
		if picked[i] {
			names = append(names, rule.Name)
		}
	}
	return names
}

func (s *script) outcomes(subject string, outcomes []outcome) {
	for _, o := range outcomes {
		subject := subject
		if len(outcomes) > 1 && o.ways == 0 {
			subject += " (under one order of the ties)"
		} else if len(outcomes) > 1 {
			subject += fmt.Sprintf(" (%s of the time, if random() is 0.1 or 0.6)", big.NewRat(int64(o.ways), 1<<mostDraws))
		}
		if o.err != nil {
			s.comment("", subject+" fails: "+o.err.Error())
			continue
		}
		s.WriteString(tiny.ResultComment(subject, o.Rows))
	}
}

// firstDifference helps with results that are too long to be listed.
func (s *script) firstDifference(d *difference) {
	want, got := d.want[0], d.got[0]
	if want.failed() || got.failed() || max(len(want.Rows), len(got.Rows)) <= tiny.MostListed {
		return
	}
	if err := want.Check(got.Rows); err != nil {
		s.comment("", "The difference: "+err.Error())
	}
}

func (c *checker) describePlans(s *script, f *fault) {
	if f.plan == nil {
		s.comment("", "The plan that the engine ran, which need not be the cheapest:")
		s.comment("  ", explain.Describe(f.physical, nil).Shape())
		if size := f.batchSize(); size > 0 {
			s.comment("", fmt.Sprintf("It goes wrong where a batch ends. The engine ran with engine.Options.VectorSize = %d.", size))
		}
		return
	}
	if f.before != nil {
		s.comment("", "The plan before the rule:")
		s.comment("  ", explain.Logical(f.q, f.before))
	}
	s.comment("", "The plan after it:")
	s.comment("  ", explain.Logical(f.q, f.plan))
	// Cost may pass over what an exploration rule adds, so the query alone need not show the fault.
	text, err := sql.PostgreSQL.Format(f.q, f.plan)
	if err != nil {
		return
	}
	if bound, err := sql.BindQuery(text, f.db); err == nil && len(f.got) == 1 && f.got[0].same(c.oracle.evaluate(bound.Plan, bound.Plan.Root)) {
		s.comment("", "That plan as SQL:")
		fmt.Fprintf(s, "%s;\n", strings.TrimRight(text, ";\n"))
	}
}
