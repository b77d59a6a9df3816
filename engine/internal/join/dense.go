package join

import (
	"math/bits"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/vector"
)

// denseIndex addresses keys directly. A bitmap says which exist, and a key's rank among those picks
// its chain. That takes about a bit for each possible key, so it stays in cache where an array would not.
type denseIndex struct {
	*bitmap
	// ranks counts the keys before each word.
	ranks []int32
	// heads holds 1 + the first row for each rank. It is nil when that is the rank itself.
	heads []int32
}

func (s *buildKeys) denseIndex(frame *keys.Frame) (*index, error) {
	members, err := s.bitmap(frame)
	if err != nil {
		return nil, err
	}
	d := &denseIndex{bitmap: members}
	plain := len(s.keys) == 1 && !s.nullsMatch[0]
	result := &index{newFinder: func() finder { return d.newFinder(plain) }}
	if plain {
		result.members = members
	}
	if s.keysOnly {
		return result, nil
	}
	d.ranks, err = allocate[int32](s.account, len(d.words), 4)
	if err != nil {
		return nil, err
	}
	distinct := 0
	for i, word := range d.words {
		d.ranks[i] = int32(distinct)
		distinct += bits.OnesCount64(word)
	}
	if distinct == d.count && d.ascending {
		return result, nil
	}
	d.heads, err = allocate[int32](s.account, distinct, 4)
	if err != nil {
		return nil, err
	}
	if distinct < d.count {
		result.next, err = allocate[int32](s.account, s.rows, 4)
		if err != nil {
			return nil, err
		}
	}
	shared := s.shared()
	return result, s.each(func(p *piece) { d.link(p, result.next, shared) })
}

func (d *denseIndex) rank(key uint64) int32 {
	return d.ranks[key/64] + int32(bits.OnesCount64(d.words[key/64]&(1<<(key%64)-1)))
}

// link puts each run of rows with one key at the front of its chain.
func (d *denseIndex) link(p *piece, next []int32, shared bool) {
	packed, first := p.pack(d.frame), int32(p.start)
	if next == nil {
		for _, row := range p.live {
			d.heads[d.rank(packed[row])] = first + row + 1
		}
		return
	}
	for i := 0; i < len(p.live); i++ {
		key, head := packed[p.live[i]], first+p.live[i]+1
		for ; i+1 < len(p.live) && packed[p.live[i+1]] == key; i++ {
			next[first+p.live[i]] = first + p.live[i+1] + 1
		}
		if slot := &d.heads[d.rank(key)]; shared {
			next[first+p.live[i]] = atomic.SwapInt32(slot, head)
		} else {
			next[first+p.live[i]], *slot = *slot, head
		}
	}
}

// newFinder is told whether the key is one column in which NULL matches nothing, and so needs no packing.
func (d *denseIndex) newFinder(plain bool) finder {
	var found, heads []int32
	var packed []uint64
	return func(columns []*vector.Vector, n int, wantHeads bool) (rows, _ []int32) {
		found = vector.Resize(found, n)
		if v := columns[0]; plain && v.Encoding().IsInt() {
			rows = vector.SelectNotNull(v, d.selectValues(v, vector.Sequence(n), found), found)
			if wantHeads {
				heads = vector.Resize(heads, len(rows))
				d.rankValues(v, rows, heads)
			}
		} else {
			packed = vector.Resize(packed, n)
			d.frame.Pack(columns, packed)
			rows = simd.SelectMembers(packed, simd.Bitmap{Words: d.words}, true, vector.Sequence(n), found)
			if wantHeads {
				heads = vector.Resize(heads, len(rows))
				findHeads(d, packed, 0, rows, heads)
			}
		}
		return rows, heads
	}
}

func (d *denseIndex) rankValues(v *vector.Vector, rows, heads []int32) {
	switch lo, _ := d.frame.Range(0); v.Encoding() {
	case vector.Int8:
		findHeads(d, vector.Data[int8](v), lo, rows, heads)
	case vector.Int16:
		findHeads(d, vector.Data[int16](v), lo, rows, heads)
	case vector.Int32:
		findHeads(d, vector.Data[int32](v), lo, rows, heads)
	default:
		findHeads(d, vector.Data[int64](v), lo, rows, heads)
	}
}

func findHeads[T vector.Integer | uint64](d *denseIndex, values []T, lo int64, rows, heads []int32) {
	heads = heads[:len(rows)]
	words, ranks := d.words, d.ranks[:len(d.words)]
	for i, row := range rows {
		key := uint64(int64(values[row]) - lo)
		heads[i] = ranks[key/64] + int32(bits.OnesCount64(words[key/64]&(1<<(key%64)-1)))
	}
	if byRank := d.heads; byRank != nil {
		for i, rank := range heads {
			heads[i] = byRank[rank] - 1
		}
	}
}
