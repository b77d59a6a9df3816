// Package joinsuite holds the workloads on which join ordering is tested and timed: the Join Order
// Benchmark, which has sizes and no data, and large joins of regular shapes.
package joinsuite

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/sql"
)

// Query is a named query.
type Query struct{ Name, SQL string }

// JOB is the Join Order Benchmark. It is a catalog whose tables know their numbers of rows and hold none.
type JOB struct {
	Schema  string
	Queries []Query

	tables    map[string]*table
	functions *catalog.Functions
}

type table struct {
	schema     *catalog.Schema
	statistics catalog.Statistics
}

func (t *table) Schema() *catalog.Schema         { return t.schema }
func (t *table) Statistics() *catalog.Statistics { return &t.statistics }

// ReadJOB reads schema.sql, row-counts.tsv and queries/*.sql from a folder.
func ReadJOB(dir string) (*JOB, error) {
	schema, err := os.ReadFile(filepath.Join(dir, "schema.sql"))
	if err != nil {
		return nil, err
	}
	definitions, err := sql.ParseSchema(string(schema))
	if err != nil {
		return nil, err
	}
	job := &JOB{Schema: string(schema), tables: map[string]*table{}, functions: builtin.Functions()}
	for _, t := range definitions.Tables {
		job.tables[t.Name] = &table{schema: t}
	}
	if err := job.readCounts(filepath.Join(dir, "row-counts.tsv")); err != nil {
		return nil, err
	}
	job.Queries, err = ReadQueries(dir)
	return job, err
}

// ReadQueries reads queries/*.sql from a folder.
func ReadQueries(dir string) (queries []Query, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "queries", "*.sql"))
	if len(paths) == 0 {
		return nil, errors.Join(err, fmt.Errorf("%s has no queries/*.sql", dir))
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		queries = append(queries, Query{strings.TrimSuffix(filepath.Base(path), ".sql"), string(text)})
	}
	return queries, nil
}

func (j *JOB) readCounts(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		name, count, _ := strings.Cut(strings.TrimSpace(line), "\t")
		t, known := j.tables[name]
		rows, err := strconv.ParseFloat(count, 64)
		if !known || err != nil {
			return fmt.Errorf("%s:%d: expected a table of the schema, a tab and a number", path, i+2)
		}
		t.statistics.Rows = rows
	}
	return nil
}

// Table implements catalog.Catalog.
func (j *JOB) Table(name string) (catalog.Table, bool) {
	if t, ok := j.tables[name]; ok {
		return t, true
	}
	return nil, false
}

// View implements catalog.Catalog.
func (j *JOB) View(string) (*catalog.View, bool) { return nil, false }

// Names implements catalog.Catalog.
func (j *JOB) Names() []string { return slices.Sorted(maps.Keys(j.tables)) }

// Functions implements catalog.Catalog.
func (j *JOB) Functions() *catalog.Functions { return j.functions }

// smallTable is the size up to which Script leaves a table whole.
const smallTable = 200

// Script creates the tables and fills them with made-up values, in a share of their real sizes.
func (j *JOB) Script(share float64) string {
	var script strings.Builder
	script.WriteString(j.Schema)
	for _, name := range j.Names() {
		t := j.tables[name]
		rows := int(max(t.statistics.Rows*share, min(t.statistics.Rows, smallTable)))
		values := []string{"i"}
		for n, column := range t.schema.Columns[1:] {
			value := fmt.Sprintf("1 + i %% %d", 1+rows/(2+n))
			if !column.Type.IsInteger() {
				// These span the printable characters, so that no range of values rules out a filter.
				value = "chr((33 + i * 93 % 94)::int)"
				if column.MaxLength == 0 {
					value += " || (i % 997)::text"
				}
			}
			values = append(values, value)
		}
		fmt.Fprintf(&script, "\nINSERT INTO %s SELECT %s FROM generate_series(1, %d) g(i);", name, strings.Join(values, ", "), rows)
	}
	return script.String()
}
