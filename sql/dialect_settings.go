package sql

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// Settings returns the statements that make the system keep any printed plan's join order and meaning.
func (d Dialect) Settings() []string { return append(d.planSettings(false), d.meaningSettings()...) }

// SettingsFor is Settings for one plan. If that joins through an index, it lets PostgreSQL do so too.
func (d Dialect) SettingsFor(plan *operators.Plan) []string {
	return append(d.planSettings(joinsByIndex(plan.Root)), d.meaningSettings()...)
}

func joinsByIndex(node *operators.PlanNode) bool {
	return node.Op.Def() == physical.IndexJoinDef || slices.ContainsFunc(node.Inputs, joinsByIndex)
}

// NeededSettings returns those of Settings without which this plan's statement could give other rows.
func (d Dialect) NeededSettings(plan *operators.Plan) []string {
	if d == Spark || d == PostgreSQL && convertsText(plan.Query, plan.Root) {
		return d.meaningSettings()
	}
	return nil
}

func (d Dialect) planSettings(byIndex bool) []string {
	switch d {
	case PostgreSQL:
		// The cost of a loop that it cannot avoid would have it compile the query. With true
		// estimates and its default price for a worker's rows, it would give up its workers.
		settings := []string{"SET join_collapse_limit = 1", "SET from_collapse_limit = 1", "SET jit = off", "SET parallel_tuple_cost = 0.01"}
		if byIndex {
			// Index joins are planned for tables that are in memory.
			return append(settings, "SET enable_nestloop = on", "SET enable_mergejoin = off", "SET random_page_cost = 1.1")
		}
		// It takes a filtered subquery for one row, and then loops over both inputs.
		return append(settings, "SET enable_nestloop = off")
	case DuckDB:
		return []string{"SET disabled_optimizers = 'join_order,build_side_probe_side'"}
	case Spark:
		const rules = "org.apache.spark.sql.catalyst.optimizer."
		return []string{
			"SET spark.sql.cbo.joinReorder.enabled = false",
			"SET spark.sql.optimizer.excludedRules = " + rules + "ReorderJoin," + rules + "PushLeftSemiLeftAntiThroughJoin," + rules + "PushDownLeftSemiAntiJoin," + rules + "InlineCTE",
		}
	}
	return nil
}

func (d Dialect) meaningSettings() []string {
	switch d {
	case PostgreSQL:
		return []string{"SET DateStyle = 'ISO, MDY'", "SET IntervalStyle = postgres", "SET extra_float_digits = 1", "SET bytea_output = hex"}
	case Spark:
		return []string{
			"SET spark.sql.ansi.enabled = true",
			"SET spark.sql.decimalOperations.allowPrecisionLoss = false",
			"SET spark.sql.parser.escapedStringLiterals = false",
			"SET spark.sql.session.timeZone = UTC",
		}
	}
	return nil
}

// convertsText reports whether a plan goes between text and a type whose spelling PostgreSQL's settings choose.
func convertsText(q *operators.Query, node *operators.PlanNode) (found bool) {
	isStyled := func(t types.Type) bool {
		return t.HasDate() || t.IsFloat() || t == types.Interval || t == types.Bytes || t.Foreign() != nil
	}
	seen := map[*operators.Scalar]bool{}
	var visit func(*operators.Scalar) *operators.Scalar
	visit = func(s *operators.Scalar) *operators.Scalar {
		for i := 0; i < len(s.Args) && !seen[s]; i++ {
			arg := visit(s.Args[i])
			found = found || s.Type == types.Text && isStyled(arg.Type) || arg.Type == types.Text && isStyled(s.Type) && !arg.IsConst()
		}
		seen[s] = true
		return s
	}
	node.Op.Rewrite(&operators.Rewriter{Query: q, Scalar: visit})
	return found || slices.ContainsFunc(node.Inputs, func(input *operators.PlanNode) bool { return convertsText(q, input) })
}
