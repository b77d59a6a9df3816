package experiment

import (
	"context"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/program"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/sql"
)

// scriptRun is what the statements of a script gave and took, up to any error.
type scriptRun struct {
	answers    []*riffle.Result
	plan, exec time.Duration
	warnings   []string
	// reoptimized gives the cause of each change of plan.
	reoptimized []string
}

func runScript(ctx context.Context, session *riffle.DB, script Query) (run scriptRun, err error) {
	for result, err := range session.Run(program.WithQueryName(ctx, script.Name), script.Text) {
		if err != nil {
			return run, err
		}
		run.plan += result.PlanTime
		run.exec += result.ExecTime
		run.warnings = append(run.warnings, result.Warnings...)
		for _, step := range explain.DescribeReoptimizations(result.Reoptimizations, nil, nil) {
			run.reoptimized = append(run.reoptimized, step.Cause())
		}
		if result.Command == "SELECT" {
			run.answers = append(run.answers, result)
		}
	}
	return run, nil
}

// planScript is runScript without running the queries.
func planScript(ctx context.Context, session *riffle.DB, script Query) (run scriptRun, err error) {
	err = eachQuery(ctx, session, script, func(session *riffle.DB, text string) error {
		began := time.Now()
		_, err := session.Plan(program.WithQueryName(ctx, script.Name), text)
		run.plan += time.Since(began)
		return err
	})
	return run, err
}

func onlyQueries(script Query) bool {
	for statement, err := range sql.Statements(script.Text) {
		if err != nil || !statement.IsQuery() {
			return false
		}
	}
	return true
}

// eachQuery goes through a script. It runs what is no query, such as CREATE VIEW, and hands each query to visit.
func eachQuery(ctx context.Context, session *riffle.DB, script Query, visit func(session *riffle.DB, text string) error) error {
	for statement, err := range sql.Statements(script.Text) {
		if err != nil {
			return err
		}
		bound, err := sql.Bind(statement, session.Catalog())
		if _, isQuery := bound.(*sql.Query); isQuery {
			err = visit(session, statement.Text())
		} else if err == nil {
			err = session.Exec(ctx, statement.Text())
		}
		if err != nil {
			dropLeftovers(ctx, session, script)
			return err
		}
	}
	return nil
}

// dropLeftovers runs the DROP statements that end a script which was cut short, so that it can run again.
func dropLeftovers(ctx context.Context, session *riffle.DB, script Query) {
	var last []string
	for statement, err := range sql.Statements(script.Text) {
		if err != nil {
			return
		}
		bound, _ := sql.Bind(statement, session.Catalog())
		if _, drops := bound.(*sql.Drop); drops {
			last = append(last, statement.Text())
		} else {
			last = nil
		}
	}
	for _, text := range last {
		_ = session.Exec(ctx, text) // the script may not have come to make what it drops
	}
}
