package workload

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/tpch"
)

// TPCH returns TPC-H at a scale factor, with an index on each primary and foreign key.
func TPCH(scale float64) (*Workload, error) {
	dir, err := os.MkdirTemp("", "tpch")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover temporary folder does no harm
	err = tpch.Write(context.Background(), dir, scale, files.CSV, 0, nil)
	if err != nil {
		return nil, err
	}
	schemas, err := tpch.Schemas(scale)
	if err != nil {
		return nil, err
	}
	w := &Workload{}
	for _, schema := range schemas {
		w.Definitions = append(w.Definitions, definitionOf(schema))
	}
	for number := 1; number <= tpch.Queries; number++ {
		text, err := tpch.Query(number, scale, 0)
		if err != nil {
			return nil, err
		}
		// The host's binder mistakes a subquery's sum for the outer query's, if both are written alike.
		text = strings.Replace(text, "SELECT sum(ps_supplycost * ps_availqty)", "SELECT sum(ps_availqty * ps_supplycost)", 1)
		w.Queries = append(w.Queries, Query{fmt.Sprintf("Q%d", number), text})
	}
	return w, w.readRows(dir)
}

func definitionOf(schema *catalog.Schema) string {
	var parts []string
	for _, c := range schema.Columns {
		parts = append(parts, fmt.Sprintf("%s %s NOT NULL", c.Name, c.TypeName()))
	}
	listed := func(kind string, ordinals []int) string {
		var names []string
		for _, ordinal := range ordinals {
			names = append(names, schema.Columns[ordinal].Name)
		}
		return fmt.Sprintf("%s (%s)", kind, strings.Join(names, ", "))
	}
	leading := -1
	for _, key := range schema.Keys {
		parts = append(parts, listed("PRIMARY KEY", key.Columns))
		leading = key.Columns[0]
	}
	for _, key := range schema.ForeignKeys {
		if len(key.Columns) > 1 || key.Columns[0] != leading {
			parts = append(parts, listed("KEY", key.Columns))
		}
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", schema.Name, strings.Join(parts, ", "))
}

// Stats returns STATS-CEB from its folder, with an index on each column that refers to a table.
func Stats(dir string) (*Workload, error) {
	w := &Workload{}
	err := w.readDefinitions(filepath.Join(dir, "data", "schema.sql"))
	if err != nil {
		return nil, err
	}
	lines, err := readRecords(filepath.Join(dir, "queries.tsv"), '\t')
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		w.Queries = append(w.Queries, Query{strconv.Itoa(i + 1), strings.ReplaceAll(line[1], "::timestamp", "")})
	}
	return w, w.readRows(filepath.Join(dir, "data"))
}

// JOB returns the Join Order Benchmark from its folder, indexed as Stats is. Its tables have sizes, but no rows.
func JOB(dir string) (*Workload, error) {
	w := &Workload{Counts: map[string]uint64{}}
	err := w.readDefinitions(filepath.Join(dir, "schema.sql"))
	if err != nil {
		return nil, err
	}
	counts, err := readRecords(filepath.Join(dir, "row-counts.tsv"), '\t')
	if err != nil {
		return nil, err
	}
	for _, count := range counts {
		w.Counts[count[0]], err = strconv.ParseUint(count[1], 10, 64)
		if err != nil {
			return nil, err
		}
	}
	paths, err := filepath.Glob(filepath.Join(dir, "queries", "*.sql"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		// MySQL reserves these words, which the queries use as aliases.
		quoted := regexp.MustCompile(`\b(at|character)\b`).ReplaceAllString(string(text), "${1}_")
		w.Queries = append(w.Queries, Query{strings.TrimSuffix(filepath.Base(path), ".sql"), quoted})
	}
	return w, err
}

var (
	tableName       = regexp.MustCompile(`CREATE TABLE (\w+)`)
	referringColumn = regexp.MustCompile(`(\w+id) integer`)
)

func (w *Workload) readDefinitions(path string) error {
	text, err := os.ReadFile(path)
	for statement := range strings.SplitSeq(string(text), ";") {
		table := tableName.FindStringSubmatch(statement)
		if table == nil {
			continue
		}
		w.Definitions = append(w.Definitions, strings.ReplaceAll(statement, " timestamp", " datetime"))
		for _, column := range referringColumn.FindAllStringSubmatch(statement, -1) {
			w.Definitions = append(w.Definitions, fmt.Sprintf("CREATE INDEX %[2]s ON %[1]s (%[2]s)", table[1], column[1]))
		}
	}
	return err
}

func (w *Workload) readRows(dir string) error {
	w.Rows = map[string][]sql.Row{}
	paths, err := filepath.Glob(filepath.Join(dir, "*.csv"))
	for _, path := range paths {
		records, err := readRecords(path, ',')
		if err != nil {
			return err
		}
		rows := make([]sql.Row, len(records))
		for i, record := range records {
			rows[i] = make(sql.Row, len(record))
			for j, field := range record {
				if field != "" {
					rows[i][j] = field
				}
			}
		}
		w.Rows[strings.TrimSuffix(filepath.Base(path), ".csv")] = rows
	}
	return err
}

// readRecords returns the lines of a file after its header.
func readRecords(path string, separator rune) ([][]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comma = separator
	records, err := reader.ReadAll()
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return records[1:], nil
}
