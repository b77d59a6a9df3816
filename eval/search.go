package eval

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/riffle/riffle/vector"
)

const (
	// A sweep needs minSweepRows rows, which fill at least 1/maxSweepWaste of the bytes that they span.
	minSweepRows  = 32
	maxSweepWaste = 3
	// minSweepLiteral is the shortest literal whose first and last bytes are rare enough together.
	minSweepLiteral = 2
)

// sweeper finds the strings that may contain some literals, in one pass over their shared bytes.
// That avoids starting a search for each short string.
type sweeper struct {
	literals []string
	// rarest is the literal that the first rows had least often.
	rarest string
}

// candidates returns a superset of the rows that contain every literal, or false if a sweep would not pay.
func (s *sweeper) candidates(v *vector.Vector, rows, out []int32) ([]int32, bool) {
	if len(s.literals) == 0 || len(rows) < minSweepRows {
		return nil, false
	}
	extents := vector.Data[vector.Extent](v)
	start := extents[rows[0]].Offset()
	end, filled, disorder := start, 0, 0
	for _, row := range rows {
		e := extents[row]
		disorder |= vector.Count(e.Offset() < end)
		end, filled = e.Offset()+e.Len(), filled+e.Len()
	}
	if disorder != 0 || end-start > maxSweepWaste*filled {
		return nil, false
	}
	text := v.Bytes()[:end]
	if s.rarest == "" {
		s.choose(text[start:])
	}
	n := 0
	for i, at := 0, start; i < len(rows); i++ {
		if at = indexFrom(text, at, s.rarest); at < 0 {
			break
		}
		for extents[rows[i]].Offset()+extents[rows[i]].Len() <= at {
			i++
		}
		out[n], at = rows[i], extents[rows[i]].Offset()+extents[rows[i]].Len()
		n++
	}
	return out[:n], true
}

func (s *sweeper) choose(sample []byte) {
	s.rarest = s.literals[0]
	if len(s.literals) == 1 {
		return
	}
	fewest := len(sample) + 1
	for _, literal := range s.literals {
		if count := bytes.Count(sample, []byte(literal)); count < fewest {
			s.rarest, fewest = literal, count
		}
	}
}

// indexFrom returns the first position of literal in text from at on, or -1. It compares the literal's
// first, middle and last bytes at eight positions at a time, and the whole only where those agree.
func indexFrom(text []byte, at int, literal string) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	middle, last := len(literal)/2, len(literal)-1
	a, b, c := ones*uint64(literal[0]), ones*uint64(literal[middle]), ones*uint64(literal[last])
	for ; at+last+8 <= len(text); at += 8 {
		differences := load(text, at) ^ a | (load(text, at+middle) ^ b) | (load(text, at+last) ^ c)
		for zeros := (differences - ones) &^ differences & tops; zeros != 0; zeros &= zeros - 1 {
			if found := at + bits.TrailingZeros64(zeros)/8; string(text[found:found+len(literal)]) == literal {
				return found
			}
		}
	}
	for ; at+last < len(text); at++ {
		if string(text[at:at+len(literal)]) == literal {
			return at
		}
	}
	return -1
}

// load reads eight bytes that the caller knows to be within text. Checking would double the cost of a sweep.
func load(text []byte, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))[:])
}
