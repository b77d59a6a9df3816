package riffle

import (
	"context"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Plan is a query that has been planned. It can run many times, concurrently too. It reads the tables
// as they were when it was made, under the settings of that time.
type Plan struct {
	// Columns and Types describe its rows, and Params holds the types of $1, $2 and so on.
	Columns       []string
	Types, Params []types.Type
	// Search holds the physical plan, and what it took to find it.
	Search *optimizer.Result
	// Warnings name the hints that it does not follow, each with the reason, and what may surprise in a file that it was the first to read.
	Warnings []string

	db       *DB
	settings Settings
	// choice is set if a program picked the plan.
	choice *choice
}

// Plan plans one query without running it. Each function of adjust may change the optimizer's
// settings, which start as the session's.
func (db *DB) Plan(ctx context.Context, text string, adjust ...func(*optimizer.Settings)) (*Plan, error) {
	return db.plan(ctx, parseOne(text), nil, adjust)
}

// PlanParsed is Plan for a query that has been parsed. Unless tables is nil, names are found there.
func (db *DB) PlanParsed(ctx context.Context, query *sql.Statement, tables catalog.Catalog, adjust ...func(*optimizer.Settings)) (*Plan, error) {
	return db.plan(ctx, parsed(query), tables, adjust)
}

func (db *DB) plan(ctx context.Context, parse parseFunc, tables catalog.Catalog, adjust []func(*optimizer.Settings)) (plan *Plan, err error) {
	err = db.execute(ctx, db.Settings(), nil, func(e *execution) error {
		e.tables = tables
		bound, err := e.bind(parse)
		if err != nil {
			return err
		}
		query, ok := bound.(*sql.Query)
		if !ok {
			return types.Errorf(types.InvalidParameter, "only a query has a plan")
		}
		if query.NeedsValues {
			return types.Errorf(types.FeatureNotSupported, "a query with ANY or ALL over a parameter can be planned only with its values, by Query or Stream")
		}
		plan, err = e.plan(query, adjust...)
		return err
	})
	return plan, err
}

// Run runs the plan with arguments as DB.Query takes them, and holds all its rows.
func (p *Plan) Run(ctx context.Context, args ...any) (result *Result, err error) {
	began := time.Now()
	err = p.db.execute(ctx, p.settings, args, func(e *execution) error {
		result, err = e.run(p)
		return err
	})
	if err != nil {
		return nil, err
	}
	result.ExecTime = time.Since(began)
	return result, nil
}

// Stream is Run with a Cursor for the rows.
func (p *Plan) Stream(ctx context.Context, args ...any) (*Cursor, error) {
	return newCursor(ctx, func(ctx context.Context, into *feed) error {
		return p.db.execute(ctx, p.settings, args, func(e *execution) error { return e.feedPlan(p, into) })
	})
}

// Analyze runs the plan, and returns its rows with the rows that each of its operators gave.
func (p *Plan) Analyze(ctx context.Context, args ...any) (ran *engine.Result, err error) {
	err = p.db.execute(ctx, p.settings, args, func(e *execution) error {
		ran, err = e.runEngine(p, func(o *engine.Options) { o.Analyze = true })
		return err
	})
	return ran, err
}

// Explain returns the plan as EXPLAIN prints it.
func (p *Plan) Explain() string { return newExplanation(p, &engine.Result{}).text() }

func (e *execution) plan(query *sql.Query, adjust ...func(*optimizer.Settings)) (*Plan, error) {
	settings := e.settings.forOptimizer()
	for _, change := range adjust {
		change(&settings)
	}
	// A caller who asks for runners-up or a trace wants to see the search's own choice.
	picker, picks := settings.CostModel.(*chooser)
	settings.NoReoptimization = settings.NoReoptimization || picks
	picks = picks && settings.RunnersUp == 0 && !settings.Trace
	if picks {
		settings.RunnersUp, settings.Pins = picker.candidates-1, true
	}
	found, err := e.db.optimizer.Optimize(e.ctx, query.Plan, settings)
	if err != nil {
		return nil, err
	}

	p := &Plan{Columns: query.Plan.Names, Types: resultTypes(query.Plan), Params: query.Params, Search: found, db: e.db, settings: e.settings}
	p.Warnings = fileWarnings(query.Plan)
	for _, unmet := range found.Unmet {
		p.Warnings = append(p.Warnings, unmet.String())
	}
	if picks {
		if err := picker.choose(e.ctx, p); err != nil {
			return nil, err
		}
	}
	e.planned = time.Now()
	e.warnings = append(e.warnings, p.Warnings...)
	return p, nil
}

// candidates returns p and then a Plan for each of its runners-up, none of which has any. The search must have pins.
func (p *Plan) candidates() (plans []*Plan) {
	for i, physical := range append([]*operators.Plan{p.Search.Plan}, p.Search.RunnersUp...) {
		plan, found := *p, *p.Search
		found.Plan, found.RunnersUp, found.Pins = physical, nil, found.Pins[i:i+1]
		plan.Search = &found
		plans = append(plans, &plan)
	}
	return plans
}

// planToRun is plan for one that no caller will look into.
func (e *execution) planToRun(query *sql.Query) (*Plan, error) {
	p, err := e.plan(query)
	if err == nil {
		p.Search.Release()
	}
	return p, err
}

func (e *execution) query(query *sql.Query) (*Result, error) {
	p, err := e.planToRun(query)
	if err != nil {
		return nil, err
	}
	return e.run(p)
}

func (e *execution) run(p *Plan) (*Result, error) {
	rows, err := e.runEngine(p, func(*engine.Options) {})
	if err != nil {
		return nil, err
	}
	return &Result{
		Command: "SELECT", Columns: p.Columns, Types: rows.Types, Plan: p.Search.Plan, Reoptimizations: rows.Reoptimizations,
		chunks: rows.Chunks, zone: e.settings.TimeZone,
	}, nil
}

func (e *execution) runEngine(p *Plan, adjust func(*engine.Options)) (*engine.Result, error) {
	options, err := e.engineOptions(p)
	if err != nil {
		return nil, err
	}
	adjust(&options)
	began := time.Now()
	result, err := engine.Run(e.ctx, p.Search.Plan, options)
	return result, e.report(p, began, err)
}

func (e *execution) stream(p *Plan, consume func(engine.Chunk) error) error {
	options, err := e.engineOptions(p)
	if err != nil {
		return err
	}
	began := time.Now()
	err = engine.Stream(e.ctx, p.Search.Plan, options, consume)
	return e.report(p, began, err)
}

func (e *execution) engineOptions(p *Plan) (options engine.Options, err error) {
	options = e.db.engineOptions(e.settings)
	options.MemoryLimit = pool.From(e.ctx).Limit()
	options.Reoptimizer = p.Search.Reoptimizer
	options.Params, err = e.parameters(p.Params)
	return options, err
}
