package statistics

import (
	"math/rand/v2"

	"github.com/riffle/riffle/vector"
)

// drawnRows lists the rows of each segment that are in a sample.
type drawnRows [][]int32

// drawRows takes one row at random from each of count equal stretches of the table. That is as
// uniform as a free draw, and more even on a table that is in some order.
func drawRows(sizes []int, rows, count int) drawnRows {
	count = min(count, rows)
	random := rand.New(rand.NewPCG(uint64(rows), uint64(count)))
	drawn := make(drawnRows, len(sizes))
	segment, start := 0, 0
	for i := range count {
		from, to := i*rows/count, (i+1)*rows/count
		row := from + random.IntN(to-from)
		for row >= start+sizes[segment] {
			start += sizes[segment]
			segment++
		}
		drawn[segment] = append(drawn[segment], int32(row-start))
	}
	return drawn
}

func (d drawnRows) from(c column) *vector.Vector {
	var parts []*vector.Vector
	for i, rows := range d {
		if len(rows) > 0 {
			parts = append(parts, c.parts[i].Gather(rows))
		}
	}
	return vector.Concat(c.typ, parts...)
}
