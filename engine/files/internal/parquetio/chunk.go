package parquetio

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/parquet-go/bitpack"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// layout is how the values of a run of pages are gathered, before one vector is made of them all.
type layout int

const (
	// singly makes a vector of each page.
	singly layout = iota
	asIndexes
	asWords
	asExtents
)

// scratch is memory that serves one chunk after another.
type scratch struct {
	stored, plain, levels []byte
	// words holds indexes into the dictionary, or values of four or eight bytes.
	words   []byte
	offsets []uint32
	extents []vector.Extent
	nulls   []bool
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// chunkReader reads one column chunk.
type chunkReader struct {
	pages
	*scratch
	leaf   *parquet.Column
	of     types.Type
	decode decoder
	coder  Coder
	// cursor, if set, takes the levels.
	cursor     *leafCursor
	dictionary *vector.Vector
	parts      []*vector.Vector

	// The run has that many rows, of which present are not NULL. Nulls has no flags while all are.
	layout        layout
	rows, present int
	// text holds the pages of a run of strings, as they were decompressed.
	text []byte
}

// readLeaf returns a value or a NULL for each pair of levels in a column chunk.
func (f *File) readLeaf(ctx context.Context, group int, leaf *parquet.Column, coder Coder, cursor *leafCursor) (*vector.Vector, error) {
	c := &chunkReader{scratch: scratches.Get().(*scratch), leaf: leaf, coder: coder, cursor: cursor}
	defer scratches.Put(c.scratch)
	c.pages = f.pagesOf(group, leaf, &c.stored)
	c.of, c.decode = decoderFor(leaf.Type())
	c.startRun(singly)
	for c.left > 0 {
		if ctx.Err() != nil {
			return nil, parallel.Canceled(ctx)
		}
		next, err := c.next()
		switch {
		case err != nil:
		case next.DictionaryPageHeader.Valid:
			err = c.readDictionary(next)
		case next.values() > 0:
			err = c.readData(next)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := c.endRun(); err != nil {
		return nil, err
	} else if len(c.parts) == 1 {
		return c.parts[0], nil
	}
	return vector.Concat(c.of, c.parts...), nil
}

func (c *chunkReader) readDictionary(p page) error {
	count := int(p.DictionaryPageHeader.V.NumValues)
	_, _, data, err := c.unpack(p, c.room(p))
	if err != nil || c.decode == nil || count == 0 {
		return err
	}
	c.dictionary, err = c.decodeSingly(data, format.Plain, count)
	if err == nil && c.dictionary.Encoding() == vector.Extents {
		c.dictionary = c.coder(c.dictionary)
	}
	return err
}

// room returns memory for a page once it is decompressed, with some to spare for decoders that read whole words.
func (c *chunkReader) room(p page) []byte {
	const spare = 64
	c.plain = vector.Resize(c.plain, int(p.UncompressedPageSize)+spare)
	return c.plain
}

func (c *chunkReader) layoutOf(how format.Encoding) layout {
	switch kind := c.leaf.Type().Kind(); {
	case c.decode == nil:
		return singly
	case how == format.PlainDictionary || how == format.RLEDictionary: //nolint:staticcheck // older writers use the first
		return asIndexes
	case c.wordBytes() > 0:
		return asWords
	case how == format.Plain && kind == parquet.ByteArray && (c.of == types.Text || c.of == types.Bytes):
		return asExtents
	}
	return singly
}

// wordBytes returns the width of a value that is a number of four or eight bytes, or else 0.
func (c *chunkReader) wordBytes() int {
	switch c.leaf.Type().Kind() {
	case parquet.Int32, parquet.Float:
		return 4
	case parquet.Int64, parquet.Double:
		return 8
	default:
		return 0
	}
}

func (c *chunkReader) readData(p page) error {
	how := p.DataPageHeader.V.Encoding
	if p.DataPageHeaderV2.Valid {
		how = p.DataPageHeaderV2.V.Encoding
	}
	if layout := c.layoutOf(how); layout != c.layout {
		if err := c.endRun(); err != nil {
			return err
		}
		c.startRun(layout)
	}
	into := c.room(p)
	if c.layout == asExtents {
		into = c.roomInText(p)
	}
	repetitions, definitions, data, err := c.unpack(p, into)
	if err != nil {
		return err
	}
	if c.layout == asExtents {
		// This copies nothing, unless the codec has used other memory.
		c.text = append(c.text, data...)
	}
	data, present, err := c.readLevels(p, repetitions, definitions, data)
	if err != nil {
		return err
	}
	c.rows, c.present = c.rows+p.values(), c.present+present

	switch {
	case c.layout == singly:
		return c.endPage(data, how)
	case present == 0:
		return nil
	case c.layout == asExtents:
		return c.addExtents(len(c.text)-len(data), present)
	}
	return c.addWords(data, how, present)
}

// roomInText returns the memory after the run's text. It is made for all of the chunk that is left, if that seems honest.
func (c *chunkReader) roomInText(p page) []byte {
	size := int(p.UncompressedPageSize)
	if cap(c.text)-len(c.text) < size {
		pages := (c.left + int64(p.values())) / int64(p.values())
		likely := min(c.chunk.TotalUncompressedSize-int64(len(c.text)), (pages+1)*int64(size)*5/4, int64(max(trustedBytes, len(c.text))))
		c.text = slices.Grow(c.text, max(size, int(likely)))
	}
	return c.text[len(c.text) : len(c.text)+size]
}

var errFewValues = errors.New("it is damaged: a page has fewer values than it claims")

func (c *chunkReader) addWords(data []byte, how format.Encoding, count int) (err error) {
	// Decoders write whole groups of values.
	const spare = 256
	width := c.wordBytes()
	if c.layout == asIndexes {
		width = 4
	}
	c.words = slices.Grow(c.words, (count+spare)*width)
	tail := c.words[len(c.words):]
	var values encoding.Values
	switch {
	case c.layout == asIndexes:
		values = encoding.Int32ValuesFromBytes(tail[:count*width])
		err = unpackIndexes(values.Int32(), slices.Grow(data, bitpack.PaddingInt32))
	case width == 4 && how == format.DeltaBinaryPacked:
		values, err = narrowDeltas(data)
	default:
		values, err = c.leaf.Type().Decode(c.leaf.Type().NewValues(tail, nil), data, parquet.LookupEncoding(how))
	}
	decoded, _ := values.Data()
	if err == nil && len(decoded) < count*width {
		err = errFewValues
	}
	if err == nil {
		c.words = append(c.words, decoded[:count*width]...)
	}
	return err
}

// narrowDeltas decodes 32-bit integers in 64 bits, and keeps the low half. DuckDB computes their deltas in 64,
// which for large unsigned values gives pages that the library refuses.
func narrowDeltas(data []byte) (encoding.Values, error) {
	wide, err := parquet.DeltaBinaryPacked.DecodeInt64(nil, data)
	narrow := make([]int32, len(wide))
	for i, x := range wide {
		narrow[i] = int32(x)
	}
	return encoding.Int32Values(narrow), err
}

// addExtents takes the strings that start at an offset in the text. Each follows its length, and stays where it is.
func (c *chunkReader) addExtents(start, count int) error {
	first := len(c.extents)
	c.extents = slices.Grow(c.extents, count)[:first+count]
	text, added, at, lengths := c.text, c.extents[first:], start, 0
	for i := range added {
		if at+4 > len(text) {
			return errFewValues
		}
		length := int(binary.LittleEndian.Uint32(text[at:]))
		if length > len(text)-at-4 {
			return errFewValues
		}
		added[i], at, lengths = vector.NewExtent(at+4, length), at+4+length, lengths|length
	}
	// Short lengths are ASCII themselves, so they neither spoil the text around them nor mend it.
	if c.of != types.Text || lengths < utf8.RuneSelf && utf8.Valid(text[start:at]) {
		return nil
	}
	if slices.ContainsFunc(added, func(e vector.Extent) bool { return !utf8.ValidString(e.In(text)) }) {
		return errNotUTF8()
	}
	return nil
}

func (c *chunkReader) decodeSingly(data []byte, how format.Encoding, count int) (*vector.Vector, error) {
	t := c.leaf.Type()
	values, err := t.Decode(t.NewValues(nil, c.offsets[:0]), data, parquet.LookupEncoding(how))
	if err != nil {
		return nil, err
	}
	decoded, offsets := values.Data()
	if t.Kind() == parquet.ByteArray {
		c.offsets = offsets
	}
	if t.Kind() == parquet.ByteArray && len(offsets) <= count || t.Kind() != parquet.ByteArray && len(decoded) < t.EstimateSize(count) {
		return nil, errFewValues
	}
	return c.decode(values, count)
}
