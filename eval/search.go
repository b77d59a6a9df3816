package eval

import (
	"bytes"

	"github.com/riffle/riffle/internal/simd"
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
		at = simd.IndexFrom(text, at, s.rarest)
		if at < 0 {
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
