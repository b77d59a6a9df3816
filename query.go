package riffle

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func (e *execution) plan(query *sql.Query) (*optimizer.Result, error) {
	planned, err := e.db.optimizer.Optimize(e.ctx, query.Plan, e.settings.forOptimizer())
	e.planned = time.Now()
	return planned, err
}

func (e *execution) execute(query *sql.Query, plan *operators.Plan, analyze bool) (*engine.Result, error) {
	params, err := e.parameters(query.Params)
	if err != nil {
		return nil, err
	}
	return engine.Run(e.ctx, plan, engine.Options{
		Threads: e.settings.Threads, MemoryLimit: e.settings.MemoryLimit, Params: params, Analyze: analyze, Operators: e.db.execution,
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

// explanation is EXPLAIN's JSON.
type explanation struct {
	Plan        *explain.Node  `json:"plan"`
	Rules       map[string]int `json:"rules"`
	Groups      int            `json:"groups"`
	Expressions int            `json:"expressions"`
	// Estimator is left out unless the estimator counts subplans.
	Estimator estimatorWork `json:"estimator,omitzero"`
}

type estimatorWork struct {
	Asked        int     `json:"asked"`
	Batches      int     `json:"batches"`
	Fallbacks    int     `json:"fallbacks"`
	Milliseconds float64 `json:"ms"`
}

func (e *execution) explain(statement *sql.Explain) (*Result, error) {
	if len(statement.Options) > 0 {
		return nil, &types.Error{
			State: types.FeatureNotSupported, Message: fmt.Sprintf("EXPLAIN has no option %q", statement.Options[0].Name),
			Hint: "the options are ANALYZE and FORMAT TEXT or JSON",
		}
	}
	planned, err := e.plan(statement.Query)
	if err != nil {
		return nil, err
	}
	ran := &engine.Result{}
	if statement.Analyze {
		if ran, err = e.execute(statement.Query, planned.Plan, true); err != nil {
			return nil, err
		}
	}
	elapsed := time.Since(e.planned)
	root := explain.Describe(planned.Plan, ran.ActualRows)
	report := planned.Estimator
	work := estimatorWork{report.Asked, report.Batches, report.Fallbacks, report.Time.Seconds() * 1000}
	var text strings.Builder
	if statement.JSON {
		rules := planned.Rules
		if rules == nil {
			rules = map[string]int{}
		}
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(explanation{root, rules, planned.Groups, planned.Expressions, work}); err != nil {
			return nil, err
		}
	} else {
		fmt.Fprintf(&text, "%sSearch: %d groups, %d expressions\n", root.Text(), planned.Groups, planned.Expressions)
		if work.Asked > 0 {
			fmt.Fprintf(&text, "Estimator: %d subplans in %d batches, %d fallbacks, %.3f ms\n", work.Asked, work.Batches, work.Fallbacks, work.Milliseconds)
		}
		if statement.Analyze {
			fmt.Fprintf(&text, "Execution: %.3f ms, %d kB of memory\n", elapsed.Seconds()*1000, ran.PeakMemory/kilobyte)
		}
	}
	result := textResult("EXPLAIN", []string{"QUERY PLAN"}, strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n"))
	result.Plan = planned.Plan
	return result, nil
}
