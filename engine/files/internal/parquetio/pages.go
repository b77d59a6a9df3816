package parquetio

import (
	"cmp"
	"fmt"
	"hash/crc32"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/riffle/riffle/vector"
)

const (
	// A chunk is read in pieces of up to mostRead. Nearly every page header fits in usualHeader.
	mostRead    = 4 << 20
	usualHeader = 1 << 10
	// trustedBytes is a size that is harmless to allocate on a file's word. Some writers understate the size of a chunk.
	trustedBytes = 16 << 20
)

// pages reads those of one column chunk.
type pages struct {
	file  *File
	group int
	chunk *format.ColumnMetaData
	// at is where the next page starts, and left counts the values yet to come.
	at, left int64
	// buffered holds the file's bytes from at on, in the memory of buffer.
	buffered []byte
	buffer   *[]byte
}

// page is a page's header, and its bytes as they are stored. They last until the next page is read.
type page struct {
	format.PageHeader
	stored []byte
}

func (p *page) values() int {
	return int(p.DataPageHeader.V.NumValues) + int(p.DataPageHeaderV2.V.NumValues)
}

func (f *File) pagesOf(group int, leaf *parquet.Column, buffer *[]byte) pages {
	rows := &f.file.Metadata().RowGroups[group]
	p := pages{file: f, group: group, chunk: &rows.Columns[leaf.Index()].MetaData, left: rows.NumRows, buffer: buffer}
	p.at = cmp.Or(p.chunk.DictionaryPageOffset, p.chunk.DataPageOffset)
	if leaf.MaxRepetitionLevel() > 0 {
		p.left = p.chunk.NumValues
	}
	return p
}

// need buffers that many bytes, or all that the file has left.
func (p *pages) need(bytes int64) error {
	rest := p.file.file.Size() - p.at
	if int64(len(p.buffered)) >= min(bytes, rest) {
		return nil
	}
	start := cmp.Or(p.chunk.DictionaryPageOffset, p.chunk.DataPageOffset)
	ahead := min(start+p.chunk.TotalCompressedSize-p.at+usualHeader, mostRead)
	*p.buffer = vector.Resize(*p.buffer, int(min(max(bytes, ahead), rest)))
	p.buffered = *p.buffer
	if n, err := p.file.data.ReadAt(p.buffered, p.at); n < len(p.buffered) {
		return err
	}
	return nil
}

func (p *pages) skip(bytes int) {
	p.at, p.buffered = p.at+int64(bytes), p.buffered[bytes:]
}

// next reads a page. It refuses one whose header claims what cannot be, since that is what would be allocated.
func (p *pages) next() (next page, err error) {
	start := p.at
	for _, room := range []int64{usualHeader, trustedBytes} {
		if err := p.need(room); err != nil {
			return next, err
		}
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(p.buffered)
		next = page{}
		err = thrift.NewDecoder(reader).Decode(&next.PageHeader)
		if err == nil {
			p.skip(reader.BytesRead())
			break
		}
	}
	if err != nil {
		return next, fmt.Errorf("it is damaged: row group %d has no page at byte %d (%w)", p.group+1, start, err)
	}

	stored, plain := int64(next.CompressedPageSize), int64(next.UncompressedPageSize)
	values, entries := int64(next.values()), int64(next.DictionaryPageHeader.V.NumValues)
	if min(stored, plain, values, entries) < 0 || p.at+stored > p.file.file.Size() || values > p.left || entries > 8*plain || plain > max(p.chunk.TotalUncompressedSize, trustedBytes) {
		return next, fmt.Errorf("it is damaged: the page at byte %d does not fit in row group %d", start, p.group+1)
	}
	if err := p.need(stored); err != nil {
		return next, err
	}
	next.stored = p.buffered[:stored]
	p.skip(int(stored))
	p.left -= values
	if next.CRC != 0 && uint32(next.CRC) != crc32.ChecksumIEEE(next.stored) {
		return next, fmt.Errorf("it is damaged: the checksum of the page at byte %d is wrong", start)
	}
	return next, nil
}

// unpack decompresses a page, in the memory of into if that has room. A version 2 page keeps its levels apart.
func (p *pages) unpack(of page, into []byte) (repetitions, definitions, rest []byte, err error) {
	rest = of.stored
	v2 := of.DataPageHeaderV2.V
	repetitions, rest = rest[:v2.RepetitionLevelsByteLength], rest[v2.RepetitionLevelsByteLength:]
	definitions, rest = rest[:v2.DefinitionLevelsByteLength], rest[v2.DefinitionLevelsByteLength:]
	// Java writes no bytes for a version 2 page of only NULLs.
	if len(rest) == 0 || v2.IsCompressed.Valid && !v2.IsCompressed.V {
		return repetitions, definitions, append(into[:0], rest...), nil
	}
	if p.chunk.Codec == format.Snappy {
		if size, err := snappy.DecodedLen(rest); err != nil || size > int(of.UncompressedPageSize) {
			return nil, nil, nil, fmt.Errorf("it is damaged: a page of row group %d is not of the size that it claims", p.group+1)
		}
	}
	rest, err = parquet.LookupCompressionCodec(p.chunk.Codec).Decode(into, rest)
	return repetitions, definitions, rest, err
}
