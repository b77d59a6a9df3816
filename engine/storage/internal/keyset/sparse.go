package keyset

import "math/bits"

// sparseSet is an open-addressed table of packed keys plus one, so that noKey is an empty slot.
type sparseSet struct {
	packing
	slots []uint64
}

func newSparseSet(p packing, rows int) *sparseSet {
	return &sparseSet{packing: p, slots: make([]uint64, 2*rows+1)}
}

func (s *sparseSet) home(key uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(key, golden)
	at, _ := bits.Mul64((hi^lo)*golden, uint64(len(s.slots)))
	return at
}

// find returns the key's slot, or the empty one where it belongs.
func (s *sparseSet) find(key uint64) *uint64 {
	at := s.home(key)
	for s.slots[at] != 0 && s.slots[at] != key+1 {
		at++
		if at == uint64(len(s.slots)) {
			at = 0
		}
	}
	return &s.slots[at]
}

// fetch reads each key's first slot. It has no branches, so the cache misses overlap.
func (s *sparseSet) fetch(packed []uint64, first *[blockRows]uint64) {
	for i, key := range packed {
		first[i] = s.slots[s.home(key)]
	}
}

func (s *sparseSet) add(keys Keys) int {
	duplicate := -1
	var first [blockRows]uint64
	s.each(keys, func(start int, packed []uint64) {
		s.fetch(packed, &first)
		for i, key := range packed {
			if key == noKey {
				continue
			}
			slot := s.find(key)
			if *slot != 0 && duplicate < 0 {
				duplicate = start + i
			}
			*slot = key + 1
		}
	})
	return duplicate
}

func (s *sparseSet) finish() Set { return s }

func (s *sparseSet) Mark(keys Keys, found []bool) {
	var first [blockRows]uint64
	s.each(keys, func(start int, packed []uint64) {
		s.fetch(packed, &first)
		for i, key := range packed {
			if key != noKey && (first[i] == key+1 || *s.find(key) != 0) {
				found[start+i] = true
			}
		}
	})
}
