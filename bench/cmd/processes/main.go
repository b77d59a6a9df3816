// Command processes times each query as a whole process, from its start to its exit, in Riffle and
// in DuckDB on the same Parquet files. It compares their rows, and reports their peak memory.
package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type config struct {
	riffle, data, queries, only, limit string
	threads, repeats                   int
	// temp is where both spill.
	temp string
}

func main() {
	var err error
	if len(os.Args) == 5 && os.Args[1] == asDuckDB {
		err = runDuckDB(context.Background(), os.Args[2], os.Args[3], os.Args[4])
	} else {
		err = run(context.Background(), os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	var c config
	flag.StringVar(&c.riffle, "riffle", "riffle", "the riffle `COMMAND`")
	flag.StringVar(&c.data, "data", "", "the `DIR` of Parquet files")
	flag.StringVar(&c.queries, "queries", "", "the `DIR` of .sql files")
	flag.StringVar(&c.only, "only", "", "run only these queries, such as q01,q21")
	flag.StringVar(&c.limit, "memory-limit", "", "the limit for both, in `MB`")
	flag.IntVar(&c.threads, "threads", runtime.GOMAXPROCS(0), "threads for each")
	flag.IntVar(&c.repeats, "repeats", 3, "runs of each query, of which the median counts")
	flag.Parse()
	paths, err := filepath.Glob(filepath.Join(c.queries, "*.sql"))
	if err != nil || c.data == "" || len(paths) == 0 || c.repeats < 1 {
		return errors.New("-data must name a folder of Parquet files, -queries one of .sql files, and -repeats a positive number")
	}
	c.temp, err = os.MkdirTemp("", "riffle-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(c.temp)) }()

	fmt.Fprintf(out, "%-12s %10s %10s %6s %10s %10s\n", "query", "Riffle ms", "DuckDB ms", "ratio", "Riffle MB", "DuckDB MB")
	var logs, worst, count float64
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".sql")
		if c.only != "" && !slices.Contains(strings.Split(c.only, ","), name) {
			continue
		}
		ours, theirs, failure := c.race(ctx, path)
		if failure != nil {
			fmt.Fprintf(out, "%-12s %v\n", name, failure)
			err = errors.New("some queries failed")
			continue
		}
		ratio := ours.time.Seconds() / theirs.time.Seconds()
		logs, worst, count = logs+math.Log(ratio), max(worst, ratio), count+1
		fmt.Fprintf(out, "%-12s %10d %10d %6.2f %10d %10d %s\n", name, ours.time.Milliseconds(), theirs.time.Milliseconds(), ratio,
			ours.peak>>20, theirs.peak>>20, difference(ours.rows, theirs.rows))
	}
	fmt.Fprintf(out, "geometric mean %.2f, worst %.2f\n", math.Exp(logs/count), worst)
	return err
}

// outcome is one run of a process.
type outcome struct {
	time time.Duration
	peak int64
	rows []byte
}

// race returns each system's run with the median time.
func (c config) race(ctx context.Context, path string) (ours, theirs outcome, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return ours, theirs, err
	}
	self, err := os.Executable()
	if err != nil {
		return ours, theirs, err
	}
	query := strings.ReplaceAll(string(text), "{temp}", c.temp)
	commands := [2][]string{
		{c.riffle, "sql", "--data", c.data, "--format", "csv", "-c", query, "--set", "threads=" + strconv.Itoa(c.threads), "--set", "temp_directory=" + c.temp},
		{self, asDuckDB, c.data, fmt.Sprintf("SET threads = %d; SET temp_directory = %s;", c.threads, literal(c.temp)), query},
	}
	if c.limit != "" {
		commands[0] = append(commands[0], "--set", "memory_limit="+c.limit+"MB")
		commands[1][3] += "SET memory_limit = " + literal(c.limit+"MiB") + ";"
	}
	var runs [2][]outcome
	for range c.repeats {
		for system, command := range commands {
			o, err := start(ctx, command)
			if err != nil {
				return ours, theirs, fmt.Errorf("%s: %w", [...]string{"Riffle", "DuckDB"}[system], err)
			}
			runs[system] = append(runs[system], o)
		}
	}
	for _, all := range runs {
		slices.SortFunc(all, func(a, b outcome) int { return int(a.time - b.time) })
	}
	return runs[0][c.repeats/2], runs[1][c.repeats/2], nil
}

func start(ctx context.Context, command []string) (o outcome, err error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &complaint
	began := time.Now()
	o.rows, err = cmd.Output()
	o.time = time.Since(began)
	if err != nil {
		first, _, _ := strings.Cut(complaint.String(), "\n")
		return o, fmt.Errorf("%w: %s", err, first)
	}
	// Linux counts it in kilobytes.
	o.peak = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	return o, nil
}

// difference describes how two results in CSV differ, or is empty. DuckDB divides in floating point, so numbers may differ a little.
func difference(ours, theirs []byte) string {
	const tolerance = 1e-9
	same := func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= tolerance*math.Abs(y)
	}
	var tables [2][][]string
	for i, text := range [][]byte{ours, theirs} {
		rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		if err != nil {
			return err.Error()
		}
		tables[i] = rows[min(len(rows), 1):]
	}
	equal := func() bool {
		return slices.EqualFunc(tables[0], tables[1], func(a, b []string) bool { return slices.EqualFunc(a, b, same) })
	}
	if equal() {
		return ""
	}
	for _, rows := range tables {
		slices.SortFunc(rows, slices.Compare)
	}
	if equal() {
		return "the same rows in another order"
	}
	return "THE ROWS DIFFER"
}
