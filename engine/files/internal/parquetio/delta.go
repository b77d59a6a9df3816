package parquetio

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// hasNarrowDeltas reports whether a chunk is of 32-bit integers in the delta encoding. DuckDB computes
// those in 64 bits, which for large unsigned values gives pages that the library refuses.
func hasNarrowDeltas(chunk *format.ColumnMetaData, pages []storedPage) bool {
	return chunk.Type == format.Int32 && !slices.ContainsFunc(pages, func(page storedPage) bool {
		v1, v2 := page.DataPageHeader.V, page.DataPageHeaderV2.V
		return v2.Encoding != format.DeltaBinaryPacked && (v1.Encoding != format.DeltaBinaryPacked || v1.DefinitionLevelEncoding != format.RLE)
	})
}

// readNarrowDeltas decodes in 64 bits and keeps the low 32, which is right for either way of writing.
func (f *File) readNarrowDeltas(ctx context.Context, column chunkReader, codec compress.Codec, pages []storedPage) (*vector.Vector, error) {
	parts := make([]*vector.Vector, len(pages))
	for i, page := range pages {
		if ctx.Err() != nil {
			return nil, parallel.Canceled(ctx)
		}
		levels, data, err := f.openPage(page, codec, column.present == 0)
		if err != nil {
			return nil, err
		}
		rows := int(page.DataPageHeader.V.NumValues + page.DataPageHeaderV2.V.NumValues)
		present := rows
		if column.present > 0 {
			levels, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(nil, levels)
			if err != nil {
				return nil, err
			}
			levels = slices.Clip(levels)[:rows]
			for _, level := range levels {
				present -= vector.Count(level == 0)
			}
		}
		if present == 0 {
			parts[i] = vector.Repeat(column.Type, types.Null, rows)
			continue
		}
		wide, err := parquet.DeltaBinaryPacked.DecodeInt64(nil, data)
		if err != nil {
			return nil, err
		}
		narrow := make([]int32, present)
		for row := range narrow {
			narrow[row] = int32(wide[row])
		}
		parts[i], err = column.decode(encoding.Int32Values(narrow), present)
		if err != nil {
			return nil, err
		}
		if present < rows {
			parts[i] = column.withNulls(parts[i], nil, levels)
		}
	}
	return vector.Concat(column.Type, parts...), nil
}

// openPage returns a data page's definition levels and values, decompressed but still encoded.
func (f *File) openPage(page storedPage, codec compress.Codec, required bool) (levels, values []byte, err error) {
	values = make([]byte, page.CompressedPageSize)
	if n, err := f.data.ReadAt(values, page.at); n < len(values) {
		return nil, nil, err
	}
	if page.CRC != 0 && uint32(page.CRC) != crc32.ChecksumIEEE(values) {
		return nil, nil, errors.New("it is damaged: a page's checksum is wrong")
	}
	v2 := page.DataPageHeaderV2
	if v2.Valid {
		values = values[v2.V.RepetitionLevelsByteLength:]
		levels, values = values[:v2.V.DefinitionLevelsByteLength], values[v2.V.DefinitionLevelsByteLength:]
	}
	if len(values) > 0 && (!v2.V.IsCompressed.Valid || v2.V.IsCompressed.V) {
		values, err = codec.Decode(make([]byte, page.UncompressedPageSize), values)
		if err != nil {
			return nil, nil, err
		}
	}
	if !v2.Valid && !required {
		end := 4 + int(binary.LittleEndian.Uint32(values))
		levels, values = values[4:end], values[end:]
	}
	return levels, values, nil
}
