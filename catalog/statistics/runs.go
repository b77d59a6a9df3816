package statistics

// A run length comes from runPairs pairs of adjacent rows, and is kept from shortestRun.
const runPairs, shortestRun = 1024, 1.5

// neighbours locates some rows of a table, and the row after each.
type neighbours struct{ first, second drawnRows }

func drawNeighbours(sizes []int, rows int) neighbours {
	// The estimator counts a small table's combinations in the sample, which is all of it.
	if rows <= sampleRows {
		return neighbours{}
	}
	drawn := drawEvenly(0, rows-1, runPairs)
	n := neighbours{first: locate(sizes, drawn)}
	for i := range drawn {
		drawn[i]++
	}
	n.second = locate(sizes, drawn)
	return n
}

// runLength compares how often a value repeats in the next row with how often it does half the table away.
func (n neighbours) runLength(c *column) float64 {
	if n.first == nil || c.unique {
		return 0
	}
	first, second := n.first.from(c.typ, c.parts), n.second.from(c.typ, c.parts)
	var pairs, near, far float64
	for row := range first.Len() {
		value, next := first.Value(row), second.Value(row)
		if value.IsNull() || next.IsNull() {
			continue
		}
		pairs++
		if value == next {
			near++
		}
		if value == first.Value((row+first.Len()/2)%first.Len()) {
			far++
		}
	}
	if length := (pairs - far) / (pairs - near + 1); length >= shortestRun {
		return length
	}
	return 0
}
