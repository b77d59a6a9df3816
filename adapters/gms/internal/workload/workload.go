// Package workload loads benchmarks into go-mysql-server, and times queries there.
package workload

import (
	"context"
	"fmt"
	"time"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/riffle/riffle/adapters/gms/internal/rowstore"
	"github.com/riffle/riffle/workbench/measure"
)

// Workload is tables and queries on them.
type Workload struct {
	// Definitions are the statements that create the tables and indexes.
	Definitions []string
	// Rows holds each table's rows, in any types that the host can convert. Counts holds the sizes of tables that have none.
	Rows    map[string][]sql.Row
	Counts  map[string]uint64
	Queries []Query
}

// Query is a statement in MySQL's dialect.
type Query struct{ Name, SQL string }

const databaseName = "db"

// Store is a loaded workload.
type Store struct {
	provider *memory.DbProvider
	tables   []string
}

// Load puts the tables in a rowstore, or else in the host's package memory.
func (w *Workload) Load(seeking bool) (*Store, error) {
	defined := memory.NewDatabase(databaseName)
	store := &Store{provider: memory.NewDBProvider(defined)}
	engine := store.NewEngine()
	for _, definition := range w.Definitions {
		if _, err := engine.Rows(definition); err != nil {
			return nil, err
		}
	}
	ctx := engine.NewContext(context.Background())
	stored := rowstore.NewDatabase(databaseName)
	for name, table := range defined.Tables() {
		rows, err := converted(ctx, table.Schema(ctx), w.Rows[name])
		if err != nil {
			return nil, fmt.Errorf("table %s: %w", name, err)
		}
		if len(rows) > 0 {
			store.tables = append(store.tables, name)
		}
		if !seeking {
			err = insert(ctx, table.(*memory.Table), rows)
		} else {
			err = add(ctx, stored, table.(*memory.Table), rows, w.Counts[name])
		}
		if err != nil {
			return nil, fmt.Errorf("table %s: %w", name, err)
		}
	}
	if seeking {
		store.provider = memory.NewDBProvider(stored)
		return store, nil
	}
	return store, ctx.Session.(*memory.Session).CommitTransaction(ctx, nil)
}

func converted(ctx *sql.Context, schema sql.Schema, rows []sql.Row) ([]sql.Row, error) {
	result := make([]sql.Row, len(rows))
	for i, row := range rows {
		result[i] = make(sql.Row, len(row))
		for j, v := range row {
			var err error
			result[i][j], _, err = schema[j].Type.Convert(ctx, v)
			if err != nil {
				return nil, fmt.Errorf("row %d, column %s: %w", i+1, schema[j].Name, err)
			}
		}
	}
	return result, nil
}

func add(ctx *sql.Context, db *rowstore.Database, like *memory.Table, rows []sql.Row, count uint64) error {
	table, err := db.Add(ctx, like, rows)
	if err == nil && count > 0 {
		table.Count = count
	}
	return err
}

func insert(ctx *sql.Context, table *memory.Table, rows []sql.Row) error {
	inserter := table.Inserter(ctx)
	for _, row := range rows {
		if err := inserter.Insert(ctx, row); err != nil {
			return err
		}
	}
	return inserter.Close(ctx)
}

// Engine is an engine of the host on a Store.
type Engine struct {
	*sqle.Engine
	store *Store
}

// NewEngine returns an engine with the host's own planner.
func (s *Store) NewEngine() *Engine { return &Engine{sqle.NewDefault(s.provider), s} }

// NewContext starts a session.
func (e *Engine) NewContext(parent context.Context) *sql.Context {
	ctx := sql.NewContext(parent, sql.WithSession(memory.NewSession(sql.NewBaseSession(), e.store.provider)))
	ctx.SetCurrentDatabase(databaseName)
	return ctx
}

// Analyze runs ANALYZE on the tables that have rows.
func (e *Engine) Analyze() error {
	for _, table := range e.store.tables {
		if _, err := e.Rows("ANALYZE TABLE " + table); err != nil {
			return err
		}
	}
	return nil
}

// Rows runs a statement in a session of its own.
func (e *Engine) Rows(statement string) ([]sql.Row, error) {
	ctx := e.NewContext(context.Background())
	_, iter, _, err := e.Query(ctx, statement)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", statement, err)
	}
	return sql.RowIterToRows(ctx, iter)
}

// Timing is one run of a query, in processor time.
type Timing struct {
	// Planning is the time in the analyzer, after parsing and binding.
	Planning, Execution time.Duration
	// Stopped is set if execution reached its limit.
	Stopped bool
	Rows    []sql.Row
}

// Time plans a query, and runs it for at most a limit. With a limit of 0 it only plans.
func (e *Engine) Time(query string, limit time.Duration) (t Timing, err error) {
	parent, cancel := context.WithCancel(context.Background())
	defer cancel()
	ctx := e.NewContext(parent)
	bound, flags, err := e.bind(ctx, query)
	if err != nil {
		return t, err
	}
	start := measure.ProcessorTime()
	node, err := e.Analyzer.Analyze(ctx, bound, nil, flags)
	t.Planning = measure.ProcessorTime() - start
	if err != nil || limit == 0 {
		return t, err
	}
	t.Execution, err = measure.Clock(measure.ProcessorTime).Time(parent, limit, func(limited context.Context) error {
		t.Rows, err = e.run(ctx.WithContext(limited), node)
		t.Stopped = err != nil && limited.Err() != nil
		return err
	})
	if t.Stopped {
		t.Execution, err = limit, nil
	}
	return t, err
}

func (e *Engine) bind(ctx *sql.Context, query string) (sql.Node, *sql.QueryFlags, error) {
	node, _, _, flags, err := planbuilder.New(ctx, e.Analyzer.Catalog, nil).Parse(query, nil, false)
	return node, flags, err
}

func (e *Engine) run(ctx *sql.Context, node sql.Node) (rows []sql.Row, err error) {
	iter, err := e.Analyzer.ExecBuilder.Build(ctx, node, nil)
	if err != nil {
		return nil, err
	}
	return sql.RowIterToRows(ctx, iter)
}

// LargestJoin returns the most inputs that one tree of joins has in a query, as it is written.
func (e *Engine) LargestJoin(query string) (most int, err error) {
	ctx := e.NewContext(context.Background())
	bound, _, err := e.bind(ctx, query)
	if err != nil {
		return 0, err
	}
	transform.InspectWithOpaque(ctx, bound, func(_ *sql.Context, n sql.Node) bool {
		most = max(most, joined(n))
		return true
	})
	return most, nil
}

func joined(n sql.Node) int {
	if join, ok := n.(*plan.JoinNode); ok {
		return joined(join.Left()) + joined(join.Right())
	}
	return 1
}

// Explain returns a query's plan. A panic in planning is an error.
func (e *Engine) Explain(query string) (text string, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	rows, err := e.Rows("EXPLAIN PLAN " + query)
	for _, row := range rows {
		text += fmt.Sprintln(row[0])
	}
	return text, err
}
