// Package rewrite plans a query for Spark, PostgreSQL or DuckDB, and prints it as that system's SQL.
//
// Each system is a host with its own operators and costs. A query is planned twice: in full, and
// as the system would plan it alone. Only if the first is clearly cheaper does the statement spell it
// out. Otherwise the statement keeps the query's own shape, and leaves the planning to the system.
package rewrite

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Statement is a rewritten query.
type Statement struct {
	// SQL is one SELECT, with no semicolon.
	SQL string
	// Needed holds the SET statements without which it could give other rows. Settings holds
	// those, and the ones that make the system keep its plan.
	Needed, Settings []string
	// Shape is Planned or Own.
	Shape Shape
	// Search holds the plan behind the statement, and the hints that it does not follow.
	Search *optimizer.Result
}

// Rewriter rewrites queries for one system. It serves many goroutines at once.
type Rewriter struct {
	dialect sql.Dialect
	target  target
	// optimizer is base, which may be nil, with the target's pack.
	base, optimizer *optimizer.Optimizer
}

// target is what is known of a system.
type target struct {
	pack optimizer.Pack
	// tune fills in the system's costs, unless the settings have their own.
	tune func(*optimizer.Settings)
	// indexed is set if a table's keys have indexes there.
	indexed bool
	// unnests is set if it computes a correlated aggregate for just the outer rows' values, which Riffle's
	// unnesting would keep it from doing. Such a query's own shape is then the query as it was bound.
	unnests bool
	// choose returns the plan to spell out, and whether that is expected to gain.
	choose func(p planner) (best *optimizer.Result, gains bool, err error)
}

// New returns a Rewriter that has the rules of base, such as a database's Optimizer. Nil stands for the built-in ones.
func New(dialect sql.Dialect, base *optimizer.Optimizer) (*Rewriter, error) {
	describe, ok := map[sql.Dialect]func() target{sql.Spark: sparkTarget, sql.PostgreSQL: postgresTarget, sql.DuckDB: duckDBTarget}[dialect]
	if !ok {
		return nil, types.Errorf(types.InvalidParameter, "there is no dialect %q: use postgres, duckdb or spark", string(dialect))
	}
	r := &Rewriter{dialect: dialect, target: describe(), base: base}
	var err error
	if base == nil {
		r.optimizer, err = optimizer.New(r.target.pack)
	} else {
		r.optimizer, err = base.With(r.target.pack)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Rewrite plans a query on some tables, which need only schemas and statistics. Hints in the query or the
// settings make Best mean Planned. What the dialect cannot express is an error with the state types.FeatureNotSupported.
func (r *Rewriter) Rewrite(ctx context.Context, query *sql.Statement, tables catalog.Catalog, settings optimizer.Settings, shape Shape) (*Statement, error) {
	p := planner{ctx: ctx, query: query, optimizer: r.optimizer, settings: settings}
	// An estimator may run subplans, for which it needs the tables themselves.
	p.tables = &localCatalog{Catalog: tables, indexed: r.target.indexed, runnable: settings.Estimator != nil}
	statement, err := r.rewrite(p, shape)
	if isRefusal(err) && r.base != nil {
		// A pack may have left the query no plan but with operators of its own, which have a logical form.
		p.optimizer = r.base
		if own, failed := r.own(p); failed == nil {
			return own, nil
		}
	}
	return statement, err
}

func isRefusal(err error) bool {
	typed, ok := errors.AsType[*types.Error](err)
	return ok && typed.State == types.FeatureNotSupported
}

func (r *Rewriter) rewrite(p planner, shape Shape) (*Statement, error) {
	r.target.tune(&p.settings)
	// A key that is only carried along is still a key in SQL, and the targets sort for any window.
	p = p.without("DropDeterminedKeys", "AggregateAsWindow")
	if shape == Own {
		return r.own(p)
	}
	best, gains, err := r.target.choose(p)
	if err != nil {
		return nil, err
	}
	steered := cmp.Or(best.Plan.Query.Hints, p.settings.Hints, p.settings.Pin) != "" || p.settings.RandomPlan != 0
	if shape == Best && !gains && !steered {
		own, err := r.own(p)
		if !isRefusal(err) {
			return own, err
		}
	}
	text, err := r.dialect.FormatPlan(best.Plan)
	if err != nil {
		return nil, err
	}
	return &Statement{SQL: text, Needed: r.dialect.NeededSettings(best.Plan), Settings: r.dialect.SettingsFor(best.Plan), Shape: Planned, Search: best}, nil
}

// reshaping names the rules that move a query's aggregates or change what it reads, which no target does by itself.
var reshaping = []string{"eageragg", "disjunction", "fuse", "ShareRepeatedSubplans"}

func (r *Rewriter) own(p planner) (*Statement, error) {
	// A filter that is derived from another would count twice in the system's estimates.
	found, err := p.without(reshaping...).without("joinorder", "index", "InlineCTE", "PushFiltersIntoCTE", "DeriveFilterFromOr", fenceName).plan()
	if err != nil {
		return nil, err
	}
	text, err := r.dialect.FormatUnordered(found.Plan)
	if err != nil {
		return nil, err
	}
	if r.target.unnests && unnestedAggregate(found) {
		// Before constants are folded, the query may have something that the dialect lacks.
		if bound, err := r.dialect.Format(found.Plan.Query, found.Plan.Query.Root); err == nil {
			text = bound
		}
	}
	needed := r.dialect.NeededSettings(found.Plan)
	return &Statement{SQL: text, Needed: needed, Settings: needed, Shape: Own, Search: found}, nil
}

// planner plans one query, as often as it is asked to.
type planner struct {
	ctx       context.Context
	query     *sql.Statement
	tables    catalog.Catalog
	optimizer *optimizer.Optimizer
	settings  optimizer.Settings
}

// without turns off those of some rules and tags that the target has.
func (p planner) without(names ...string) planner {
	disabled := slices.Clip(p.settings.DisabledRules)
	for _, name := range names {
		if p.optimizer.Check(optimizer.Settings{DisabledRules: []string{name}}) == nil {
			disabled = append(disabled, name)
		}
	}
	p.settings.DisabledRules = disabled
	return p
}

// plan binds the query afresh, since planning adds to it.
func (p planner) plan() (*optimizer.Result, error) {
	bound, err := sql.BindContext(p.ctx, p.query, p.tables)
	if err != nil {
		return nil, err
	}
	query, ok := bound.(*sql.Query)
	switch {
	case !ok:
		return nil, types.Errorf(types.InvalidParameter, "only a query can be rewritten")
	case query.NeedsValues:
		return nil, types.Errorf(types.FeatureNotSupported, "a query with ANY or ALL over a parameter cannot be rewritten")
	}
	return p.optimizer.Optimize(p.ctx, query.Plan, p.settings)
}

// unnestedAggregate reports whether the query had a correlated aggregate.
func unnestedAggregate(found *optimizer.Result) bool {
	return found.Rules["UnnestAggregate"]+found.Rules["UnnestScalarAggregate"] > 0
}

func costOf(found *optimizer.Result) float64 { return float64(found.Plan.Root.Cost) }

// anyNode reports whether some operator of a plan passes a test.
func anyNode(node *operators.PlanNode, test func(*operators.PlanNode) bool) bool {
	return test(node) || slices.ContainsFunc(node.Inputs, func(input *operators.PlanNode) bool { return anyNode(input, test) })
}
