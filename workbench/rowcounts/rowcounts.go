// Package rowcounts makes tables to plan for from a schema and row counts alone.
package rowcounts

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/sql"
)

// Read returns the tables that a file of SQL creates. The other file has a line for each: its name,
// then blanks or a comma, and its rows. A first line without a number is a header.
func Read(schemaPath, countsPath string) (*statistics.File, error) {
	script, err := files.ReadText(schemaPath)
	if err != nil {
		return nil, err
	}
	definitions, err := sql.ParseSchema(script)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", schemaPath, err)
	}
	counts, err := readCounts(countsPath, definitions.Tables)
	if err != nil {
		return nil, err
	}

	file := &statistics.File{}
	for _, schema := range definitions.Tables {
		rows, counted := counts[schema]
		if !counted {
			return nil, fmt.Errorf("%s has no line for the table %s", countsPath, schema.Name)
		}
		file.Tables = append(file.Tables, statistics.Counted(schema, rows))
	}
	return file, nil
}

func readCounts(path string, tables []*catalog.Schema) (map[*catalog.Schema]float64, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	counts := map[*catalog.Schema]float64{}
	for i, line := range strings.Split(text, "\n") {
		fields := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\r,\"", c) })
		if len(fields) == 0 {
			continue
		}
		at := slices.IndexFunc(tables, func(table *catalog.Schema) bool { return strings.EqualFold(table.Name, fields[0]) })
		rows, err := strconv.ParseFloat(fields[len(fields)-1], 64)
		switch {
		case i == 0 && at < 0 && err != nil:
			continue
		case len(fields) != 2 || err != nil || !(rows >= 0) || math.IsInf(rows, 1):
			return nil, fmt.Errorf("%s, line %d: expected a table and its number of rows, not %q", path, i+1, strings.TrimSpace(line))
		case at < 0:
			return nil, fmt.Errorf("%s, line %d: the schema has no table %q", path, i+1, fields[0])
		}
		if _, repeated := counts[tables[at]]; repeated {
			return nil, fmt.Errorf("%s, line %d: %s has a line already", path, i+1, fields[0])
		}
		counts[tables[at]] = rows
	}
	return counts, nil
}
