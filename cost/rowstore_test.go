package cost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/riffle/riffle/cost"
)

func TestRowStoreProfileChargesForEachRowAndSearch(t *testing.T) {
	rows := cost.RowStoreProfile().Coefficients()
	assert.Contains(t, cost.RowStoreProfile().Machine(), "go-mysql-server")
	assert.Positive(t, rows["scan_row"])
	assert.Zero(t, rows["scan_line"], "a row is read whole")
	assert.Greater(t, rows["index_probe"]+10*rows["index_step"], rows["scan_row"])
}
