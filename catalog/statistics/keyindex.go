package statistics

import (
	"encoding/binary"
	"math/bits"
	"runtime"

	"github.com/riffle/riffle/vector"
)

// keyIndex numbers keys from 1. Position 0 is for NULL, and for a key that it does not have.
// Integers in a narrow range are numbered by their offset, and others in the order of their arrival.
type keyIndex struct {
	// size is one more than the last position.
	size int
	lo   int64
	// slots is an open hash table, or is nil for a range.
	slots []slot
}

type slot struct {
	key      int64
	position int32
}

func newHashIndex(expected float64) *keyIndex {
	return &keyIndex{size: 1, slots: make([]slot, 1<<bits.Len(uint(2*expected+32)))}
}

func (x *keyIndex) find(key int64, add bool) int32 {
	if x.slots == nil {
		if offset := uint64(key - x.lo); offset < uint64(x.size-1) {
			return int32(offset + 1)
		}
		return 0
	}
	s := x.slotOf(key)
	if s.position != 0 || !add {
		return s.position
	}
	*s = slot{key, int32(x.size)}
	x.size++
	if 2*x.size > len(x.slots) {
		old := x.slots
		x.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s.position != 0 {
				*x.slotOf(s.key) = s
			}
		}
	}
	return int32(x.size - 1)
}

func (x *keyIndex) slotOf(key int64) *slot {
	for at := mix(uint64(key)); ; at++ {
		if s := &x.slots[at&uint64(len(x.slots)-1)]; s.position == 0 || s.key == key {
			return s
		}
	}
}

// each passes on the position of every row of parts, a block at a time. With add set, a hash
// table takes in the keys that it lacks.
func (x *keyIndex) each(parts []*vector.Vector, add bool, visit func(positions []int32)) {
	var window vector.Buffer
	var codes codePositions
	keys, positions := make([]int64, blockRows), make([]int32, blockRows)
	for _, part := range parts {
		for from := 0; from < part.Len(); from += blockRows {
			v := window.Slice(part, from, min(from+blockRows, part.Len()))
			out := positions[:v.Len()]
			if v.Encoding().IsInt() {
				v.CopyInts(keys)
			}
			if x.slots == nil {
				x.offsets(keys, v.Nulls(), out)
			} else {
				x.lookUp(v, keys, add, &codes, out)
			}
			visit(out)
		}
	}
}

func (x *keyIndex) offsets(keys []int64, nulls []bool, out []int32) {
	for i, key := range keys[:len(out)] {
		offset := uint64(key - x.lo)
		out[i] = int32(offset+1) * int32(vector.Count(offset < uint64(x.size-1)))
	}
	for i, null := range nulls {
		out[i] *= int32(vector.Count(!null))
	}
}

// codePositions remembers the positions of one dictionary's codes.
type codePositions struct {
	dict      *vector.Dictionary
	positions []int32
}

func (x *keyIndex) lookUp(v *vector.Vector, keys []int64, add bool, codes *codePositions, out []int32) {
	dict := v.Dictionary()
	if dict != nil && (dict != codes.dict || len(codes.positions) < dict.Len()) {
		*codes = codePositions{dict, make([]int32, dict.Len())}
	}
	if dict == nil {
		for i := 0; i < len(out) && !v.Encoding().IsInt(); i++ {
			keys[i] = hashText(v.Text(i))
		}
		x.prefetch(keys[:len(out)])
	}
	for i := range out {
		switch {
		case v.IsNull(i):
			out[i] = 0
		case dict != nil:
			known := &codes.positions[keys[i]]
			if *known == 0 {
				*known = x.find(hashText(v.Text(i)), add)
			}
			out[i] = *known
		default:
			out[i] = x.find(keys[i], add)
		}
	}
}

// prefetch loads each key's slot. These loads depend on nothing, so their cache misses overlap.
func (x *keyIndex) prefetch(keys []int64) {
	touched := int32(0)
	for _, key := range keys {
		touched |= x.slots[mix(uint64(key))&uint64(len(x.slots)-1)].position
	}
	runtime.KeepAlive(touched)
}

// hashText is the same in every process. It takes eight bytes at a time, and the rest by FNV-1a.
func hashText(text string) int64 {
	h := uint64(0xcbf29ce484222325)
	for ; len(text) >= 8; text = text[8:] {
		hi, lo := bits.Mul64(h^binary.LittleEndian.Uint64([]byte(text[:8])), 0x9e3779b97f4a7c15)
		h = hi ^ lo + 1
	}
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 0x100000001b3
	}
	return int64(h)
}

// keyCounts has a column's rows at each position of an index.
type keyCounts struct {
	index  *keyIndex
	counts []uint32
}

// count counts the column's keys, adding them to the index if that is a hash table. Position 0 is not counted.
func (c *column) count(index *keyIndex) []uint32 {
	if c.counted != nil && index.slots == nil {
		counts := make([]uint32, index.size)
		// Both are ranges, and the column's own may have loose bounds.
		shift := int(c.counted.index.lo - index.lo)
		from, to := max(1, 1-shift), min(len(c.counted.counts), index.size-shift)
		copy(counts[from+shift:], c.counted.counts[from:to])
		return counts
	}
	if index.slots != nil {
		return c.tally().count(index)
	}
	return countAll(c.parts, index)
}

// tally is a column's distinct keys in the order of their arrival, with the rows of each.
type tally struct {
	keys   []int64
	counts []uint32
}

// tally keeps its result, so that when another table of a domain changes, this one's rows are not read again.
func (c *column) tally() *tally {
	c.tallying.Do(func() {
		own := newHashIndex(c.distinct)
		c.tallied.counts = countAll(c.parts, own)[1:]
		c.tallied.keys = make([]int64, len(c.tallied.counts))
		for _, s := range own.slots {
			if s.position != 0 {
				c.tallied.keys[s.position-1] = s.key
			}
		}
	})
	return &c.tallied
}

func (t *tally) count(index *keyIndex) []uint32 {
	counts := make([]uint32, index.size, index.size+len(t.keys))
	for start := 0; start < len(t.keys); start += blockRows {
		keys := t.keys[start:min(start+blockRows, len(t.keys))]
		index.prefetch(keys)
		for i, key := range keys {
			position := index.find(key, true)
			counts = counts[:index.size]
			counts[position] = t.counts[start+i]
		}
	}
	return counts
}

func countAll(parts []*vector.Vector, index *keyIndex) []uint32 {
	counts := make([]uint32, index.size)
	index.each(parts, true, func(positions []int32) {
		counts = append(counts, make([]uint32, index.size-len(counts))...)
		for _, position := range positions {
			counts[position]++
		}
	})
	counts[0] = 0
	return counts
}
