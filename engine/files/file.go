package files

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path/filepath"
	"regexp"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

// reader is a file of any format.
type reader interface {
	// names returns the columns' names as the file writes them, or nil if it has none.
	names() []string
	// columns describes the file's columns, for a table that has no schema. Warnings name what may surprise.
	columns() (columns []fileColumn, warnings []string, err error)
	// source reads those columns, and calls advance with each number of the file's bytes that it has done.
	source(wanted []catalog.Column, advance func(bytes int64)) (storage.Source, error)
	// reconsider reports that the file may be written otherwise than was thought, and will be read that way next.
	reconsider() bool
	// warnings names the lines that reading has passed over.
	warnings() []string
}

// input is a file that can be read more than once.
type input struct {
	io.ReaderAt
	ctx     context.Context
	threads int
	// zone is that of times which have none of their own.
	zone *types.Zone
	path string
	size int64
	// copied is set when COPY reads the file, which follows PostgreSQL where the file leaves doubt.
	copied bool
}

// smallFile is the size up to which one read of everything costs less than opening the file for each part.
const smallFile = 32 << 10

// openInput reads a pipe or a small file into memory.
func openInput(tx *storage.Tx, from system, file listed) (*input, error) {
	info, err := from.stat(file.path)
	if err != nil {
		return nil, inFile(file.path, err)
	}
	in := &input{
		ReaderAt: closedFile{from, file.path, info}, ctx: tx.Context(), threads: tx.Threads(), zone: tx.TimeZone(),
		path: file.path, size: info.Size(), copied: file.copied,
	}
	if !info.Mode().IsRegular() || info.Size() <= smallFile {
		all, err := from.readFile(in.ctx, file.path)
		if err != nil {
			return nil, inFile(file.path, err)
		}
		in.ReaderAt, in.size = bytes.NewReader(all), int64(len(all))
	}
	return in, nil
}

// jsonStart matches the start of JSON Lines, or of an array of objects.
var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`)

// reader picks the format. declared holds the table's columns, or is nil when they are not known.
func (in *input) reader(options Options, declared []catalog.Column) (reader, error) {
	named := parseName(filepath.Base(in.path))
	format := cmp.Or(options.Format, named.format)
	if format == "" {
		if err := named.refusal(in.path); err != nil {
			return nil, err
		}
	}
	// A failure to read comes again.
	start := make([]byte, 256)
	n, _ := in.ReadAt(start, 0)
	switch start = start[:n]; {
	case format == Parquet || format == "" && bytes.HasPrefix(start, []byte(parquetSignature)):
		return openParquet(in)
	case format == JSONL || options.Format == "" && jsonStart.Match(start):
		return openJSON(in, options)
	}
	return openText(in, format, options, declared)
}
