package access

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/offer"
)

// What the engine adds to a source's own costs, in nanoseconds. These are not calibrated;
// BenchmarkLookupJoin gives the times to compare them with.
const (
	probeCost = 60  // for each row whose key goes to the cache
	keyCost   = 150 // for each key that is not there
	matchCost = 40  // for each row that a key finds
)

// unknownRows stands in for the size of a source without statistics.
const unknownRows = 1000

// StoredRows estimates how many rows a source holds.
func StoredRows(table catalog.Table) float64 {
	if stats := table.Statistics(); stats != nil {
		return max(stats.Rows, 1)
	}
	return unknownRows
}

// rowsPerKey estimates how many rows one value of a key finds.
func rowsPerKey(table catalog.Table, key []int) float64 {
	outside := func(ordinal int) bool { return !slices.Contains(key, ordinal) }
	if slices.ContainsFunc(table.Schema().Keys, func(unique catalog.Key) bool { return !slices.ContainsFunc(unique.Columns, outside) }) {
		return 1
	}
	rows, stats := StoredRows(table), table.Statistics()
	for _, ordinal := range key {
		if stats != nil && ordinal < len(stats.Columns) && stats.Columns[ordinal].Distinct > 0 {
			rows /= stats.Columns[ordinal].Distinct
		} else {
			rows = math.Sqrt(rows)
		}
	}
	return max(rows, 1)
}

// LookupCost returns the cost of looking up a key for each of some rows, which have that many distinct ones.
func LookupCost(table catalog.Table, key []int, rows, distinct float64) float64 {
	declared, found := catalog.AccessOf(table), rowsPerKey(table, key)
	requests := math.Ceil(distinct / float64(cmp.Or(declared.BatchKeys, offer.DefaultBatchKeys)))
	return requests*declared.Costs.Request + distinct*(keyCost+declared.Costs.Key) +
		min(distinct*found, StoredRows(table))*declared.Costs.Row + rows*(probeCost+found*matchCost)
}

// ScanCost returns the cost of a scan in which a source gives that many rows.
func ScanCost(table catalog.Table, given float64) float64 {
	declared := catalog.AccessOf(table)
	switch read := StoredRows(table) * declared.Costs.ScannedRow; declared.Scan {
	case catalog.SourceScan:
		return declared.Costs.Request + read + given*declared.Costs.Row
	case catalog.EngineScan:
		return read
	}
	return math.Inf(1)
}
