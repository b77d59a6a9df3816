package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

// contest is one query on one system, as written and as rewritten.
type contest struct {
	workload, query     string
	original, rewritten attempt
	shape               rewrite.Shape
	// differs is set when the system's own answer is not Riffle's, and wrong when the rewritten query's is not.
	differs, wrong error
}

// attempt is the runs of one text.
type attempt struct {
	rows  [][]types.Value
	times []time.Duration
	err   error
}

func (a *attempt) median() time.Duration { return measure.Median(a.times) }

// run runs a text once more, unless it has failed, and returns how long that took.
func (a *attempt) run(ctx context.Context, s systems.System, text string, limit time.Duration) (elapsed time.Duration) {
	if a.err == nil {
		a.rows, elapsed, a.err = s.Query(ctx, text, limit)
		a.times = append(a.times, elapsed)
	}
	return elapsed
}

// planned is a query with Riffle's plan and rows.
type planned struct {
	query
	workload string
	plan     *operators.Plan
	rows     [][]types.Value
}

// rewriteAll runs each workload on each system, one system at a time, and prints Markdown.
func rewriteAll(ctx context.Context, c config, out io.Writer) error {
	// Riffle's copy of the tables must leave the other system its memory.
	const tightHeap = 20
	defer debug.SetGCPercent(debug.SetGCPercent(tightHeap))
	suites, err := planWorkloads(ctx, c)
	for _, s := range suites {
		defer s.remove()
	}
	if err != nil {
		return err
	}
	debug.FreeOSMemory()
	var boards []scoreboard
	for _, name := range c.rewrite {
		s, err := startSystem(ctx, sql.Dialect(name), c, systems.ByteOrder)
		if err != nil {
			return err
		}
		start := time.Now()
		contests, err := rewriteOn(ctx, c, s, sql.Dialect(name), suites)
		boards = append(boards, scoreboard{s.Version(), contests})
		s.Close()
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s took %s\n", s.Version(), time.Since(start).Round(time.Second))
	}
	return printContests(out, c, boards)
}

// suite is a database, and the queries of the workloads that read it.
type suite struct {
	db      *riffle.DB
	queries []planned
	// files is the folder of Parquet files that it was loaded from, if any, until remove is called.
	files  string
	remove func()
}

func planWorkloads(ctx context.Context, c config) ([]*suite, error) {
	var suites []*suite
	byTables, bases := map[string]*suite{}, map[string]workload{}
	for _, name := range c.workloads {
		tables := tablesOf[name]
		if byTables[tables] == nil {
			base, remove, err := openWorkload(ctx, c, tables)
			if err != nil {
				return suites, err
			}
			s := &suite{remove: remove}
			suites = append(suites, s)
			byTables[tables], bases[tables] = s, base
			if folder, ok := base.(folderWorkload); ok {
				s.files = filepath.Join(folder.dir, "data")
			}
			s.db, err = loadRiffle(ctx, c, base)
			if err != nil {
				return suites, err
			}
		}
		if err := byTables[tables].add(ctx, c, name, queriesOn(bases[tables], name)); err != nil {
			return suites, err
		}
	}
	return suites, nil
}

func loadRiffle(ctx context.Context, c config, w workload) (*riffle.DB, error) {
	db, err := riffle.Open()
	if err != nil {
		return nil, err
	}
	if err := apply(db.Set, c.settings); err != nil {
		return nil, err
	}
	return db, w.loadRiffle(ctx, db)
}

func (s *suite) add(ctx context.Context, c config, name string, w workload) error {
	queries, err := w.queries()
	for _, q := range queries {
		if !c.selected(q.name) {
			continue
		}
		result, err := s.db.Query(ctx, q.text)
		if err != nil {
			return fmt.Errorf("%s %s: %w", name, q.name, err)
		}
		s.queries = append(s.queries, planned{q, name, result.Plan, result.Values()})
	}
	return err
}

// loadInto gives a system the suite's tables. Spark reads files where they lie.
func (s *suite) loadInto(ctx context.Context, system systems.System) error {
	if spark, ok := system.(*systems.Spark); ok && s.files != "" {
		return spark.ReadFolder(ctx, s.files)
	}
	return system.Load(ctx, s.db)
}

