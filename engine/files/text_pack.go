package files

import (
	"bytes"
	"cmp"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/internal/cells"
	"github.com/riffle/riffle/types"
)

// packer is what the writers of text formats share.
type packer struct {
	out     io.Writer
	options Options
}

// spareTexts holds the memory of parts that have been written.
var spareTexts = sync.Pool{New: func() any { return new([]byte) }}

// encode writes rows as cells.Rows does, and packs them.
func (p packer) encode(rows int, columns []cells.Appender, around []string) (write func() error, err error) {
	text := spareTexts.Get().(*[]byte)
	*text, err = cells.Rows((*text)[:0], rows, columns, around)
	if err != nil {
		return nil, err
	}
	packed, err := p.pack(*text)
	return func() error {
		defer spareTexts.Put(text)
		return packed()
	}, err
}

// pack encodes and compresses a part of the file. Compressed parts may simply follow one another.
func (p packer) pack(text []byte) (write func() error, err error) {
	if encoding, ok := delimited.LookUpEncoding(p.options.Encoding); ok {
		text, err = encoding.NewEncoder().Bytes(text)
		if err != nil {
			return nil, types.Errorf(types.InvalidText, "a character cannot be written in the encoding %s", p.options.Encoding)
		}
	}
	switch p.options.Compression {
	case "", "none":
	case "zstd":
		text = zstd.EncodeTo(nil, text)
	case "gzip":
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, err := zipper.Write(text)
		err = cmp.Or(err, zipper.Close())
		if err != nil {
			return nil, err
		}
		text = packed.Bytes()
	default:
		return nil, types.Errorf(types.InvalidParameter, "text can be compressed with gzip or zstd, but not with %s", p.options.Compression)
	}
	return func() error { _, err := p.out.Write(text); return err }, nil
}

// Close implements writer.
func (packer) Close() error { return nil }
