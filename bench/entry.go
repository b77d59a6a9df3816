package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

// entry is a query with what has been measured of it. Riffle's times include its planning.
type entry struct {
	query
	riffle, planning, duck, other times
	// want is DuckDB's answer, until Riffle's has been compared with it.
	want    [][]types.Value
	verdict string
	// invalid is set for a query that Riffle and PostgreSQL both refuse, and peerless for one that DuckDB lacks.
	invalid, peerless bool
	err               error
}

type times []time.Duration

// ms returns the median in milliseconds.
func (t times) ms() float64 { return measure.Median(t).Seconds() * 1000 }

func (e *entry) ratio() float64 { return e.riffle.ms() / e.duck.ms() }

// badness orders entries: failures, then by ratio, and last those without one.
func (e *entry) badness() float64 {
	switch {
	case e.err != nil:
		return math.Inf(1)
	case e.invalid || e.peerless:
		return -1 / e.riffle.ms()
	}
	return e.ratio()
}

// measure runs a query on the engines that are loaded. It takes them in turn, so that all meet the same conditions.
func (r *racers) measure(ctx context.Context, e *entry) {
	if e.err == nil {
		e.err = r.check(ctx, e)
	}
	// Millions of converted values would otherwise be collected in Riffle's time.
	if len(e.want) > manyRows && r.riffle != nil {
		e.want = nil
		runtime.GC()
	}
	for i := 0; i < r.repeats && e.err == nil && !e.invalid; i++ {
		e.err = r.time(ctx, e)
	}
}

const manyRows = 10_000

// check runs a query once on each engine, which also warms them up.
func (r *racers) check(ctx context.Context, e *entry) error {
	if r.duck != nil {
		if err := r.askDuckDB(ctx, e); err != nil {
			return err
		}
	}
	for _, db := range []*riffle.DB{r.riffle, r.other} {
		if db == nil {
			continue
		}
		if err := r.compare(ctx, db, e); err != nil {
			return err
		}
	}
	return nil
}

// askDuckDB gives DuckDB the query's own words if it takes them, and otherwise Riffle's spelling for it.
func (r *racers) askDuckDB(ctx context.Context, e *entry) (err error) {
	if !r.script.timedOnly {
		e.want, err = r.duck.values(ctx, e.text)
		return cmp.Or(err, r.duck.exec(ctx, cmp.Or(e.undo, "SELECT 1")))
	}
	if r.duck.exec(ctx, e.text) == nil {
		e.forDuckDB = ""
	} else {
		e.peerless = r.duck.exec(ctx, e.duckText()) != nil
	}
	return nil
}

// compare sets the verdict on Riffle's answer.
func (r *racers) compare(ctx context.Context, db *riffle.DB, e *entry) error {
	got, err := db.Query(ctx, e.text)
	if own, ok := errors.AsType[*types.Error](err); ok && r.unvetted {
		_, refusal := r.askPostgres(ctx, e.text)
		if other, ok := errors.AsType[*types.Error](refusal); ok && other.State == own.State {
			e.invalid, e.verdict = true, "PostgreSQL refuses it too: "+own.Message
			return nil
		}
	}
	if err != nil || got.Command != "SELECT" || r.alone || r.script.timedOnly {
		return cmp.Or(err, db.Exec(ctx, e.undo))
	}
	e.verdict = fmt.Sprintf("equal, %d rows", got.Len())
	difference := reference.CompareAnswer(got.Plan.Query, e.want, got.Values())
	if difference == nil {
		return nil
	}

	// DuckDB divides decimals in floating point, so it is not always right.
	ducks := e.want
	e.want, err = r.askPostgres(ctx, e.text)
	if err != nil {
		return errors.Join(difference, err)
	}
	e.verdict = fmt.Sprintf("equal to PostgreSQL's and not DuckDB's, %d rows", got.Len())
	difference = reference.CompareAnswer(got.Plan.Query, e.want, got.Values())
	if difference != nil && r.unvetted && reference.CompareAnswer(got.Plan.Query, e.want, ducks) != nil {
		e.verdict = "UNDECIDED: the three systems give three answers"
		return nil
	}
	return difference
}

// askPostgres runs a query on a server of its own, with the tables that the query names.
func (r *racers) askPostgres(ctx context.Context, text string) ([][]types.Value, error) {
	const limit = 10 * time.Minute
	server, err := systems.StartPostgres(ctx, r.threads, systems.ByteOrder)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	named := slices.DeleteFunc(systems.SchemasOf(r.riffle), func(s *catalog.Schema) bool { return !strings.Contains(strings.ToLower(text), s.Name) })
	if err := server.LoadTables(ctx, r.riffle, named); err != nil {
		return nil, err
	}
	rows, _, err := server.Query(ctx, text, limit)
	return rows, err
}

func (r *racers) time(ctx context.Context, e *entry) error {
	if r.riffle != nil {
		start := r.clock()
		result, err := r.riffle.Query(ctx, e.text)
		if err != nil {
			return err
		}
		e.riffle, e.planning = append(e.riffle, r.clock()-start), append(e.planning, result.PlanTime)
		if err := r.riffle.Exec(ctx, e.undo); err != nil {
			return err
		}
	}
	if r.duck != nil && !e.peerless {
		elapsed, err := r.duck.time(ctx, e.duckText(), r.clock)
		if err == nil && e.undo != "" {
			err = r.duck.exec(ctx, e.undo)
		}
		if err != nil {
			return err
		}
		e.duck = append(e.duck, elapsed)
	}
	if r.other == nil {
		return nil
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(r.otherThreads))
	start := r.clock()
	_, err := r.other.Query(ctx, e.text)
	e.other = append(e.other, r.clock()-start)
	return cmp.Or(err, r.other.Exec(ctx, e.undo))
}

var started = time.Now()

// clock returns the time so far: on the wall, or under --cpu on all the processors.
func (c config) clock() time.Duration {
	var usage syscall.Rusage
	if c.cpu && syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return time.Since(started)
}
