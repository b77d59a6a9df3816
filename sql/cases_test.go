package sql_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// TestCases runs the files in testdata/cases, each on its own copy of testdata/fixture.sql.
// Their commands are:
//
//	run    a statement; prints its rows, sorted unless it has an order, or its error. The reference
//	       evaluator gives these, and the optimizer and engine must agree with it
//	types  a query; prints its columns' names and types, and its parameters' types
//	plan   a query; prints its logical plan
func TestCases(t *testing.T) {
	fixture := readFile(t, "testdata/fixture.sql")
	datadriven.Walk(t, "testdata/cases", func(t *testing.T, path string) {
		db := newDatabase(t, fixture)
		whole, err := riffle.Open()
		require.NoError(t, err)
		require.NoError(t, whole.Exec(t.Context(), fixture))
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
			query, isQuery := bound.(*sql.Query)
			if isQuery {
				checkPlans(t, whole, d.Input, query, rows, err)
			} else if err == nil {
				require.NoError(t, whole.Exec(t.Context(), d.Input))
			}
			if err != nil {
				return errorText(t, err)
			}
			return rowsText(rows, isQuery && query.Plan.Root.Op.(*operators.Output).Ordering != nil)
		})
	})
}

// checkPlans compares the default plan and a few random ones with the reference evaluator.
func checkPlans(t *testing.T, whole *riffle.DB, text string, query *sql.Query, want [][]types.Value, wantErr error) {
	for seed := range 4 {
		require.NoError(t, whole.Set("random_plan", strconv.Itoa(seed)))
		result, err := whole.Query(t.Context(), text)
		if wantErr != nil {
			assert.Error(t, err, text)
		} else if assert.NoError(t, err, text) {
			assert.NoError(t, reference.CompareAnswer(query.Plan, want, result.Values()), text)
		}
	}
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
