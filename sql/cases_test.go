package sql_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// TestCases runs the files in testdata/cases, each on its own copy of testdata/fixture.sql.
// Their commands are:
//
//	run    a statement; prints its rows, sorted unless it has an order, or its error
//	types  a query; prints its columns' names and types, and its parameters' types
//	plan   a query; prints its logical plan
func TestCases(t *testing.T) {
	fixture := readFile(t, "testdata/fixture.sql")
	datadriven.Walk(t, "testdata/cases", func(t *testing.T, path string) {
		db := newDatabase(t, fixture)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			bound, err := db.bind(d.Input)
			switch {
			case err != nil:
				return errorText(t, err)
			case d.Cmd == "plan":
				return explain.Logical(queryOf(bound).Plan, queryOf(bound).Plan.Root)
			case d.Cmd == "types":
				return describe(queryOf(bound))
			}
			rows, err := db.run(d.Input)
			if err != nil {
				return errorText(t, err)
			}
			query, isQuery := bound.(*sql.Query)
			return rowsText(rows, isQuery && query.Plan.Root.Op.(*operators.Output).Ordering != nil)
		})
	})
}

func errorText(t *testing.T, err error) string {
	typed, ok := errors.AsType[*types.Error](err)
	require.True(t, ok, err)
	return fmt.Sprintf("error %s: %v", typed.State, err)
}

func rowsText(rows [][]types.Value, ordered bool) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, v := range row {
			cells[j] = v.String()
		}
		lines[i] = "(" + strings.Join(cells, ", ") + ")"
	}
	if !ordered {
		slices.Sort(lines)
	}
	return strings.Join(lines, " ")
}

func describe(query *sql.Query) string {
	var parts []string
	for i, col := range query.Plan.Root.Op.(*operators.Output).Cols {
		parts = append(parts, query.Plan.Names[i]+" "+query.Plan.Column(col).Type.String())
	}
	for i, t := range query.Params {
		parts = append(parts, fmt.Sprintf("$%d %s", i+1, t))
	}
	return strings.Join(parts, ", ")
}
