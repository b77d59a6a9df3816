package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// movingOrder computes a quantile of each frame in logarithmic time.
func movingOrder(f catalog.Frames, pick quantile) (*vector.Vector, error) {
	v := f.Args[0]
	if v.Len() == 0 {
		return vector.Repeat(f.Result, types.Null, len(f.Starts)), nil
	}
	fraction, descending, same := writtenOrder(f.Args)
	if !same || !(fraction >= 0 && fraction <= 1) {
		return nil, nil //nolint:nilnil // the row form decides whether that is an error
	}
	frame := newHalves(ranksOf(v, descending, interruptible{f.Check}))
	at := func(place int) types.Value { return v.Value(int(frame.rowAt(place))) }
	results := vector.NewBuilder(f.Result)
	results.Grow(len(f.Starts), 0)
	var start, end int32
	for i := range f.Starts {
		for ; start < min(f.Starts[i], end); start++ {
			frame.remove(start)
		}
		start, end = f.Starts[i], max(end, f.Starts[i])
		for ; end < f.Ends[i]; end++ {
			if end%vector.BatchRows == 0 && f.Check() != nil {
				return nil, f.Check()
			}
			frame.insert(end)
		}
		value := types.Null
		if start < end {
			var err error
			value, err = pick(fraction, int(end-start), at)
			if err != nil {
				return nil, err
			}
		}
		results.Append(value)
	}
	return results.View(), nil
}

// ranksOf returns integers in the written order of some values, and equal where those are.
func ranksOf(v *vector.Vector, descending bool, stop interruptible) []int64 {
	ranks := make([]int64, v.Len())
	switch {
	case v.Encoding() == vector.Float64:
		for i, x := range vector.Data[float64](v) {
			ranks[i] = types.OrderedFloat(x)
		}
	case v.Encoding().IsInt() && v.Dictionary() == nil:
		v.CopyInts(ranks)
	default:
		rows, compare := make([]int, v.Len()), vector.Comparer(v, v)
		for row := range rows {
			rows[row] = row
		}
		slices.SortFunc(rows, checked(stop, len(rows), compare))
		for i, row := range rows[1:] {
			ranks[row] = ranks[rows[i]] + int64(compare(row, rows[i]))
		}
	}
	for i := 0; descending && i < len(ranks); i++ {
		ranks[i] = ^ranks[i]
	}
	return ranks
}

// heap has the least key first. It knows where each of its items is, and so can remove any.
type heap struct {
	entries []heapEntry
	// places is by item, and may be shared between heaps.
	places []int32
}

type heapEntry struct {
	key  int64
	item int32
}

func (h *heap) holds(item int32) bool {
	at := int(h.places[item])
	return at < len(h.entries) && h.entries[at].item == item
}

func (h *heap) push(e heapEntry) {
	h.entries = append(h.entries, e)
	h.settle(len(h.entries)-1, e)
}

func (h *heap) removeAt(at int) heapEntry {
	removed, last := h.entries[at], h.entries[len(h.entries)-1]
	h.entries = h.entries[:len(h.entries)-1]
	if at < len(h.entries) {
		h.settle(at, last)
	}
	return removed
}

// settle puts an entry in place of that at a position, or as far above or below it as belongs.
func (h *heap) settle(at int, e heapEntry) {
	entries := h.entries
	for ; at > 0 && e.key < entries[(at-1)/2].key; at = (at - 1) / 2 {
		entries[at] = entries[(at-1)/2]
		h.places[entries[at].item] = int32(at)
	}
	for child := 2*at + 1; child < len(entries); at, child = child, 2*child+1 {
		if child+1 < len(entries) {
			child += vector.Count(entries[child+1].key < entries[child].key)
		}
		if e.key <= entries[child].key {
			break
		}
		entries[at] = entries[child]
		h.places[entries[at].item] = int32(at)
	}
	entries[at], h.places[e.item] = e, int32(at)
}

// halves splits rows near the place that was last asked for. Those below have complemented keys, and so the greatest first.
type halves struct {
	ranks        []int64
	below, above heap
}

func newHalves(ranks []int64) *halves {
	places := make([]int32, len(ranks))
	return &halves{ranks: ranks, below: heap{places: places}, above: heap{places: places}}
}

func (h *halves) insert(row int32) {
	if rank := h.ranks[row]; len(h.below.entries) > 0 && rank < ^h.below.entries[0].key {
		h.below.push(heapEntry{^rank, row})
	} else {
		h.above.push(heapEntry{rank, row})
	}
}

func (h *halves) remove(row int32) {
	half := &h.above
	if h.below.holds(row) {
		half = &h.below
	}
	half.removeAt(int(half.places[row]))
}

func (h *halves) rowAt(place int) int32 {
	for len(h.below.entries) < place {
		e := h.above.removeAt(0)
		h.below.push(heapEntry{^e.key, e.item})
	}
	for len(h.below.entries) > place+1 {
		e := h.below.removeAt(0)
		h.above.push(heapEntry{^e.key, e.item})
	}
	if len(h.below.entries) == place {
		return h.above.entries[0].item
	}
	return h.below.entries[0].item
}
