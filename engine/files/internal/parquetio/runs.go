package parquetio

import (
	"errors"
	"slices"

	"github.com/riffle/riffle/internal/simd"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func (c *chunkReader) startRun(as layout) {
	c.layout, c.rows, c.present, c.text = as, 0, 0, nil
	c.words, c.extents, c.nulls = c.words[:0], c.extents[:0], c.nulls[:0]
}

// endRun makes a vector of the run's rows.
func (c *chunkReader) endRun() (err error) {
	var v *vector.Vector
	switch {
	case c.rows == 0:
		return nil
	case c.present == 0:
		c.parts = append(c.parts, vector.Repeat(c.of, types.Null, c.rows))
		return nil
	case c.layout == asIndexes:
		v, err = c.lookUp(c.spreadWords(4))
	case c.layout == asWords:
		v, err = c.decode(c.leaf.Type().NewValues(c.spreadWords(c.wordBytes()), nil), c.rows)
	default:
		var out vector.Buffer
		extents := vector.Reserve[vector.Extent](&out, c.of, vector.Extents, c.rows)
		copy(extents, c.extents)
		spread(extents, c.present, c.nulls)
		for row, null := range c.nulls {
			extents[row] &= vector.Extent(vector.Count(null) - 1)
		}
		out.FinishExtents(c.text, nil)
		v = out.Keep()
	}
	if err == nil {
		c.addPart(v)
	}
	return err
}

// endPage makes a vector of a page that is a run by itself.
func (c *chunkReader) endPage(data []byte, how format.Encoding) error {
	defer c.startRun(singly)
	if c.present == 0 || c.decode == nil {
		c.parts = append(c.parts, vector.Repeat(c.of, types.Null, c.rows))
		return nil
	}
	v, err := c.decodeSingly(data, how, c.present)
	if err != nil {
		return err
	}
	if c.present < c.rows {
		rows := make([]int32, c.rows)
		for row := range rows {
			rows[row] = int32(row)
		}
		spread(rows, c.present, c.nulls)
		v = v.Gather(rows)
	}
	c.addPart(v)
	return nil
}

func (c *chunkReader) addPart(v *vector.Vector) {
	if c.present < c.rows {
		var flagged vector.Buffer
		flagged.Relabel(v, c.of, slices.Clone(c.nulls))
		v = flagged.Keep()
	}
	c.parts = append(c.parts, v)
}

func (c *chunkReader) lookUp(words []byte) (*vector.Vector, error) {
	values := encoding.Int32ValuesFromBytes(words)
	indexes := values.Int32()
	if lo, hi := simd.Bounds(indexes); c.dictionary == nil || lo < 0 || int(hi) >= c.dictionary.Len() {
		return nil, errors.New("it is damaged: a page refers to values that its dictionary lacks")
	}
	return c.dictionary.Gather(indexes), nil
}

// spreadWords returns the run's words with one for each row.
func (c *chunkReader) spreadWords(width int) []byte {
	c.words = slices.Grow(c.words, (c.rows-c.present)*width)[:c.rows*width]
	if width == 4 {
		values := encoding.Int32ValuesFromBytes(c.words)
		spread(values.Int32(), c.present, c.nulls)
	} else {
		values := encoding.Int64ValuesFromBytes(c.words)
		spread(values.Int64(), c.present, c.nulls)
	}
	return c.words
}

// spread moves the first values, of which there are some, to the rows that are not NULL. Each NULL row gets a
// neighbour's value, which is valid and widens no bounds.
func spread[T int32 | int64 | vector.Extent](values []T, present int, nulls []bool) {
	last := present - 1
	for row := len(nulls) - 1; row > last; row-- {
		values[row] = values[max(last, 0)]
		last -= vector.Count(!nulls[row])
	}
}
