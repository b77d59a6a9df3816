package optimizer

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/transforms"
	"github.com/riffle/riffle/types"
)

// Pack is a set of rules and operators. The built-in ones are a Pack too. Where two packs have an
// entry for one operator, the later wins.
type Pack struct {
	// Rules are tried in order, after those of earlier packs.
	Rules []*memo.Rule
	// Passes run in order on the chosen plan.
	Passes []Pass
	// Replaces maps the name of one of these rules or passes to that of an earlier one, whose place it takes.
	Replaces map[string]string
	// Order holds lists of names, of rules or of passes, from this pack or earlier ones. Each is moved
	// in front of the next in its list, unless it comes earlier already.
	Order [][]string
	// Enumerator, if set, orders joins in place of the built-in one.
	Enumerator memo.Enumerator
	// Host, if set, says what the executor can run, and no plan holds anything else.
	Host *physical.Host

	// Properties needs an entry for each logical operator, and Estimates may have one.
	Properties map[*operators.Def]operators.PropsFunc
	Estimates  map[*operators.Def]cardinality.RowsFunc
	// Requirements and Costs may have an entry for each physical operator.
	Requirements map[*operators.Def]search.RequireFunc
	Costs        map[*operators.Def]cost.Func

	// Estimators and CostModels can be chosen by these names, which are in lower case.
	Estimators map[string]Choice[cardinality.Estimator]
	CostModels map[string]Choice[cost.Model]
}

// Pass changes a plan after it has been chosen. It is named, tagged and turned off like a rule.
type Pass struct {
	Name, Doc      string
	Tags, Examples []string
	// Run returns the number of changes that it made.
	Run func(plan *operators.Plan) int
}

const runtimeFilterPass = "PlaceRuntimeFilters"

// runtimeFilterExamples take a filter down through each kind of operator.
var runtimeFilterExamples = []string{
	"SELECT * FROM b, d WHERE b.k = d.k AND d.x = 1",
	"SELECT * FROM b LEFT JOIN d ON b.x = d.x JOIN d e ON d.x = e.k",
	"SELECT * FROM b JOIN d ON d.k < b.y + 9 AND b.x + 1 = d.x AND b.k + 1 = d.k JOIN d e ON d.x = e.k",
	"SELECT * FROM b JOIN d ON b.k < d.y + 9 AND b.x = d.x + 1 AND b.k = d.k + 1 JOIN d e ON b.x = e.k",
	"SELECT * FROM b LEFT JOIN d ON b.x < d.y + 9 AND b.k = d.k AND b.x = d.k JOIN d e ON b.k = e.k",
	"SELECT * FROM (SELECT a.x, 2 / coalesce(a.k, 0) AS z FROM c LEFT JOIN a ON a.k = c.a_k) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT x FROM d WHERE x NOT IN (SELECT x FROM b WHERE y > 1)) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT (SELECT y FROM d WHERE d.k = b.k AND d.x = d.k) AS z FROM b) t JOIN d ON t.z = d.k",
	"SELECT * FROM (SELECT x AS k, 2 / sum(k) AS z FROM b GROUP BY x) t JOIN d ON t.k = d.k",
	"SELECT * FROM (SELECT a.k, 2 / sum(b.y) AS z FROM a JOIN b ON a.k = b.k GROUP BY a.k) t JOIN d ON t.k = d.k",
	"SELECT * FROM (SELECT b.k, sum(a.x) AS x FROM a JOIN b ON a.k = b.k GROUP BY b.k) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT a.k, sum(a.x) AS x FROM a JOIN b ON a.k = b.k GROUP BY a.k) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT x, 2 / sum(k) OVER (PARTITION BY x) AS z FROM b) t JOIN d ON t.x = d.k",
	"SELECT d.y FROM b JOIN d ON b.k = d.k ORDER BY 1 DESC LIMIT 1",
}

func builtins() Pack {
	return Pack{
		Rules:        slices.Concat(transforms.Rules(), implementations.Rules()),
		Properties:   operators.Derivations(),
		Requirements: implementations.Requirements(),
		Estimators: map[string]Choice[cardinality.Estimator]{
			"textbook": Fixed[cardinality.Estimator](cardinality.Textbook{}),
		},
		CostModels: map[string]Choice[cost.Model]{"cout": Fixed[cost.Model](cost.COut{})},
		Passes: []Pass{{
			Name: runtimeFilterPass, Tags: []string{"runtimefilter"}, Run: implementations.PlaceRuntimeFilters,
			Doc:      "A hash join tells the scans below its probe side which keys it holds, wherever a row without a\nmatch can be dropped early.",
			Examples: runtimeFilterExamples,
		}},
	}
}

func (p *Pack) add(more Pack) error {
	if err := p.arrange(more); err != nil {
		return err
	}
	if more.Host != nil {
		p.Host = more.Host
	}
	if more.Enumerator != nil {
		p.Enumerator = more.Enumerator
	}
	p.Properties, p.Estimates = merged(p.Properties, more.Properties), merged(p.Estimates, more.Estimates)
	p.Requirements, p.Costs = merged(p.Requirements, more.Requirements), merged(p.Costs, more.Costs)
	p.Estimators, p.CostModels = merged(p.Estimators, more.Estimators), merged(p.CostModels, more.CostModels)

	var names []string
	for _, rule := range p.Rules {
		names = append(names, rule.Name)
	}
	for _, pass := range p.Passes {
		names = append(names, pass.Name)
	}
	slices.Sort(names)
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			return types.Errorf(types.InvalidDefinition, "two rules are named %s", names[i])
		}
	}
	return nil
}

func merged[K comparable, F any](all, more map[K]F) map[K]F {
	if all == nil {
		all = map[K]F{}
	}
	maps.Copy(all, more)
	return all
}
