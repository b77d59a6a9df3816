package files

import (
	"bytes"
	"cmp"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// packer is what the writers of text formats share.
type packer struct {
	out     io.Writer
	options Options
}

// decodeAll returns columns whose values can be read quickly, and about how long their text is.
func decodeAll(columns []*vector.Vector) (decoded []*vector.Vector, size int) {
	for _, column := range columns {
		plain := new(vector.Buffer).Decode(column)
		decoded, size = append(decoded, plain), size+plain.Size()+4*column.Len()
	}
	return decoded, size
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
