package riffle

import (
	"time"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func (e *execution) plan(query *sql.Query) (*optimizer.Result, error) {
	return e.planWith(query, e.settings.forOptimizer())
}

func (e *execution) planWith(query *sql.Query, settings optimizer.Settings) (*optimizer.Result, error) {
	planned, err := e.db.optimizer.Optimize(e.ctx, query.Plan, settings)
	if err != nil {
		return nil, err
	}
	e.planned = time.Now()
	for _, unmet := range planned.Unmet {
		e.warnings = append(e.warnings, unmet.String())
	}
	return planned, nil
}

func (e *execution) execute(query *sql.Query, plan *operators.Plan, analyze bool) (*engine.Result, error) {
	options, err := e.engineOptions(query)
	if options.Analyze = analyze; err != nil {
		return nil, err
	}
	return engine.Run(e.ctx, plan, options)
}

func (e *execution) stream(query *sql.Query, plan *operators.Plan, consume func(engine.Chunk) error) error {
	options, err := e.engineOptions(query)
	if err != nil {
		return err
	}
	return engine.Stream(e.ctx, plan, options, consume)
}

func (e *execution) engineOptions(query *sql.Query) (options engine.Options, err error) {
	options = e.db.engineOptions(e.settings)
	options.Params, err = e.parameters(query.Params)
	return options, err
}

func columnTypes(query *sql.Query) (list []types.Type) {
	for _, col := range query.Plan.Root.Op.(*operators.Output).Cols {
		list = append(list, query.Plan.Column(col).Type)
	}
	return list
}

func (e *execution) query(query *sql.Query) (*Result, error) {
	planned, err := e.plan(query)
	if err != nil {
		return nil, err
	}
	rows, err := e.execute(query, planned.Plan, false)
	if err != nil {
		return nil, err
	}
	return &Result{Command: "SELECT", Columns: query.Plan.Names, Types: rows.Types, Plan: planned.Plan, chunks: rows.Chunks, zone: e.settings.TimeZone}, nil
}
