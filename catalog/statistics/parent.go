package statistics

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// mostParentTimes bounds the columns of one parent that are joined to a sample.
const mostParentTimes = 4

func (c *column) isTime() bool {
	return c.typ == types.Date || c.typ == types.Timestamp || c.typ == types.TimestampTZ
}

// timesOf returns the dates and timestamps of the rows of a parent that have some keys.
func (c *candidate) timesOf(keys *vector.Vector) (times []catalog.ParentColumn) {
	summary := c.table.Summary
	if !c.typ.IsInteger() || !keys.Type().IsInteger() || !slices.ContainsFunc(summary.columns, (*column).isTime) {
		return nil
	}
	places := c.find(keys)
	for ordinal, source := range summary.columns {
		if !source.isTime() || len(times) == mostParentTimes {
			continue
		}
		values := vector.NewBuilder(source.typ)
		for row := range keys.Len() {
			value := types.Null
			if at := places[keys.Int(row)]; at.found && !keys.IsNull(row) {
				value = source.parts[at.part].Value(at.row)
			}
			values.Append(value)
		}
		times = append(times, catalog.ParentColumn{Name: c.table.Schema.Columns[ordinal].Name, Sample: values.Finish()})
	}
	return times
}

// place is where a column has a value.
type place struct {
	found     bool
	part, row int
}

// find looks for some integers in the column.
func (c *column) find(keys *vector.Vector) map[int64]place {
	places := make(map[int64]place, keys.Len())
	// Most of a large table's keys are ruled out by their low bits, without a lookup.
	const slots = 1 << 18
	wanted := make([]bool, slots)
	for row := range keys.Len() {
		places[keys.Int(row)] = place{}
		wanted[keys.Int(row)&(slots-1)] = true
	}
	for i, part := range c.parts {
		for row := range part.Len() {
			if part.IsNull(row) || !wanted[part.Int(row)&(slots-1)] {
				continue
			}
			if _, ok := places[part.Int(row)]; ok {
				places[part.Int(row)] = place{true, i, row}
			}
		}
	}
	return places
}
