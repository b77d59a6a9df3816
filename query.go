package riffle

import (
	"time"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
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
	params, err := e.parameters(query.Params)
	if err != nil {
		return nil, err
	}
	return engine.Run(e.ctx, plan, engine.Options{
		Threads: e.settings.Threads, VectorSize: e.settings.VectorSize, MemoryLimit: e.settings.MemoryLimit, Params: params, Analyze: analyze, Operators: e.db.execution,
	})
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
	return &Result{Command: "SELECT", Columns: query.Plan.Names, Types: rows.Types, Plan: planned.Plan, chunks: rows.Chunks}, nil
}
