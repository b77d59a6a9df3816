package calibrate

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
)

func TestFitHostFindsTheTimeForARow(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	defer db.Close()
	const perRow = 70
	var runs []HostRun
	for i := 1; i <= Folds; i++ {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("CREATE TABLE t%d AS SELECT * FROM generate_series(1, %d) AS s(k)", i, 100*i)))
		plan, err := db.Plan(t.Context(), fmt.Sprint("SELECT k FROM t", i))
		require.NoError(t, err)
		runs = append(runs, HostRun{Planned: plan.Search, Time: time.Duration(perRow * 100 * i)})
	}
	result, err := FitHost(t.Context(), "made up", [][]string{{"scan_row", "index_entry"}}, runs)
	require.NoError(t, err)
	fitted := result.Profile.Coefficients()
	assert.InDelta(t, perRow, fitted["scan_row"], 0.1)
	assert.Equal(t, fitted["scan_row"], fitted["index_entry"])
	assert.Zero(t, fitted["startup"])

	_, err = FitHost(t.Context(), "", [][]string{{"scan_rows"}}, runs)
	assert.ErrorContains(t, err, `did you mean "scan_row"`)
	_, err = FitHost(t.Context(), "", [][]string{{"scan_row"}}, runs[:2])
	assert.ErrorContains(t, err, "a fit needs")
}
