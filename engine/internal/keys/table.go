package keys

import (
	"math"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Forecast is what is expected of a Table's input. It affects only speed.
type Forecast struct {
	Rows, Groups float64
	// Room, unless 0, is the most bytes that an array indexed by key may take.
	Room int
}

// Table numbers distinct keys from 0, in the order of their arrival. It serves one goroutine.
//
// It works in the fastest of three ways that the keys so far allow: an array indexed by packed key,
// a hash table of packed keys, or a hash table that compares columns. The stored keys are the
// truth, and the index is rebuilt from them when the way changes.
type Table struct {
	stored   []*vector.Builder
	views    []*vector.Vector
	groups   int
	forecast Forecast
	seen     int

	// frame is nil before the first keys, and once they cannot be packed.
	frame   *Frame
	direct  []int32
	packed  packedIndex
	general *generalIndex

	words      []uint64
	ids, fresh []int32
	gathered   vector.Buffer
}

// NewTable returns an empty table for keys of the given types.
func NewTable(columns []types.Type, forecast Forecast) *Table {
	t := &Table{stored: make([]*vector.Builder, len(columns)), views: make([]*vector.Vector, len(columns)), forecast: forecast}
	for i, column := range columns {
		t.stored[i] = vector.NewBuilder(column)
		t.views[i] = t.stored[i].View()
	}
	return t
}

// Len returns the number of distinct keys.
func (t *Table) Len() int { return t.groups }

// Keys returns the distinct keys by number, valid until the table next changes.
func (t *Table) Keys() []*vector.Vector { return t.views }

// Direct reports whether the keys are dense enough to index an array.
func (t *Table) Direct() bool { return t.direct != nil }

// Size returns the bytes that the table holds.
func (t *Table) Size() int {
	size := 4*len(t.direct) + 16*len(t.packed.slots)
	if t.general != nil {
		size += 8 * len(t.general.slots)
	}
	for _, column := range t.stored {
		size += column.Size()
	}
	return size
}

// Insert returns the number of each of n rows' keys, valid until the next call.
func (t *Table) Insert(columns []*vector.Vector, n int) []int32 {
	if t.groups+n > math.MaxInt32 {
		panic(types.Errorf(types.LimitExceeded, "too many groups"))
	}
	t.ids, t.fresh = vector.Resize(t.ids, n), vector.Resize(t.fresh, n)[:0]
	if len(columns) == 0 {
		t.groups = 1
		clear(t.ids)
		return t.ids
	}
	t.seen += n
	t.prepare(columns, n)
	if t.general != nil {
		t.general.insert(t, columns)
		return t.ids
	}
	if t.direct == nil && t.packed.full(t.groups+n) {
		t.reindex(n + t.groups/2)
	}
	t.words = vector.Resize(t.words, n)
	t.frame.Pack(columns, t.words)
	if t.direct != nil {
		t.fresh = insertDirect(t.direct, t.words, t.ids, t.fresh, int32(t.groups))
	} else {
		t.fresh = t.packed.insert(t.words, t.ids, t.fresh, int32(t.groups))
	}
	t.store(columns, t.fresh)
	return t.ids
}

// Append is Insert that takes every row for a new key. After it the table takes no Insert.
func (t *Table) Append(columns []*vector.Vector, n int) []int32 {
	t.ids = vector.Resize(t.ids, n)
	simd.Shift(t.ids, vector.Sequence(n), int32(t.groups))
	t.store(columns, vector.Sequence(n))
	return t.ids
}

// Reserve makes room in an empty table for a little over as many keys as another has.
func (t *Table) Reserve(like *Table) {
	for i, column := range t.stored {
		column.Grow(like.groups+like.groups/16, len(like.views[i].Bytes())*17/16)
	}
}

// HandOver returns an empty table that has this one's index, emptied. This one keeps its keys, and takes no more.
func (t *Table) HandOver(forecast Forecast) *Table {
	next := &Table{stored: make([]*vector.Builder, len(t.views)), views: make([]*vector.Vector, len(t.views)), forecast: forecast}
	for i, v := range t.views {
		next.stored[i] = vector.NewBuilder(v.Type())
		next.views[i] = next.stored[i].View()
	}
	if t.direct == nil {
		next.frame, next.packed, next.general = t.frame, t.packed, t.general
		clear(next.packed.slots)
		if next.general != nil {
			clear(next.general.slots)
		}
		t.packed, t.general = packedIndex{}, nil
	}
	next.words = t.words
	next.ids = t.ids
	next.fresh = t.fresh
	t.words = nil
	t.ids = nil
	t.fresh = nil
	return next
}

// prepare readies the table for n keys within the bounds of these columns.
func (t *Table) prepare(columns []*vector.Vector, n int) {
	if t.general != nil || t.frame != nil && t.frame.covers(columns) {
		return
	}
	t.frame = t.frame.widen(columns)
	if t.frame == nil {
		t.direct, t.packed, t.general = nil, packedIndex{}, newGeneralIndex(t)
		return
	}
	t.reindex(n)
}

// store adds the keys in some rows as the next groups.
func (t *Table) store(columns []*vector.Vector, rows []int32) {
	if len(rows) == 0 {
		return
	}
	for i, v := range columns {
		if len(rows) < v.Len() {
			v = t.gathered.Gather(v, rows)
		}
		t.stored[i].AppendVector(v)
	}
	t.groups += len(rows)
}

// maxForecastGroups bounds the memory that a wrong forecast can waste.
const maxForecastGroups = 1 << 16

// reindex rebuilds the index of packed keys, with room for some more.
func (t *Table) reindex(room int) {
	t.direct = nil
	rows := max(t.forecast.Rows, float64(t.seen))
	groups := max(t.forecast.Groups, float64(t.groups))
	hasRoom := t.forecast.Room == 0 || t.frame.Size <= uint64(t.forecast.Room/4)
	if hasRoom && tuning.GroupTable(float64(t.frame.Size), rows, groups) == tuning.Dense {
		t.direct, t.packed = make([]int32, t.frame.Size), packedIndex{}
		// A new page that is read before it is written takes two faults.
		const pageSlots = 1 << 10
		for at := 0; at < len(t.direct) && groups*pageSlots > float64(len(t.direct)); at += pageSlots {
			t.direct[at] = 0
		}
	} else {
		t.packed.reset(max(t.groups+room, int(min(t.forecast.Groups, maxForecastGroups))))
	}
	if t.groups == 0 {
		return
	}
	size := min(t.groups, vector.BatchRows)
	words := make([]uint64, size)
	ids := make([]int32, size)
	fresh := make([]int32, 0, size)
	t.eachStored(func(columns []*vector.Vector, start, n int) {
		t.frame.Pack(columns, words[:n])
		if t.direct != nil {
			insertDirect(t.direct, words[:n], ids, fresh, int32(start))
		} else {
			t.packed.insert(words[:n], ids, fresh, int32(start))
		}
	})
}

func (t *Table) eachStored(visit func(columns []*vector.Vector, start, n int)) {
	buffers := make([]vector.Buffer, len(t.views))
	columns := make([]*vector.Vector, len(t.views))
	for start := 0; start < t.groups; start += vector.BatchRows {
		end := min(start+vector.BatchRows, t.groups)
		for i, v := range t.views {
			columns[i] = buffers[i].Slice(v, start, end)
		}
		visit(columns, start, end-start)
	}
}

// insertDirect fills ids, and appends to fresh the rows that start a group. Slots hold 1 + a group's number.
func insertDirect(slots []int32, words []uint64, ids, fresh []int32, groups int32) []int32 {
	ids = ids[:len(words)]
	for i, word := range words {
		id := slots[word]
		if id == 0 {
			groups++
			id, slots[word] = groups, groups
			fresh = fresh[:len(fresh)+1]
			fresh[len(fresh)-1] = int32(i)
		}
		ids[i] = id - 1
	}
	return fresh
}
