package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// With few groups, consecutive rows often add to the same one, and each would wait for the store of
// the last. So they take turns over several lanes of totals.
const (
	lanes     = 4
	fewGroups = 256 / lanes
	// minLaneRows is the fewest rows that repay clearing and adding up the lanes.
	minLaneRows = 256
)

type laneTotals [fewGroups * lanes]int64

func (l *laneTotals) addTo(totals []int64) {
	for id := range totals {
		for _, part := range l[id*lanes:][:lanes] {
			totals[id] += part
		}
	}
}

// counts counts rows.
type counts struct {
	totals []int64
}

func (c *counts) Resize(n int) { c.totals = vector.Extend(c.totals, n) }

func (c *counts) Size() int { return 8 * cap(c.totals) }

func (c *counts) Add(ids []int32, _ []*vector.Vector) error {
	totals := c.totals
	if len(totals) == 1 {
		totals[0] += int64(len(ids))
		return nil
	}
	if len(totals) <= fewGroups && len(ids) >= minLaneRows {
		var l laneTotals
		for ; len(ids) >= lanes; ids = ids[lanes:] {
			l[uint8(ids[0]*lanes)]++
			l[uint8(ids[1]*lanes+1)]++
			l[uint8(ids[2]*lanes+2)]++
			l[uint8(ids[3]*lanes+3)]++
		}
		l.addTo(totals)
	}
	for _, id := range ids {
		totals[id]++
	}
	return nil
}

func (c *counts) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*counts).totals
	for i, id := range to {
		c.totals[id] += parts[from[i]]
	}
	return nil
}

func (c *counts) Result(buf *vector.Buffer, start, end int, _ []bool) (*vector.Vector, error) {
	copy(vector.Reserve[int64](buf, types.Int64, vector.Int64, end-start), c.totals[start:end])
	return buf.Finish(nil), nil
}
