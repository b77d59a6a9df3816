package dbgen

import (
	"strconv"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// texts is a column of strings that is being written.
type texts struct {
	bytes []byte
	ends  []int32
}

func newTexts(rows, typicalLength int) *texts {
	return &texts{bytes: make([]byte, 0, rows*typicalLength), ends: make([]int32, 1, rows+1)}
}

// end closes the string that has been appended to bytes.
func (t *texts) end() { t.ends = append(t.ends, int32(len(t.bytes))) }

func (t *texts) row(i int) []byte { return t.bytes[t.ends[i]:t.ends[i+1]] }

func (t *texts) vector() *vector.Vector { return vector.FromOffsets(types.Text, t.ends, t.bytes, nil) }

// comments draws all the places before it copies any, so that the cache misses in the pool overlap.
func (c chunk) comments(seed stream, shortest, longest int64) *texts {
	offsets, ends := make([]int32, c.rows), make([]int32, c.rows+1)
	c.each(seed, 2, func(row int, s *stream) {
		offsets[row] = int32(s.uniform(0, poolSize-longest))
		ends[row+1] = ends[row] + int32(s.uniform(shortest, longest))
	})
	t := &texts{bytes: make([]byte, ends[c.rows]), ends: ends}
	const group = 64
	for from := 0; from < c.rows; from += group {
		to := min(from+group, c.rows)
		for row := from; row < to; row++ {
			last := ends[row+1] - 1
			t.bytes[ends[row]], t.bytes[last] = c.pool[offsets[row]], c.pool[offsets[row]+last-ends[row]]
		}
		for row := from; row < to; row++ {
			copy(t.row(row), c.pool[offsets[row]:])
		}
	}
	return t
}

func (c chunk) addresses(seed stream) *vector.Vector {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ,"
	t := newTexts(c.rows, 26)
	c.each(seed, 9, func(_ int, s *stream) {
		var bits int64
		for i := range s.uniform(10, 40) {
			if i%5 == 0 {
				bits = int64(s.fraction() * -(1 << 31))
			}
			t.bytes = append(t.bytes, alphabet[bits&63])
			bits >>= 6
		}
		t.end()
	})
	return t.vector()
}

func (c chunk) phones(seed stream, nations []int32) *vector.Vector {
	t := newTexts(c.rows, 15)
	c.each(seed, 3, func(row int, s *stream) {
		t.bytes = strconv.AppendInt(t.bytes, 10+int64(nations[row]), 10)
		for _, part := range [...]int64{s.uniform(100, 999), s.uniform(100, 999), s.uniform(1000, 9999)} {
			t.bytes = strconv.AppendInt(append(t.bytes, '-'), part, 10)
		}
		t.end()
	})
	return t.vector()
}

// numbered writes each number with at least nine digits, after a prefix.
func numbered[T vector.Integer](prefix string, numbers []T) *vector.Vector {
	const zeros = "000000000"
	t := newTexts(len(numbers), len(prefix)+len(zeros))
	var buffer [20]byte
	for _, number := range numbers {
		digits := strconv.AppendInt(buffer[:0], int64(number), 10)
		t.bytes = append(append(append(t.bytes, prefix...), zeros[min(len(digits), len(zeros)):]...), digits...)
		t.end()
	}
	return t.vector()
}

func (c chunk) partNames() *vector.Vector {
	const words = 5
	t := newTexts(c.rows, 34)
	colors := make([]string, len(Colors))
	c.each(709314158, int64(len(Colors)), func(_ int, s *stream) {
		copy(colors, Colors)
		for i := range words {
			other := i + s.index(len(colors)-i)
			colors[i], colors[other] = colors[other], colors[i]
			t.bytes = append(append(t.bytes, colors[i]...), ' ')
		}
		t.bytes = t.bytes[:len(t.bytes)-1]
		t.end()
	})
	return t.vector()
}

// supplierComments writes "Customer", then "Complaints" or "Recommends", over one comment in a thousand.
func (c chunk) supplierComments() *vector.Vector {
	const subject, remarkLength = "Customer ", 19
	t := c.comments(1341315363, 25, 100)
	chances, kinds := c.uniform(202794285, 1, 10000), c.uniform(753643799, 0, 100)
	gaps, places := streamsFrom(c.first, 263032577, 1), streamsFrom(c.first, 715851524, 1)
	for row := range c.rows {
		gapStream, placeStream := gaps.next(), places.next()
		if chances[row] > 10 {
			continue
		}
		comment, remark := t.row(row), "Recommends"
		if kinds[row] < 50 {
			remark = "Complaints"
		}
		room := int64(len(comment) - remarkLength)
		gap := gapStream.uniform(0, room)
		comment = comment[placeStream.uniform(0, room-gap):]
		copy(comment[copy(comment, subject)+int(gap):], remark)
	}
	return t.vector()
}
