package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/tpch"
)

// workload is some tables, and queries on them.
type workload interface {
	fmt.Stringer
	loadRiffle(ctx context.Context, db *riffle.DB) error
	loadDuckDB(ctx context.Context, db *duckDB) error
	queries() ([]query, error)
}

type query struct {
	name, text string
	// forDuckDB, if set, is the text in DuckDB's words. Undo is run after each run of a statement, and is not timed.
	forDuckDB, undo string
}

func (q query) duckText() string { return cmp.Or(q.forDuckDB, q.text) }

// queriesOn returns the workload of a name, given the benchmark whose tables it reads.
func queriesOn(tables workload, name string) workload {
	switch {
	case name == tablesOf[name]:
		return tables
	case strings.HasPrefix(name, "sqlstorm"):
		return stormWorkload{tables, tablesOf[name]}
	}
	return ownWorkload{tables, name}
}

// tpchWorkload has each engine make the data with its own generator.
type tpchWorkload struct {
	scale float64
	seeds []uint
}

func (w tpchWorkload) String() string { return fmt.Sprintf("TPC-H at scale factor %g", w.scale) }

func (w tpchWorkload) loadRiffle(ctx context.Context, db *riffle.DB) error {
	return db.Update(ctx, func(tx *storage.Tx) error { return tpch.Load(tx, w.scale, nil) })
}

func (w tpchWorkload) loadDuckDB(ctx context.Context, db *duckDB) error {
	return db.exec(ctx, fmt.Sprintf("CALL dbgen(sf = %g)", w.scale))
}

func (w tpchWorkload) queries() ([]query, error) {
	var queries []query
	for _, seed := range w.seeds {
		for number := 1; number <= tpch.Queries; number++ {
			text, err := tpch.Query(number, w.scale, uint64(seed))
			if err != nil {
				return nil, err
			}
			name := fmt.Sprintf("q%02d", number)
			if seed != 0 {
				name += fmt.Sprintf("/%d", seed)
			}
			queries = append(queries, query{name: name, text: text})
		}
	}
	return queries, nil
}

// folderWorkload has each engine load a folder that export wrote, or one like it.
type folderWorkload struct{ dir, title string }

func (w folderWorkload) String() string { return w.title }

func (w folderWorkload) loadRiffle(ctx context.Context, db *riffle.DB) error {
	_, err := db.LoadFolder(ctx, filepath.Join(w.dir, "data"), nil)
	return err
}

func (w folderWorkload) loadDuckDB(ctx context.Context, db *duckDB) error {
	names, err := namesIn(filepath.Join(w.dir, "data"), ".parquet")
	for _, name := range names {
		path := filepath.Join(w.dir, "data", name+".parquet")
		if err := db.exec(ctx, fmt.Sprintf("CREATE TABLE %s AS FROM read_parquet(%s)", quote(name, `"`), quote(path, "'"))); err != nil {
			return err
		}
	}
	return err
}

func (w folderWorkload) queries() ([]query, error) { return queriesIn(filepath.Join(w.dir, "queries")) }

func queriesIn(dir string) ([]query, error) {
	names, err := namesIn(dir, ".sql")
	var queries []query
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name+".sql"))
		if err != nil {
			return nil, err
		}
		queries = append(queries, query{name: name, text: string(text)})
	}
	return queries, err
}

// stormWorkload runs SQLStorm's queries (Schmidt et al., VLDB 2025) on a benchmark's tables.
type stormWorkload struct {
	workload
	tables string
}

func (w stormWorkload) String() string { return fmt.Sprintf("SQLStorm on %s", w.workload) }

func (w stormWorkload) queries() ([]query, error) {
	dir, err := suites.Find("sqlstorm", w.tables)
	if err != nil {
		return nil, err
	}
	return queriesIn(dir)
}

//go:embed queries
var ownQueries embed.FS

// ownWorkload runs one of the files in queries/ on another workload's tables.
type ownWorkload struct {
	workload
	name string
}

func (w ownWorkload) String() string { return fmt.Sprintf("The %s queries on %s", w.name, w.workload) }

func (w ownWorkload) queries() ([]query, error) {
	text, err := ownQueries.ReadFile("queries/" + w.name + ".sql")
	_, queries := parseScript(string(text))
	return queries, err
}

// parseScript splits a file at each "-- name:". What comes before the first makes the tables.
func parseScript(text string) (setup string, queries []query) {
	parts := strings.Split(text, "-- name: ")
	for _, part := range parts[1:] {
		name, body, _ := strings.Cut(part, "\n")
		body, undo, _ := strings.Cut(body, "-- undo: ")
		queries = append(queries, query{name: name, text: body, undo: undo})
	}
	return parts[0], queries
}

// namesIn lists the files that have an extension, without it.
func namesIn(dir, extension string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok {
			names = append(names, name)
		}
	}
	return names, err
}
