// Command bench times go-mysql-server's planning and execution with its own planner, and with Riffle.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/riffle/riffle/adapters/gms"
	"github.com/riffle/riffle/adapters/gms/internal/workload"
	"github.com/riffle/riffle/workbench/measure"
)

var (
	name    = flag.String("workload", "tpch", "tpch, stats, or job, which is only planned")
	scale   = flag.Float64("sf", 0.1, "the scale factor of TPC-H")
	suites  = flag.String("suites", "../../../shared/suites", "the folder that holds stats-ceb and job")
	memory  = flag.Bool("memory", false, "keep the tables in the host's package memory, whose indexes do not seek")
	only    = flag.String("only", ".*", "a regular expression for the names of the queries to run")
	limit   = flag.Duration("limit", 10*time.Second, "the time after which a query is stopped, and counted as taking that long")
	repeats = flag.Int("repeats", 3, "the most runs of each query, of which the fastest counts; one over a second runs once")
	explain = flag.Bool("explain", false, "print both plans of each query")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func load() (*workload.Workload, error) {
	switch *name {
	case "tpch":
		return workload.TPCH(*scale)
	case "stats":
		return workload.Stats(filepath.Join(*suites, "stats-ceb"))
	case "job":
		*limit = 0
		return workload.JOB(filepath.Join(*suites, "job"))
	}
	return nil, fmt.Errorf("there is no workload %q: choose tpch, stats or job", *name)
}

func run() error {
	wanted, err := regexp.Compile("^(" + *only + ")$")
	if err != nil {
		return err
	}
	w, err := load()
	if err != nil {
		return err
	}
	queries := slices.DeleteFunc(w.Queries, func(q workload.Query) bool { return !wanted.MatchString(q.Name) })
	store, err := w.Load(!*memory)
	if err != nil {
		return err
	}
	hosts, ours := [2]*workload.Engine{store.NewEngine(), store.NewEngine()}, store.NewEngine()
	planner, err := gms.Install(ours.Engine)
	err = errors.Join(err, hosts[0].Analyze())
	if err != nil {
		return err
	}
	fmt.Printf("%s\nprocessor time in ms; > marks a query that was stopped\n", measure.Machine())
	fmt.Printf("%-5s %6s | %10s %8s %6s | %10s %8s %6s\n", "query", "tables", "plan: host", "Riffle", "ratio", "run: host", "Riffle", "ratio")
	var results []result
	for _, q := range queries {
		r, err := compare(hosts, ours, q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.Name, err)
		}
		r.print()
		results = append(results, r)
	}
	summarize(results)
	fmt.Printf("blocks of joins: %+v\n", planner.Counts())
	return nil
}

func compare(hosts [2]*workload.Engine, ours *workload.Engine, q workload.Query) (r result, err error) {
	r.name = q.Name
	// The first plan on a table samples it, which is timed apart.
	first, err := ours.Time(q.SQL, 0)
	if err != nil {
		return r, err
	}
	var hostPlan string
	r.host, hostPlan, err = bestOf(hosts, q)
	if err != nil {
		return r, fmt.Errorf("with the host's planner: %w", err)
	}
	r.ours, err = fastest(ours, q, *limit)
	if err != nil {
		return r, err
	}
	r.sampling = max(first.Planning-r.ours.Planning, 0)
	if !r.host.Stopped && !r.ours.Stopped && !slices.Equal(sortedText(r.host.Rows), sortedText(r.ours.Rows)) {
		return r, errors.New("the two planners' rows differ")
	}
	r.tables, err = ours.LargestJoin(q.SQL)
	if err == nil && *explain {
		var ourPlan string
		ourPlan, err = ours.Explain(q.SQL)
		fmt.Print(hostPlan, ourPlan)
	}
	return r, err
}

// bestOf gives the host's planner the better of its times after ANALYZE and without it. It sometimes
// plans worse with statistics, and panics on those of join keys with NULLs.
func bestOf(hosts [2]*workload.Engine, q workload.Query) (best workload.Timing, bestPlan string, err error) {
	var failures []error
	for _, host := range hosts {
		plan, err := host.Explain(q.SQL)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		allowed := *limit
		if plan == bestPlan {
			allowed = 0
		} else if bestPlan != "" {
			allowed = min(allowed, best.Execution)
		}
		t, err := fastest(host, q, allowed)
		if err != nil {
			return best, "", err
		}
		planning := min(cmp.Or(best.Planning, t.Planning), t.Planning)
		if bestPlan == "" || allowed > 0 && !t.Stopped && t.Execution < best.Execution {
			best, bestPlan = t, plan
		}
		best.Planning = planning
	}
	if bestPlan == "" {
		err = errors.Join(failures...)
	}
	return best, bestPlan, err
}

func fastest(engine *workload.Engine, q workload.Query, allowed time.Duration) (best workload.Timing, err error) {
	for run := range max(*repeats, 1) {
		if best.Execution > time.Second {
			allowed = 0
		}
		if allowed > 0 {
			runtime.GC()
		}
		t, err := engine.Time(q.SQL, allowed)
		if err != nil {
			return best, err
		}
		planning := min(cmp.Or(best.Planning, t.Planning), t.Planning)
		if run == 0 || allowed > 0 && t.Execution < best.Execution {
			best = t
		}
		best.Planning = planning
		if best.Planning > time.Second {
			break
		}
	}
	return best, nil
}

func sortedText(rows []sql.Row) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = textOf(row)
	}
	slices.Sort(texts)
	return texts
}

// textOf rounds floats, whose sums depend on the order of the rows.
func textOf(row sql.Row) (text string) {
	for _, v := range row {
		if f, ok := v.(float64); ok {
			v = fmt.Sprintf("%.9g", f)
		}
		text += fmt.Sprint(v, "|")
	}
	return text
}
