package parquetio

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bitpacked"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"github.com/riffle/riffle/vector"
)

// readLevels adds a page's NULL flags to the run's. It returns the page's values, still encoded, and their number.
// A version 1 page has its levels at the start of data.
func (c *chunkReader) readLevels(p page, repetitions, definitions, data []byte) (values []byte, present int, err error) {
	rows, defined := p.values(), c.leaf.MaxDefinitionLevel()
	repeatedAs, definedAs := format.RLE, format.RLE
	if v1 := p.DataPageHeader; v1.Valid {
		repeatedAs, definedAs = v1.V.RepetitionLevelEncoding, v1.V.DefinitionLevelEncoding
		repetitions, data = cutLevels(data, repeatedAs, c.leaf.MaxRepetitionLevel(), rows)
		definitions, data = cutLevels(data, definedAs, defined, rows)
	}
	if c.cursor != nil {
		if err := c.decodeLevels(repetitions, repeatedAs, c.leaf.MaxRepetitionLevel(), rows); err != nil {
			return nil, 0, err
		}
		c.cursor.repetitions = append(c.cursor.repetitions, c.levels...)
	} else if defined == 0 || definedAs == format.RLE && isOneRun(definitions, defined, rows) {
		if len(c.nulls) > 0 {
			c.nulls = vector.Extend(c.nulls, c.rows+rows)
		}
		return data, rows, nil
	}
	if err := c.decodeLevels(definitions, definedAs, defined, rows); err != nil {
		return nil, 0, err
	}
	if c.cursor != nil {
		c.cursor.definitions = append(c.cursor.definitions, c.levels...)
	}
	present = bytes.Count(c.levels, []byte{byte(defined)})
	if present < rows || len(c.nulls) > 0 {
		c.nulls = vector.Extend(c.nulls, c.rows+rows)
		flags := c.nulls[c.rows:]
		for row, level := range c.levels[:len(flags)] {
			flags[row] = level != byte(defined)
		}
	}
	return data, present, nil
}

func cutLevels(data []byte, how format.Encoding, highest, rows int) (levels, rest []byte) {
	switch {
	case highest == 0:
		return nil, data
	case how == format.BitPacked:
		end := (rows*bits.Len(uint(highest)) + 7) / 8
		return data[:end], data[end:]
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

// isOneRun reports whether levels in the RLE encoding start with one that is repeated for all the rows.
func isOneRun(encoded []byte, level, rows int) bool {
	header, size := binary.Uvarint(encoded)
	return size > 0 && size < len(encoded) && header&1 == 0 && header>>1 >= uint64(rows) && int(encoded[size]) == level
}

func (c *chunkReader) decodeLevels(encoded []byte, how format.Encoding, highest, rows int) (err error) {
	if highest == 0 {
		c.levels = vector.Extend(c.levels[:0], rows)
		return nil
	}
	var decoder encoding.Encoding = &rle.Encoding{BitWidth: bits.Len(uint(highest))}
	if how == format.BitPacked {
		decoder = &bitpacked.Encoding{BitWidth: bits.Len(uint(highest))}
	}
	c.levels, err = decoder.DecodeLevels(c.levels, encoded)
	if err == nil && len(c.levels) < rows {
		return errFewValues
	}
	c.levels = c.levels[:min(rows, len(c.levels))]
	return err
}
