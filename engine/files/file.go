package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

// reader is an open file of any format.
type reader interface {
	// columns describes the file's columns, for a table that has no schema. A column without values
	// may have the type types.Unknown. Warnings name what is left out or may surprise.
	columns() (columns []catalog.Column, warnings []string, err error)
	// source reads those columns, and calls advance with each number of the file's bytes that it has done.
	source(wanted []catalog.Column, advance func(bytes int64)) (storage.Source, error)
	// reconsider reports that the file may be written otherwise than was thought, and will be read that way next.
	reconsider() bool
}

// input is a file that can be read more than once.
type input struct {
	io.ReaderAt
	io.Closer
	ctx     context.Context
	threads int
	// zone is that of times which have none of their own.
	zone *types.Zone
	path string
	size int64
}

// openInput reads a pipe into memory.
func openInput(ctx context.Context, threads int, path string) (*input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	in := &input{ReaderAt: file, Closer: file, ctx: ctx, threads: threads, path: path}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		in.size = info.Size()
	} else if err == nil {
		var all []byte
		all, err = io.ReadAll(file)
		in.ReaderAt, in.size = bytes.NewReader(all), int64(len(all))
	}
	if err != nil {
		return nil, inFile(path, errors.Join(err, file.Close()))
	}
	return in, nil
}

// reader picks the format. declared holds the table's columns, or is nil when they are not known.
func (in *input) reader(options Options, declared []catalog.Column) (reader, error) {
	if options.Format == "" {
		_, options.Format = parseName(filepath.Base(in.path))
	}
	magic := make([]byte, 5)
	if n, _ := in.ReadAt(magic, 0); options.Format == Parquet || options.Format == "" && string(magic[:n]) == "PAR1\x15" {
		return openParquet(in)
	}
	return openText(in, options, declared)
}

var (
	// fileName matches NAME.EXT, with the chunk number of dbgen or .gz after it.
	fileName = regexp.MustCompile(`(?i)^(.+)\.(parquet|csv|tsv|tbl|dat)(\.\d+)?(\.gz)?$`)
	// datChunk matches what dsdgen adds to the names of chunks.
	datChunk = regexp.MustCompile(`_\d+_\d+$`)
)

// parseName returns the table and format that a file's name stands for, or no format.
func parseName(name string) (table string, format Format) {
	parts := fileName.FindStringSubmatch(name)
	if parts == nil {
		return "", ""
	}
	if extension := strings.ToLower(parts[2]); extension != "dat" {
		return parts[1], Format(extension)
	}
	return datChunk.ReplaceAllString(parts[1], ""), TBL
}

// columnNames turns a file's names into distinct ones in lower case, which SQL can use without quotes.
func columnNames(header []string) []string {
	names, taken := make([]string, len(header)), map[string]bool{}
	for i, name := range header {
		if name = strings.ToLower(strings.TrimSpace(name)); name == "" {
			name = fmt.Sprintf("column%d", i+1)
		}
		names[i] = name
		for n := 2; taken[names[i]]; n++ {
			names[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[names[i]] = true
	}
	return names
}

// alias returns a column's name as its file spells it, if only the case was changed.
func alias(written, name string) string {
	if written = strings.TrimSpace(written); written != name && strings.ToLower(written) == name {
		return written
	}
	return ""
}

// matchColumns finds each wanted column in a header: by its exact name, or else in any case.
func matchColumns(header []string, wanted []catalog.Column) ([]int, *types.Error) {
	exact, folded := map[string]int{}, map[string]int{}
	for i, name := range columnNames(header) {
		if _, repeated := exact[header[i]]; !repeated {
			exact[header[i]] = i
		}
		folded[name] = i
	}
	positions := make([]int, len(wanted))
	for i, column := range wanted {
		var ok bool
		if positions[i], ok = exact[column.Name]; !ok {
			positions[i], ok = folded[strings.ToLower(column.Name)]
		}
		if !ok {
			return nil, hinted(types.Errorf(types.UndefinedColumn, "the file has no column %q", column.Name),
				"its columns are %s", strings.Join(header, ", "))
		}
	}
	return positions, nil
}
