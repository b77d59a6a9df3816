package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
	"github.com/riffle/riffle/workbench/rulecheck/internal/reshape"
	"github.com/riffle/riffle/workbench/rulecheck/internal/vary"
)

func (c *checker) exampleFailure(kind Kind, example, reason string) *Failure {
	var s script
	fmt.Fprintf(&s, "%s;\n", strings.TrimSpace(example))
	s.comment("", reason)
	return &Failure{Rule: c.rule().Name, Kind: kind, Script: s.String()}
}

func (c *checker) load(example string) (entry, *Failure) {
	loaded := &fixture.Case{DB: c.fixture, Query: example}
	var err error
	if strings.Contains(example, ";") {
		loaded, err = fixture.Load(c.ctx, example, c.options...)
	}
	var bound *sql.Query
	if err == nil {
		bound, err = sql.BindQuery(loaded.Query, loaded.DB.Catalog())
	}
	if err != nil {
		return entry{}, c.exampleFailure(BadExample, example, err.Error())
	}
	return entry{query: strings.TrimSpace(loaded.Query), origin: c.newOrigin(loaded.DB.Catalog(), bound.Uses)}, nil
}

// newOrigin lets variations bring in any ordinary table, and the connectors that the example uses.
func (c *checker) newOrigin(tables catalog.Catalog, uses []string) *origin {
	columns, shaper := map[string][]vary.Column{}, &reshape.Shaper{Random: c.random}
	for _, name := range tables.Names() {
		table, ok := tables.Table(name)
		if !ok || catalog.AccessOf(table) != nil && !slices.Contains(uses, name) {
			continue
		}
		if _, isPartitioned := table.(catalog.Partitioned); !isPartitioned || slices.Contains(uses, name) {
			shaper.Tables = append(shaper.Tables, table)
		}
		for _, column := range table.Schema().Columns {
			columns[name] = append(columns[name], vary.Column{Name: column.Name, Class: classOf(column.Type)})
		}
	}
	return &origin{
		catalog: tables, varier: vary.New(c.random, columns, patternOf(c.rule())...), shaper: shaper,
		needed: make([]bool, len(c.rules)), budget: variationBudget, stage: stageOf(c.rule()),
	}
}

func classOf(t types.Type) vary.Class {
	switch {
	case t.IsNumeric():
		return vary.Number
	case t == types.Text:
		return vary.Text
	case t == types.Interval:
		return vary.Interval
	}
	return vary.Other
}

// tryExample tries an example as it is, and finds out which other rules the target needs there.
func (c *checker) tryExample(e entry) (fired bool, failure *Failure) {
	t := trial{query: e.query, db: c.database(e), off: make([]bool, len(c.rules))}
	stage := stageOf(c.rule())
	var p *planned
	fires := func(t trial) bool {
		for t.prices = 0; t.prices == 0 || stage == implementing && t.prices < examplePlans; t.prices++ {
			p = c.plan(t, stage, noLimit)
			if p.isNotable() {
				return true
			}
		}
		return false
	}
	t.budget = variationBudget
	if !fires(t) {
		// A normalization rule may be meant for what exploration builds.
		t.budget, stage = exampleBudget, max(stage, exploring)
		// An exploration rule shows only when no other has added its result before it.
		for tries := 0; !fires(t); tries++ {
			t.off = c.drawTrial(e).off
			if tries == examplePlans || stageOf(c.rule()) != exploring {
				return false, nil
			}
		}
		e.budget, e.stage = 2*variationBudget, stage
	}
	first := p
	e.first = first
	for i, rule := range c.rules {
		t.off = slices.Clone(t.off)
		t.off[i] = !rule.Mandatory && i != c.target
		if t.off[i] && slices.Contains(first.fired, i) && !fires(t) {
			t.off[i], e.needed[i] = false, true
		}
	}
	return true, c.try(e, first, usualDatabases)
}

// borrowExamples tries the other rules' examples, which show the target in other surroundings.
func (c *checker) borrowExamples() *Failure {
	shared := c.newOrigin(c.fixture.Catalog(), nil)
	db, off := c.database(entry{origin: shared}), make([]bool, len(c.rules))
	for i, rule := range c.rules {
		for _, example := range rule.Examples {
			if i == c.target || strings.Contains(example, ";") || c.skips() {
				continue
			}
			t := trial{query: example, db: db, off: off, budget: variationBudget, prices: c.random.Uint64()}
			if failure := c.try(entry{query: example, origin: shared}, c.plan(t, stageOf(c.rule()), noLimit), usualDatabases); failure != nil {
				return failure
			}
		}
	}
	return nil
}

// patternOf names the operators that a rule matches. Of a rule written in Go, only the root is known.
func patternOf(rule *memo.Rule) []string {
	names := rule.Pattern
	if names == nil {
		for _, root := range rule.Roots {
			names = append(names, root.Name)
		}
	}
	return names
}
