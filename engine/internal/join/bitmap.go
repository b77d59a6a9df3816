package join

import (
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/vector"
)

// bitmap is a set of packed keys.
type bitmap struct {
	frame *keys.Frame
	words []uint64
	// count is the number of rows that went in. Ascending is set if that was every row, in the order of their keys.
	count     int
	ascending bool
}

// table returns the kind of table for the keys. Frame is nil if they cannot be packed into a number.
func (s *buildKeys) table(frame *keys.Frame) tuning.Table {
	if frame == nil {
		return tuning.General
	}
	return tuning.JoinTable(float64(frame.Size), float64(s.rows), s.probes)
}

func (s *buildKeys) bitmap(frame *keys.Frame) (*bitmap, error) {
	words, err := allocate[uint64](s.account, int(frame.Size/64+1), 8)
	if err != nil {
		return nil, err
	}
	shared := s.shared()
	var count atomic.Int64
	var unordered atomic.Bool
	ends := make([][2]uint64, (s.rows+s.x.BatchRows()-1)/s.x.BatchRows())
	err = s.each(func(p *piece) {
		packed := p.pack(frame)
		count.Add(int64(len(p.live)))
		ends[p.start/s.x.BatchRows()] = [2]uint64{packed[0], packed[p.n-1]}
		if !setBits(words, packed, p.live, shared) {
			unordered.Store(true)
		}
	})
	b := &bitmap{frame: frame, words: words, count: int(count.Load())}
	b.ascending = b.count == s.rows && !unordered.Load()
	for i := 1; i < len(ends); i++ {
		b.ascending = b.ascending && ends[i-1][1] <= ends[i][0]
	}
	return b, err
}

// setBits reports whether the keys ascend. It writes once for each run of keys in one word.
func setBits(words, packed []uint64, rows []int32, shared bool) bool {
	descents, last := 0, uint64(0)
	if !shared {
		for _, row := range rows {
			key := packed[row]
			words[key/64] |= 1 << (key % 64)
			descents, last = descents|vector.Count(key < last), key
		}
		return descents == 0
	}
	pending := uint64(0)
	for _, row := range rows {
		key := packed[row]
		if key/64 != last/64 {
			setAtomically(&words[last/64], pending)
			pending = 0
		}
		pending |= 1 << (key % 64)
		descents, last = descents|vector.Count(key < last), key
	}
	setAtomically(&words[last/64], pending)
	return descents == 0
}

func setAtomically(word *uint64, bits uint64) {
	if atomic.LoadUint64(word)&bits != bits {
		atomic.OrUint64(word, bits)
	}
}

// selectValues returns the rows whose element is in a bitmap of one column, which has no NULL. It ignores NULL flags.
func (b *bitmap) selectValues(v *vector.Vector, rows, out []int32) []int32 {
	lo, hi := b.frame.Range(0)
	return sift.Members(v, simd.Bitmap{Words: b.words, Lo: lo}, hi, rows, out)
}
