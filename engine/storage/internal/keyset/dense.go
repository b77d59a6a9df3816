package keyset

import "github.com/RoaringBitmap/roaring/v2"

const (
	maxDenseSize = 1 << 32
	// maxBitsPerKey is where a bitmap comes to take more memory than a hash table.
	maxBitsPerKey = 128
)

// denseSet is a bitmap of packed keys: plain words while it is filled, then compressed.
type denseSet struct {
	packing
	words  []uint64
	bitmap *roaring.Bitmap
	// full is set when the keys have no gaps, as is usual for the keys that others refer to.
	full bool
}

func (s *denseSet) add(keys Keys) int {
	duplicate := -1
	s.each(keys, func(start int, packed []uint64) {
		for i, key := range packed {
			if key == noKey {
				continue
			}
			word, bit := &s.words[key/64], uint64(1)<<(key%64)
			if *word&bit != 0 && duplicate < 0 {
				duplicate = start + i
			}
			*word |= bit
		}
	})
	return duplicate
}

func (s *denseSet) finish() Set {
	s.bitmap, s.words = roaring.FromDense(s.words, false), nil
	s.full = s.bitmap.GetCardinality() == s.size
	return s
}

func (s *denseSet) Mark(keys Keys, found []bool) {
	last, present := uint64(noKey), false
	s.each(keys, func(start int, packed []uint64) {
		for i, key := range packed {
			if key != last {
				last, present = key, key != noKey && (s.full || s.bitmap.Contains(uint32(key)))
			}
			if present {
				found[start+i] = true
			}
		}
	})
}
