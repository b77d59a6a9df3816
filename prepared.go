package riffle

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Statement is a parsed statement that can run many times, concurrently too. Each run sees the tables
// as they are then. A query keeps its plan if no value of a parameter could lead to a better one, as
// in a lookup by key, until one of its tables or a setting changes. Any other is planned for each run's values.
type Statement struct {
	// Params holds the types that $1, $2 and so on have when they are given strings. Columns and Types
	// describe a query's rows. All three are nil if that depends on the arguments' own types, as in $1 + $2.
	Params  []types.Type
	Columns []string
	Types   []types.Type

	db     *DB
	parsed *sql.Statement
	kept   atomic.Pointer[keptPlan]
}

// keptPlan is what a Statement knows of its plan for arguments of some types.
type keptPlan struct {
	argTypes []types.Type
	// plan is nil if it is to be made for each run's values.
	plan  *Plan
	query *sql.Query
}

// Prepare parses one statement, and reports a table or a column that does not exist.
func (db *DB) Prepare(text string) (s *Statement, err error) {
	defer guard(context.Background(), &err)
	parsed, err := sql.ParseOne(text)
	if err != nil {
		return nil, err
	}
	if _, err := db.openStore(); err != nil {
		return nil, err
	}
	s = &Statement{db: db, parsed: parsed}
	bound, err := sql.Bind(parsed, db.Catalog())
	if failure, ok := errors.AsType[*types.Error](err); ok && (failure.State == types.UndefinedTable || failure.State == types.UndefinedColumn) {
		return nil, err
	}
	if query := sql.QueryOf(bound); query != nil {
		s.Params = query.Params
	}
	if query, ok := bound.(*sql.Query); ok {
		s.Columns, s.Types = query.Plan.Names, resultTypes(query.Plan)
	}
	return s, nil
}

func resultTypes(q *operators.Query) (list []types.Type) {
	for _, col := range q.Root.Op.(*operators.Output).Cols {
		list = append(list, q.Column(col).Type)
	}
	return list
}

// Query runs the statement with arguments as DB.Query takes them.
func (s *Statement) Query(ctx context.Context, args ...any) (*Result, error) {
	return s.db.run(ctx, s.prepare, args)
}

// Stream runs the statement as DB.Stream does.
func (s *Statement) Stream(ctx context.Context, args ...any) (*Cursor, error) {
	return s.db.stream(ctx, s.prepare, args)
}

// prepare is a prepareFunc.
func (s *Statement) prepare(e *execution) (sql.Bound, *Plan, error) {
	// A plug-in may answer otherwise each time, or want to be asked.
	if !s.parsed.IsQuery() || e.settings.estimator != nil || e.settings.costModel != nil {
		return e.prepare(parsed(s.parsed))
	}
	e.parsed = s.parsed
	e.begin()
	kept := s.kept.Load()
	if kept == nil || !slices.Equal(kept.argTypes, e.argTypes) || kept.plan != nil && kept.isStale(e) {
		kept = planGeneric(e)
		s.kept.Store(kept)
	}
	if kept.plan == nil {
		return e.prepare(parsed(s.parsed))
	}
	e.planned, e.warnings = time.Now(), kept.plan.Warnings
	return nil, kept.plan, nil
}

func (k *keptPlan) isStale(e *execution) bool {
	return !maps.Equal(k.plan.settings.written, e.settings.written) || k.query.Stale(e.tables)
}

// planGeneric plans without the arguments' values. It leaves any error for the planning with them to report.
func planGeneric(e *execution) *keptPlan {
	kept := &keptPlan{argTypes: e.argTypes}
	bound, err := sql.BindContext(e.ctx, e.parsed, e.tables, e.argTypes...)
	if err != nil || bound.(*sql.Query).NeedsValues {
		return kept
	}
	kept.query = bound.(*sql.Query)
	if plan, err := e.plan(kept.query); err == nil && plan.Search.SuitsAllValues() {
		plan.Search.Release()
		kept.plan = plan
	}
	e.warnings = nil
	return kept
}
