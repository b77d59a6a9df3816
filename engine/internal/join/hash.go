package join

import (
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/vector"
)

// hashIndex is an open-addressed table with a slot for each distinct key: a tag, then 1 + the first
// row of its chain. The tag is the packed key where that fits, and otherwise half of the hash.
type hashIndex struct {
	slots []uint64
	keys  []*vector.Vector
	// frame is set when tags are packed keys, so that equal tags mean equal keys.
	frame *keys.Frame
	// words is the key, if that is one column of 64-bit integers with no NULL.
	words []int64
}

const tagShift = 32

func (s *buildKeys) hashIndex(frame *keys.Frame) (*index, error) {
	h := &hashIndex{keys: s.keys}
	if s.table(frame) == tuning.Packed {
		h.frame = frame
	}
	if v := s.keys[0]; len(s.keys) == 1 && v.Encoding() == vector.Int64 && v.Dictionary() == nil && v.Nulls() == nil {
		h.words = vector.Data[int64](v)
	}
	var next []int32
	var err error
	h.slots, err = allocate[uint64](s.account, keys.SlotsFor(s.rows), 8)
	if err != nil {
		return nil, err
	}
	// A new page that is read before it is written takes two faults.
	const clearedSlots = 1 << 17
	if tasks := len(h.slots) / clearedSlots; tasks > 0 {
		err := s.x.Parallel(tasks, func(_, task int) error {
			clear(h.slots[task*clearedSlots:][:clearedSlots])
			return s.x.Check()
		})
		if err != nil {
			return nil, err
		}
	}
	if !s.keysOnly {
		next, err = allocate[int32](s.account, s.rows, 4)
		if err != nil {
			return nil, err
		}
	}
	var linked atomic.Bool
	shared := s.shared()
	err = s.each(func(p *piece) {
		if h.insert(p, next, shared) {
			linked.Store(true)
		}
	})
	if !linked.Load() {
		s.account.Release(4 * len(next))
		next = nil
	}
	return &index{next: next, newFinder: func() finder { return (&hashFinder{hashIndex: h}).find }}, err
}

// signatures returns a word for each row, whose high half is the tag and whose low half places it.
func (h *hashIndex) signatures(columns []*vector.Vector, n int, hasher *keys.Hasher, words *[]uint64) []uint64 {
	if h.frame == nil {
		return hasher.Hash(columns, n)
	}
	*words = vector.Resize(*words, n)
	out := *words
	h.frame.Pack(columns, out)
	for i, key := range out {
		out[i] = key<<tagShift | keys.Mix(key)>>tagShift
	}
	return out
}

func (h *hashIndex) sameKey(row, other int) bool {
	if h.words != nil {
		return h.words[row] == h.words[other]
	}
	return keys.EqualRows(h.keys, row, h.keys, other)
}

// insert reports whether it made any chain longer than one row.
func (h *hashIndex) insert(p *piece, next []int32, shared bool) (linked bool) {
	words := h.signatures(p.keys, p.n, &p.hasher, &p.words)
	slots := h.slots
	mask := uint64(len(h.slots) - 1)
	// These loads depend on nothing, so their cache misses overlap, which those of atomic writes would not.
	for _, i := range p.live {
		atomic.LoadUint64(&slots[words[i]&mask])
	}
	for _, i := range p.live {
		row, tag := p.start+int(i), words[i]>>tagShift
		for at := words[i] & mask; ; {
			old := atomic.LoadUint64(&slots[at])
			if old != 0 {
				if old>>tagShift != tag || h.frame == nil && !h.sameKey(row, int(int32(old)-1)) {
					at = (at + 1) & mask
					continue
				}
				if next == nil {
					break
				}
				next[row], linked = int32(old), true
			}
			if slot := tag<<tagShift | uint64(row+1); !shared {
				slots[at] = slot
				break
			} else if atomic.CompareAndSwapUint64(&slots[at], old, slot) {
				break
			}
		}
	}
	return linked
}

type hashFinder struct {
	*hashIndex
	hasher        keys.Hasher
	matcher       keys.Matcher
	words, loaded []uint64
	rows, heads   []int32
}

func (f *hashFinder) find(columns []*vector.Vector, n int, _ bool) (rows, heads []int32) {
	words := f.signatures(columns, n, &f.hasher, &f.words)
	slots := f.slots
	mask := uint64(len(f.slots) - 1)
	f.rows, f.heads, f.loaded = vector.Resize(f.rows, n), vector.Resize(f.heads, n), vector.Resize(f.loaded, n)
	rows, heads, loaded := f.rows, f.heads, f.loaded
	// The first slots are all loaded before any is looked at, so that their cache misses overlap.
	occupied := 0
	for i, word := range words {
		slot := slots[word&mask]
		rows[occupied], loaded[occupied] = int32(i), slot
		occupied += vector.Count(slot != 0)
	}
	found := 0
	for i, row := range rows[:occupied] {
		slot, at := loaded[i], words[row]
		for tag := at >> tagShift; slot>>tagShift != tag && slot != 0; slot = slots[at&mask] {
			at++
		}
		rows[found], heads[found] = row, int32(slot)-1
		found += vector.Count(slot != 0)
	}
	if f.frame != nil {
		return rows[:found], heads[:found]
	}
	kept := 0
	for i, wrong := range f.matcher.Differ(columns, rows[:found], f.keys, heads[:found]) {
		rows[kept], heads[kept] = rows[i], heads[i]
		if wrong {
			heads[kept] = f.findOne(columns, rows[i], words[rows[i]])
		}
		kept += vector.Count(heads[kept] >= 0)
	}
	return rows[:kept], heads[:kept]
}

// findOne returns the head for a row whose tag is also another key's, or -1.
func (h *hashIndex) findOne(columns []*vector.Vector, row int32, word uint64) int32 {
	mask := uint64(len(h.slots) - 1)
	for at := word & mask; h.slots[at] != 0; at = (at + 1) & mask {
		head := int32(h.slots[at]) - 1
		if h.slots[at]>>tagShift == word>>tagShift && keys.EqualRows(columns, int(row), h.keys, int(head)) {
			return head
		}
	}
	return -1
}
