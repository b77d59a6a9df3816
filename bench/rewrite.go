package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

// enoughTime is how long a query's runs may take together before no more are made.
const enoughTime = 250 * time.Millisecond

// contest is one query on one system, as written and as rewritten.
type contest struct {
	workload, query     string
	original, rewritten attempt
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

func (a *attempt) wantsMore(repeats int) bool {
	var spent time.Duration
	for _, t := range a.times {
		spent += t
	}
	return a.err == nil && len(a.times) < repeats && spent < enoughTime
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
	suites, err := planWorkloads(ctx, c)
	if err != nil {
		return err
	}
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
}

func planWorkloads(ctx context.Context, c config) ([]*suite, error) {
	var suites []*suite
	byTables, bases := map[string]*suite{}, map[string]workload{}
	for _, name := range c.workloads {
		tables := tablesOf(name)
		if byTables[tables] == nil {
			base, remove, err := openWorkload(ctx, c, tables)
			if err != nil {
				return nil, err
			}
			defer remove()
			db, err := loadRiffle(ctx, c, base)
			if err != nil {
				return nil, err
			}
			byTables[tables], bases[tables] = &suite{db: db}, base
			suites = append(suites, byTables[tables])
		}
		w := bases[tables]
		if name != tables {
			w = ownWorkload{w, name}
		}
		if err := byTables[tables].add(ctx, c, name, w); err != nil {
			return nil, err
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
	// This is how riffle rewrite plans.
	disabled := strings.Join(append(db.Settings().DisabledRules, "runtimefilter"), ",")
	return db, errors.Join(db.Set("disabled_rules", disabled), w.loadRiffle(ctx, db))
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

func rewriteOn(ctx context.Context, c config, s systems.System, dialect sql.Dialect, suites []*suite) (contests []*contest, err error) {
	for _, suite := range suites {
		if err := s.Load(ctx, suite.db); err != nil {
			return nil, err
		}
		for i, q := range suite.queries {
			// The system's first run of all is not a fair one.
			if len(contests) == 0 {
				_, _, _ = s.Query(ctx, q.text, c.limit)
			}
			result, err := compete(ctx, c, s, dialect, q, i%2 == 1)
			if err != nil {
				return nil, err
			}
			contests = append(contests, result)
			fmt.Fprintf(os.Stderr, "%s, %s %s: %s, rewritten %s %s\n", s.Version(), q.workload, q.name, result.original.cell(), result.rewritten.cell(), result.remark())
		}
	}
	return contests, nil
}

// compete runs the two texts in turn. Which goes first alternates, since it warms the system for the other.
func compete(ctx context.Context, c config, s systems.System, dialect sql.Dialect, q planned, rewrittenFirst bool) (*contest, error) {
	result := &contest{workload: q.workload, query: q.name}
	texts, attempts := map[bool]string{false: q.text}, map[bool]*attempt{false: &result.original, true: &result.rewritten}
	texts[true], result.rewritten.err = dialect.FormatPlan(q.plan)
	for range c.repeats {
		for _, rewritten := range []bool{rewrittenFirst, !rewrittenFirst} {
			if a := attempts[rewritten]; a.wantsMore(c.repeats) {
				if err := s.Steer(ctx, rewritten); err != nil {
					return nil, err
				}
				var elapsed time.Duration
				a.rows, elapsed, a.err = s.Query(ctx, texts[rewritten], c.limit)
				a.times = append(a.times, elapsed)
			}
		}
	}
	result.wrong = result.rewritten.err
	if result.wrong == nil {
		result.wrong = reference.CompareAnswer(q.plan.Query, q.rows, result.rewritten.rows)
	}
	if result.original.err == nil && result.rewritten.err == nil {
		result.differs = reference.CompareAnswer(q.plan.Query, unrounded(result.original.rows, result.rewritten.rows), result.rewritten.rows)
	}
	return result, ctx.Err()
}

// unrounded replaces each decimal that is a rounding of a float in the same column of exact. A
// system's own avg and division keep a fixed number of places, where Riffle's give a float.
func unrounded(rows, exact [][]types.Value) [][]types.Value {
	for i, row := range rows {
		for j, v := range row {
			if v.Kind() != types.KindDecimal || i >= len(exact) {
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
