package statistics

import (
	"math/rand/v2"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// drawEvenly takes one row at random from each of count equal stretches of some rows. That is as
// uniform as a free draw, and more even on a table that is in some order.
func drawEvenly(from, to, count int) []int {
	rows := to - from
	drawn := make([]int, min(count, rows))
	random := rand.New(rand.NewPCG(uint64(rows), uint64(count)))
	for i, start := 0, 0; i < len(drawn); i++ {
		end := (i + 1) * rows / len(drawn)
		drawn[i], start = from+start+random.IntN(end-start), end
	}
	return drawn
}

// drawByImportance takes up to count rows, each with a chance in proportion to its importance, or
// for certain where that would exceed one. A row's weight is the inverse of its chance.
func drawByImportance(importance []float32, count int) (drawn []int, weights []float32) {
	certain := certainImportance(importance, count)
	random := rand.New(rand.NewPCG(uint64(len(importance)), uint64(count)))
	// As in drawEvenly, there is one draw in each stretch that holds one expected row.
	reached, stretch, next := 0.0, 0.0, random.Float64()*certain
	for row := 0; row < len(importance) && len(drawn) < count; row++ {
		own := float64(importance[row])
		if own >= certain {
			drawn, weights = append(drawn, row), append(weights, 1)
			continue
		}
		reached += own
		hits := 0.0
		for ; reached > next; hits++ {
			stretch++
			next = (stretch + random.Float64()) * certain
		}
		if hits > 0 {
			drawn, weights = append(drawn, row), append(weights, float32(hits*certain/own))
		}
	}
	return drawn, weights
}

// certainImportance returns the importance from which a row is always drawn, so that fewer than count are.
func certainImportance(importance []float32, count int) float64 {
	total := 0.0
	for _, own := range importance {
		total += float64(own)
	}
	// Each round takes out the rows that are certain, which lowers the bar for the rest.
	room := float64(count - 1)
	bar := total / room
	for before := -1.0; ; {
		certain, taken, limit := 0.0, 0.0, float32(bar)
		for _, own := range importance {
			if own > limit {
				certain, taken = certain+1, taken+float64(own)
			}
		}
		if certain <= before+room/100 || certain >= room {
			return bar
		}
		before, bar = certain, (total-taken)/(room-certain)
	}
}

// drawnRows lists the rows of each segment that are in a sample.
type drawnRows [][]int32

// locate finds ascending rows of a table in its segments.
func locate(sizes, rows []int) drawnRows {
	drawn := make(drawnRows, len(sizes))
	segment, start := 0, 0
	for _, row := range rows {
		for row >= start+sizes[segment] {
			start += sizes[segment]
			segment++
		}
		drawn[segment] = append(drawn[segment], int32(row-start))
	}
	return drawn
}

func (d drawnRows) from(t types.Type, parts []*vector.Vector) *vector.Vector {
	var gathered []*vector.Vector
	for i, rows := range d {
		if len(rows) > 0 {
			gathered = append(gathered, parts[i].Gather(rows))
		}
	}
	return vector.Concat(t, gathered...)
}
