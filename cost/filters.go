package cost

import (
	"math"
	"slices"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// filters are the runtime filters that reach a group from the joins above it. To keep a group's
// situations few, they are only the strongest three, each with its share rounded to a power of √2.
// The strongest is first.
type filters [3]filter

// filter is a strength followed by a column, or 0 for none. It passes 2^(-strength/2) of the rows.
type filter uint32

const (
	columnBits, strengthBits = 14, 5
	filterBits               = columnBits + strengthBits
	mostStrength             = 1<<strengthBits - 1
	// leak is the share of unwanted rows that is taken to get through, as it does a Bloom filter. So
	// a selective join is still worth doing before those that its filter passes through.
	leak = 0.005
	// A table of under leastFiltered rows is read in one batch, filtered or not.
	leastFiltered = 2048
)

func (f filter) col() operators.ColID { return operators.ColID(f & (1<<columnBits - 1)) }
func (f filter) strength() int        { return int(f >> columnBits) }

func shareOf(strength int) float64 {
	return [2]float64{1, 1 / math.Sqrt2}[strength%2] / float64(uint64(1)<<(strength/2))
}

func strengthOf(share float64) int {
	if !(share <= tuning.WeakFilterShare) {
		return 0
	}
	return int(min(math.Round(-2*math.Log2(share)), mostStrength))
}

// strength is that of all the filters together, which are taken to be independent.
func (fs filters) strength() int  { return fs[0].strength() + fs[1].strength() + fs[2].strength() }
func (fs filters) share() float64 { return shareOf(fs.strength()) }

// rows returns how many of a group's rows pass.
func (fs filters) rows(g *memo.Group) float64 {
	rows := g.Rows()
	return max(rows*(leak+(1-leak)*fs.share()), min(rows, 1))
}

// classOf returns the columns of g that equal col, or none. Unlike Classes.Of, it never allocates.
func classOf(g *memo.Group, col operators.ColID) operators.ColSet {
	for _, class := range g.Props().Equal {
		if class.Contains(col) {
			return class
		}
	}
	return operators.ColSet{}
}

// with adds a filter on a column of g. It adds none for column 0.
func (fs filters) with(g *memo.Group, col operators.ColID, strength int) filters {
	if col == 0 || strength == 0 {
		return fs
	}
	if first := classOf(g, col).First(); first != 0 {
		col = first
	}
	if col >= 1<<columnBits {
		return fs
	}
	last := len(fs) - 1
	if i := slices.IndexFunc(fs[:], func(f filter) bool { return f.col() == col }); i >= 0 {
		last, strength = i, min(strength+fs[i].strength(), mostStrength)
	}
	fs[last] = max(fs[last], filter(strength<<columnBits)|filter(col))
	for ; last > 0 && fs[last] > fs[last-1]; last-- {
		fs[last], fs[last-1] = fs[last-1], fs[last]
	}
	return fs
}
