package parquetio

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/riffle/riffle/types"
)

// headerBufferBytes holds most page headers in one read.
const headerBufferBytes = 256

// storedPage is a page's header, and where its bytes start.
type storedPage struct {
	format.PageHeader
	at int64
}

// listPages refuses a column chunk that the library would trust wrongly. The library allocates
// whatever a page's header claims, and decompresses every row group with the codec of the first.
func (f *File) listPages(group int, field *parquet.Column) (pages []storedPage, err error) {
	groups, leaf := f.file.Metadata().RowGroups, field.Index()
	chunk, rows := &groups[group].Columns[leaf].MetaData, groups[group].NumRows
	if field.MaxRepetitionLevel() > 0 {
		rows = chunk.NumValues
	}
	if first := groups[0].Columns[leaf].MetaData.Codec; chunk.Codec != first {
		return nil, types.Errorf(types.FeatureNotSupported, "its row groups have different codecs, %s and %s, which is not supported", first, chunk.Codec)
	}
	at := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	reader := bufio.NewReaderSize(nil, headerBufferBytes)
	for rows > 0 {
		section := io.NewSectionReader(f.data, at, f.file.Size()-at)
		reader.Reset(section)
		var header format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(reader)).Decode(&header); err != nil {
			return nil, fmt.Errorf("it is damaged: row group %d has no page at byte %d (%w)", group+1, at, err)
		}
		read, _ := section.Seek(0, io.SeekCurrent) // this seek cannot fail
		stored, plain := int64(header.CompressedPageSize), int64(header.UncompressedPageSize)
		values, entries := int64(header.DataPageHeader.V.NumValues)+int64(header.DataPageHeaderV2.V.NumValues), int64(header.DictionaryPageHeader.V.NumValues)
		next := at + read - int64(reader.Buffered()) + stored
		if stored < 0 || next > f.file.Size() || values < 0 || values > rows || entries > 8*plain || plain > max(chunk.TotalUncompressedSize, trustedPageBytes) {
			return nil, fmt.Errorf("it is damaged: the page at byte %d does not fit in row group %d", at, group+1)
		}
		pages, at, rows = append(pages, storedPage{header, next - stored}), next, rows-values
	}
	return pages, nil
}

// trustedPageBytes is a page size that is harmless. Some writers understate the size of a chunk.
const trustedPageBytes = 16 << 20

// tolerantCodec takes no bytes for no values, as Java writes a version 2 page of only NULLs.
type tolerantCodec struct{ compress.Codec }

func (c tolerantCodec) Decode(into, packed []byte) ([]byte, error) {
	if len(packed) == 0 {
		return into[:0], nil
	}
	return c.Codec.Decode(into, packed)
}

func tolerantCodecs() (all []compress.Codec) {
	for _, codec := range codecs {
		all = append(all, tolerantCodec{codec})
	}
	return all
}
