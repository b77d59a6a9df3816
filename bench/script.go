package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/testkit/suites"
)

// scriptWorkload has both engines make its tables by the same statements.
type scriptWorkload struct {
	title, setup string
	list         []query
	// dir, if set, is a folder that its statements write to.
	dir string
	// timedOnly is set where DuckDB's answers may differ, or it may have none.
	timedOnly bool
}

func (w scriptWorkload) String() string { return w.title }

func (w scriptWorkload) loadRiffle(ctx context.Context, db *riffle.DB) error {
	return db.Exec(ctx, w.setup)
}

func (w scriptWorkload) loadDuckDB(ctx context.Context, db *duckDB) error {
	return db.exec(ctx, w.setup)
}

func (w scriptWorkload) queries() ([]query, error) { return w.list, nil }

// scripts has the workloads that are not on a benchmark's tables. Each takes the scale factor and an empty folder.
var scripts = map[string]func(ctx context.Context, scale float64, dir string) (scriptWorkload, error){
	"events": eventsWorkload, "files": filesWorkload, "cliffs": cliffsWorkload, "functions": functionsWorkload, "operators": operatorsWorkload,
}

// ownScript reads a file of queries/, in which {5000000} is that number times the scale factor.
func ownScript(name string, scale float64) (setup string, queries []query, err error) {
	text, err := ownQueries.ReadFile("queries/" + name + ".sql")
	setup, queries = parseScript(regexp.MustCompile(`\{\d+\}`).ReplaceAllStringFunc(string(text), func(hole string) string {
		n, _ := strconv.ParseFloat(strings.Trim(hole, "{}"), 64)
		return strconv.Itoa(max(int(n*scale), 1))
	}))
	return setup, queries, err
}

func eventsWorkload(_ context.Context, scale float64, _ string) (w scriptWorkload, err error) {
	w.title = fmt.Sprintf("Product analytics at scale factor %g", scale)
	w.setup, w.list, err = ownScript("events", scale)
	return w, err
}

// filesWorkload writes and loads the table of events.
func filesWorkload(ctx context.Context, scale float64, dir string) (scriptWorkload, error) {
	w, err := eventsWorkload(ctx, scale, dir)
	if err != nil {
		return w, err
	}
	setup, queries, err := ownScript("files", scale)
	inDir := strings.NewReplacer("{dir}", strings.ReplaceAll(dir, "'", "''"))
	w.title, w.dir, w.list, w.setup = fmt.Sprintf("Files of events at scale factor %g", scale), dir, queries, w.setup+inDir.Replace(setup)
	for i := range queries {
		queries[i].text = inDir.Replace(queries[i].text)
	}
	return w, err
}

func cliffsWorkload(context.Context, float64, string) (scriptWorkload, error) {
	w := scriptWorkload{title: "The cliffs of the first release"}
	dir, err := suites.Find("cliffs")
	if err != nil {
		return w, err
	}
	w.list, err = queriesIn(dir)
	for i := range w.list {
		setup, measured, _ := strings.Cut(w.list[i].text, "-- measure")
		w.setup, w.list[i].text = w.setup+setup, measured
	}
	return w, err
}

// scattered returns an expression of i that is spread over 0 to 2^31 as if at random. Each salt gives another.
func scattered(i string, salt int) string {
	return fmt.Sprintf("((%s * %d %% 2147483629) * (%[1]s %% 46337 + %[3]d) %% 2147483647)", i, 48271+2*salt*7919, 104729+salt)
}
