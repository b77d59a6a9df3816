// Package bundle saves all that the planning of one query depended on in one file, from which the
// same plan can be made again without the data.
package bundle

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Bundle is a query, and what it was planned with. Write and Load keep it in a file.
type Bundle struct {
	// Notice says which values from the tables the bundle holds.
	Notice string `json:"notice"`
	// Riffle is the version that made the bundle, if the caller has set it.
	Riffle string `json:"riffle,omitempty"`
	Query  string `json:"query"`
	// Plan holds the lines of the chosen plan, as EXPLAIN prints it.
	Plan []string `json:"plan"`
	// Fired names the rules that fired.
	Fired       []string      `json:"fired"`
	Settings    Settings      `json:"settings"`
	CostProfile *cost.Profile `json:"cost_profile"`
	// Estimates holds each figure that the estimator gave. Without them, a replay asks the default one.
	Estimates map[string]float64 `json:"estimates"`
	// Statistics holds the schema and statistics of the tables and views that the query reads.
	Statistics *statistics.File `json:"statistics"`
}

// Settings are those of a database that bear on a plan.
type Settings struct {
	DisabledRules []string `json:"disabled_rules,omitempty"`
	SearchBudget  int      `json:"search_budget,omitempty"`
	RandomPlan    uint64   `json:"random_plan,omitempty"`
	CostModel     string   `json:"cost_model,omitempty"`
	Hints         string   `json:"hints,omitempty"`
	// TimeZone is empty for UTC.
	TimeZone string `json:"timezone,omitempty"`
	// Estimator is only a note. A replay never opens it, since it may name a program to run.
	Estimator   string `json:"estimator,omitempty"`
	MemoryLimit int64  `json:"memory_limit,omitempty"`
}

// Make plans a query, and returns its bundle, which holds no value from a table. The query does not run.
func Make(ctx context.Context, db *riffle.DB, query string) (*Bundle, error) {
	return MakeWith(ctx, db, query, Extras{})
}

// MakeWith is Make for a bundle that holds more.
func MakeWith(ctx context.Context, db *riffle.DB, query string, extras Extras) (*Bundle, error) {
	used := &usedCatalog{Zoned: db.Catalog()}
	db = db.Session() // so that no other goroutine changes the settings
	named := db.Settings()
	planned, err := plan(ctx, db, query, used, func(s *optimizer.Settings) { s.RecordEstimates = true })
	if err != nil {
		return nil, err
	}
	if !extras.EstimatorCommand {
		named.Estimator, _ = optimizer.SplitChoice(named.Estimator)
	}
	// A program that chose the plan cannot be asked again, so its choice is kept.
	if model, _ := optimizer.SplitChoice(named.CostModel); model == "process" {
		named.CostModel, named.Hints = "", "Pin("+planned.Pins[0]+")"
	}
	b := &Bundle{
		Notice: extras.notice(),
		Query:  query, Plan: planLines(planned), Fired: slices.Sorted(maps.Keys(planned.Rules)),
		Settings:    Settings{named.DisabledRules, named.SearchBudget, named.RandomPlan, named.CostModel, named.Hints, zoneName(named.TimeZone), named.Estimator, named.MemoryLimit},
		CostProfile: cmp.Or(db.OptimizerSettings().CostProfile, cost.DefaultProfile()), Estimates: planned.Estimates, Statistics: &statistics.File{},
	}
	if len(used.names) > 0 {
		b.Statistics, err = statistics.Describe(plannedCatalog{used.Zoned, planned.Plan.Query}, used.names...)
		if err != nil {
			return nil, err
		}
	}
	b.dropValues(extras, planned.Plan)
	return b, nil
}

func zoneName(zone *types.Zone) string {
	if zone.IsUTC() {
		return ""
	}
	return zone.String()
}

// Replay plans the query again. Db gives the rules and functions, and needs no tables. Any setting
// that it has changed wins over the bundle's, and an estimator over the recorded estimates.
func (b *Bundle) Replay(ctx context.Context, db *riffle.DB) (*optimizer.Result, error) {
	return b.replay(ctx, db, false)
}