// rewriteText does what riffle rewrite does.
func rewriteText(ctx context.Context, db *riffle.DB, dialect sql.Dialect, text string, shape rewrite.Shape) (*rewrite.Statement, error) {
	rewriter, err := rewrite.New(dialect, db.Optimizer())
	if err != nil {
		return nil, err
	}
	query, err := sql.ParseOne(text)
	if err != nil {
		return nil, err
	}
	return rewriter.Rewrite(ctx, query, db.Catalog().In(db.Settings().TimeZone), db.OptimizerSettings(), shape)
}

func rewriteOn(ctx context.Context, c config, s systems.System, dialect sql.Dialect, suites []*suite) (contests []*contest, err error) {
	for _, suite := range suites {
		if err := errors.Join(suite.loadInto(ctx, s), s.Steer(ctx, nil, true)); err != nil {
			return nil, err
		}
		for i, q := range suite.queries {
			// The system's first run of all is not a fair one.
			if len(contests) == 0 {
				_, _, _ = s.Query(ctx, q.text, c.limit)
			}
			result := &contest{workload: q.workload, query: q.name}
			statement, err := rewriteText(ctx, suite.db, dialect, q.text, c.shape)
			if err != nil {
				statement, result.rewritten.err = &rewrite.Statement{}, err
			}
			if err := result.compete(ctx, c, s, q, statement, i%2 == 1); err != nil {
				return nil, err
			}
			contests = append(contests, result)
			fmt.Fprintf(os.Stderr, "%s, %s %s: %s, rewritten %s %s\n", s.Version(), q.workload, q.name, result.original.cell(), result.rewrittenCell(), result.remark())
		}
	}
	return contests, nil
}

// compete runs the two texts equally often. Which goes first alternates, since it warms the system for the other.
func (r *contest) compete(ctx context.Context, c config, s systems.System, q planned, statement *rewrite.Statement, rewrittenFirst bool) error {
	r.shape = statement.Shape
	var spent time.Duration
	for round := 0; round < c.repeats && spent < c.enough; round++ {
		for _, rewritten := range []bool{rewrittenFirst, !rewrittenFirst} {
			a, text, settings := &r.original, q.text, []string(nil)
			if rewritten {
				a, text, settings = &r.rewritten, statement.SQL, statement.Settings
			}
			if err := s.Steer(ctx, settings, !rewritten); err != nil {
				return err
			}
			spent += a.run(ctx, s, text, c.limit)
		}
		rewrittenFirst = !rewrittenFirst
	}
	r.wrong = r.rewritten.err
	if r.wrong == nil {
		r.wrong = reference.CompareAnswer(q.plan.Query, q.rows, r.rewritten.rows)
	}
	if r.original.err == nil && r.rewritten.err == nil {
		r.differs = reference.CompareAnswer(q.plan.Query, unrounded(r.original.rows, r.rewritten.rows), r.rewritten.rows)
	}
	return ctx.Err()
}

// unrounded replaces each decimal that is a rounding of a float in the same column of exact. A
// system's own avg and division keep a fixed number of places, where Riffle's give a float.
func unrounded(rows, exact [][]types.Value) [][]types.Value {
	hasFloats := map[int]bool{}
	for _, row := range exact {
		for j, v := range row {
			if v.Kind() == types.KindFloat64 {
				hasFloats[j] = true
			}
		}
	}
	for i, row := range rows {
		for j, v := range row {
			if v.Kind() != types.KindDecimal || i >= len(exact) || !hasFloats[j] {
				continue
			}
			x, _ := v.AsFloat()
			_, places, _ := strings.Cut(v.String(), ".")
			near := func(other []types.Value) bool {
				return other[j].Kind() == types.KindFloat64 && math.Abs(other[j].Float()-x) <= max(math.Pow10(-len(places)), 1e-6*math.Abs(x))
			}
			if near(exact[i]) {
				row[j] = exact[i][j]
			} else if exact[i][j].Kind() != types.KindDecimal {
				if at := slices.IndexFunc(exact, near); at >= 0 {
					row[j] = exact[at][j]
				}
			}
		}
	}
	return rows
}
