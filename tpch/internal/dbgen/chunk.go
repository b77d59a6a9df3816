package dbgen

import (
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// chunk makes columns for a range of units, one column at a time.
type chunk struct {
	*Generator
	first       int64
	units, rows int
	// counts gives the rows of each unit, or is nil when each has one. A unit uses up the streams'
	// steps for maxRows.
	counts  []int32
	maxRows int64
}

// withRows gives each unit several rows.
func (c chunk) withRows(counts []int32, maxRows int64) chunk {
	c.counts, c.maxRows, c.rows = counts, maxRows, 0
	for _, count := range counts {
		c.rows += int(count)
	}
	return c
}

func (c chunk) rowsOf(unit int) int {
	if c.counts == nil {
		return 1
	}
	return int(c.counts[unit])
}

// each calls visit for every row, with a stream of which a row may use that many steps.
func (c chunk) each(seed stream, steps int64, visit func(row int, s *stream)) {
	streams, row := streamsFrom(c.first, seed, steps*c.maxRows), 0
	var s stream
	for unit := range c.units {
		s = streams.next()
		for end := row + c.rowsOf(unit); row < end; row++ {
			visit(row, &s)
		}
	}
}

// uniform draws a number from lo to hi for every row. The steps of a unit are multiples of its first
// state, so all maxRows of them are drawn without a branch and the extra ones are overwritten.
func (c chunk) uniform(seed stream, lo, hi int64) []int32 {
	values := make([]int32, c.rows+int(c.maxRows))
	factors := make([]stream, c.maxRows)
	for i := range factors {
		factors[i] = stride(int64(i + 1))
	}
	streams, row, width := streamsFrom(c.first, seed, c.maxRows), 0, float64(hi-lo+1)
	for unit := range c.units {
		s, out := streams.next(), values[row:]
		for i, factor := range factors {
			out[i] = int32(lo + int64(s.times(factor).share()*width))
		}
		row += c.rowsOf(unit)
	}
	return values[:c.rows]
}

// derive computes a value for every row from its unit's key, counted from 1, and its position in the unit.
func derive[T any](c chunk, value func(key, position int64) T) []T {
	values := make([]T, 0, c.rows)
	for unit := range c.units {
		for position := range c.rowsOf(unit) {
			values = append(values, value(c.first+int64(unit)+1, int64(position)))
		}
	}
	return values
}

func (c chunk) keys() []int64 { return derive(c, func(key, _ int64) int64 { return key }) }

func (c chunk) pick(seed stream, words []string) *vector.Vector {
	return coded(words, c.uniform(seed, 0, int64(len(words))-1))
}

func coded[T vector.Integer](words []string, codes []T) *vector.Vector {
	dict := vector.NewDictionary(types.Text)
	dict.Intern(words...)
	return vector.FromCodes(dict, codes, nil)
}

func integers[T vector.Integer](values []T) *vector.Vector {
	return vector.FromInts(types.Int32, values, nil)
}

func money[T vector.Integer](cents []T) *vector.Vector { return vector.FromInts(Money, cents, nil) }