// Trace is Replay, with the result's Trace set.
func (b *Bundle) Trace(ctx context.Context, db *riffle.DB) (*optimizer.Result, error) {
	return b.replay(ctx, db, true)
}

func (b *Bundle) replay(ctx context.Context, db *riffle.DB, trace bool) (*optimizer.Result, error) {
	tables, settings, err := b.Inputs(db)
	if err != nil {
		return nil, err
	}
	settings.Trace = trace
	return plan(ctx, db, b.Query, tables, func(s *optimizer.Settings) { *s = settings })
}

// Inputs returns the tables and the settings with which Replay plans.
func (b *Bundle) Inputs(db *riffle.DB) (catalog.Catalog, optimizer.Settings, error) {
	named, settings := db.Settings(), db.OptimizerSettings()
	zone, err := types.LoadZone(cmp.Or(zoneName(named.TimeZone), b.Settings.TimeZone, types.UTC.String()))
	if err != nil {
		return nil, settings, err
	}
	settings.CostProfile = cmp.Or(settings.CostProfile, b.CostProfile)
	settings.SearchBudget, settings.RandomPlan = cmp.Or(settings.SearchBudget, b.Settings.SearchBudget), cmp.Or(settings.RandomPlan, b.Settings.RandomPlan)
	if len(settings.DisabledRules) == 0 {
		settings.DisabledRules = b.Settings.DisabledRules
	}
	settings.MemoryLimit = cmp.Or(settings.MemoryLimit, b.Settings.MemoryLimit)
	settings.Hints = cmp.Or(settings.Hints, b.Settings.Hints)
	if named.Estimator == "" {
		settings.ReplayEstimates = b.Estimates
	}
	if named.CostModel == "" {
		settings.CostModel, err = db.Optimizer().OpenCostModel(b.Settings.CostModel, false)
		if err != nil {
			return nil, settings, err
		}
	}
	return zonedCatalog{b.Statistics.Catalog(db.Catalog().Functions()), zone}, settings, nil
}

func plan(ctx context.Context, db *riffle.DB, query string, tables catalog.Catalog, adjust func(*optimizer.Settings)) (*optimizer.Result, error) {
	parsed, err := sql.ParseOne(query)
	if err != nil {
		return nil, err
	}
	planned, err := db.PlanParsed(ctx, parsed, tables, adjust)
	if err != nil {
		return nil, err
	}
	return planned.Search, nil
}

// Matches reports whether a replay chose the recorded plan, with the same estimates and costs.
func (b *Bundle) Matches(replayed *optimizer.Result) bool {
	return slices.Equal(b.Plan, planLines(replayed))
}

func planLines(planned *optimizer.Result) []string {
	return strings.Split(strings.TrimSuffix(explain.Describe(planned.Plan, nil).Text(), "\n"), "\n")
}

type zonedCatalog struct {
	catalog.Catalog
	zone *types.Zone
}

func (c zonedCatalog) TimeZone() *types.Zone { return c.zone }

// usedCatalog notes the tables and views that binding finds, also those within views.
type usedCatalog struct {
	catalog.Zoned
	names []string
}

func (c *usedCatalog) Table(name string) (catalog.Table, bool) {
	table, ok := c.Zoned.Table(name)
	if ok {
		c.names = append(c.names, name)
	}
	return table, ok
}

func (c *usedCatalog) View(name string) (*catalog.View, bool) {
	view, ok := c.Zoned.View(name)
	if ok {
		c.names = append(c.names, name)
	}
	return view, ok
}

// plannedCatalog has the tables as a query was planned with them, which for those in files is not as the catalog lists them.
type plannedCatalog struct {
	catalog.Catalog
	query *operators.Query
}

func (c plannedCatalog) Table(name string) (catalog.Table, bool) {
	for _, mention := range c.query.Tables() {
		if _, ok := mention.Table.(catalog.Opened); ok && mention.Table.Schema().Name == name {
			return mention.Table, true
		}
	}
	return c.Catalog.Table(name)
}
