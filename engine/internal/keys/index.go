package keys

import (
	"math/bits"

	"github.com/riffle/riffle/vector"
)

// cachedSlots is the size of a hash table above which its slots are fetched ahead of their use.
const cachedSlots = 1 << 14

// SlotsFor returns the size of an open-addressed table for that many keys: a power of two that they
// fill at most by half. A table that stays in cache is kept emptier, since collisions are then its main cost.
func SlotsFor(keys int) int { return 1 << bits.Len(uint(max(2*keys, min(8*keys, cachedSlots), 4)-1)) }

type packedSlot struct {
	word uint64
	// id is 1 + a group's number, or 0 in an empty slot.
	id int32
}

// packedIndex is a hash table of packed keys.
type packedIndex struct {
	slots   []packedSlot
	touched int32
}

// reset empties the table, and leaves room for that many keys.
func (p *packedIndex) reset(keys int) {
	if p.full(keys) || p.slots == nil {
		p.slots = make([]packedSlot, SlotsFor(keys))
	}
	// New memory is cleared too: a page that is read before it is written takes two faults.
	clear(p.slots)
}

func (p *packedIndex) full(keys int) bool { return 2*keys > len(p.slots) }

// insert is insertDirect for a hash table.
func (p *packedIndex) insert(words []uint64, ids, fresh []int32, groups int32) []int32 {
	slots, mask := p.slots, uint64(len(p.slots)-1)
	if len(slots) > cachedSlots {
		// These loads depend on nothing, so their cache misses overlap.
		touched := int32(0)
		for _, word := range words {
			touched |= slots[Mix(word)&mask].id
		}
		p.touched = touched
	}
	for i, word := range words {
		at := Mix(word) & mask
		for slots[at].word != word && slots[at].id != 0 {
			at = (at + 1) & mask
		}
		if slots[at].id == 0 {
			groups++
			slots[at], fresh = packedSlot{word, groups}, append(fresh, int32(i))
		}
		ids[i] = slots[at].id - 1
	}
	return fresh
}

// generalIndex is a hash table for any keys. A slot holds the high half of a hash, whose low bits
// also place it, and then 1 + a group's number.
type generalIndex struct {
	slots       []uint64
	touched     uint64
	hasher      Hasher
	matcher     Matcher
	rows, found []int32
}

const tagShift = 32

func newGeneralIndex(t *Table) *generalIndex {
	g := &generalIndex{slots: make([]uint64, SlotsFor(max(t.groups, int(min(t.forecast.Groups, maxForecastGroups)))))}
	t.eachStored(func(columns []*vector.Vector, start, n int) {
		for i, hash := range g.hasher.Hash(columns, n) {
			g.place(hash>>tagShift<<tagShift | uint64(start+i+1))
		}
	})
	return g
}

func (g *generalIndex) place(slot uint64) {
	mask := uint64(len(g.slots) - 1)
	at := slot >> tagShift & mask
	for g.slots[at] != 0 {
		at = (at + 1) & mask
	}
	g.slots[at] = slot
}

func (g *generalIndex) reserve(keys int) {
	if 2*keys <= len(g.slots) {
		return
	}
	old := g.slots
	g.slots = make([]uint64, SlotsFor(keys+keys/2))
	for _, slot := range old {
		if slot != 0 {
			g.place(slot)
		}
	}
}

// insert takes an equal tag for an equal key, checks all of those at once, and then redoes the rare wrong ones.
func (g *generalIndex) insert(t *Table, columns []*vector.Vector) {
	g.reserve(t.groups + len(t.ids))
	hashes := g.hasher.Hash(columns, len(t.ids))
	slots := g.slots
	mask := uint64(len(g.slots) - 1)
	if len(slots) > cachedSlots {
		touched := uint64(0)
		for _, hash := range hashes {
			touched |= slots[hash>>tagShift&mask]
		}
		g.touched = touched
	}
	rows, found, fresh := g.rows[:0], g.found[:0], t.fresh
	for i, hash := range hashes {
		tag := hash >> tagShift
		at := tag & mask
		for slots[at]>>tagShift != tag && slots[at] != 0 {
			at = (at + 1) & mask
		}
		if slots[at] == 0 {
			fresh = append(fresh, int32(i))
			slots[at] = tag<<tagShift | uint64(t.groups+len(fresh))
		} else {
			rows, found = append(rows, int32(i)), append(found, int32(slots[at])-1)
		}
		t.ids[i] = int32(slots[at]) - 1
	}
	g.rows, g.found = rows, found
	t.store(columns, fresh)
	for i, wrong := range g.matcher.Differ(columns, rows, t.views, found) {
		if wrong {
			t.ids[rows[i]] = g.insertOne(t, columns, rows[i], hashes[rows[i]]>>tagShift)
		}
	}
}

func (g *generalIndex) insertOne(t *Table, columns []*vector.Vector, row int32, tag uint64) int32 {
	mask := uint64(len(g.slots) - 1)
	at := tag & mask
	for ; g.slots[at] != 0; at = (at + 1) & mask {
		if id := int32(g.slots[at]) - 1; g.slots[at]>>tagShift == tag && EqualRows(columns, int(row), t.views, int(id)) {
			return id
		}
	}
	t.store(columns, []int32{row})
	g.slots[at] = tag<<tagShift | uint64(t.groups)
	return int32(t.groups - 1)
}
