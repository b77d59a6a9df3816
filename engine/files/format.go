package files

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/types"
)

// extensions gives the format that a file's name stands for.
var extensions = map[string]Format{
	"parquet": Parquet, "csv": CSV, "tsv": TSV, "tbl": TBL, "dat": TBL, "jsonl": JSONL, "ndjson": JSONL, "json": JSONL,
}

// otherFormats names formats that are neither read nor written, by their extensions.
var otherFormats = map[string]string{
	"xlsx": "an Excel workbook", "xlsm": "an Excel workbook", "xlsb": "an Excel workbook", "xls": "an Excel workbook",
	"ods": "an OpenDocument spreadsheet", "orc": "ORC", "avro": "Avro", "arrow": "Arrow", "arrows": "Arrow", "ipc": "Arrow",
	"feather": "Feather", "xml": "XML", "html": "HTML", "yaml": "YAML", "yml": "YAML", "pdf": "PDF", "pkl": "a Python pickle",
	"h5": "HDF5", "db": "a database", "sqlite": "a database", "duckdb": "a database", "zip": "a zip archive",
	"tar": "a tar archive", "tgz": "a tar archive", "7z": "a 7-Zip archive", "xz": "xz compression", "lz4": "LZ4 compression",
	"snappy": "Snappy compression", "deflate": "Deflate compression", "br": "Brotli compression",
}

// signatures names formats that are not text, by their first bytes.
var signatures = map[string]string{
	"PK\x03\x04": "a zip archive or an Excel workbook", "\xd0\xcf\x11\xe0": "an Excel workbook", parquetSignature: "a Parquet file",
	"Obj\x01": "Avro", "ARROW1\x00": "Arrow", "SQLite format 3\x00": "a SQLite database", "\xfd7zXZ\x00": "compressed with xz",
}

const parquetSignature = "PAR1\x15"

var (
	// fileName matches NAME.EXT, with the chunk number of dbgen or a compressor's extension after it.
	fileName = regexp.MustCompile(`(?i)^(.+?)(?:\.([a-z][a-z0-9]*|7z)(?:\.\d+)?)??(?:\.(gz|bz2|zst))?$`)
	// datChunk matches what dsdgen adds to the names of chunks.
	datChunk = regexp.MustCompile(`_\d+_\d+$`)
)

// name is what a file's name says of it.
type name struct {
	table, extension string
	// format is empty if the extension is not one of ours.
	format      Format
	compression string
}

func parseName(base string) name {
	parts := fileName.FindStringSubmatch(base)
	if parts == nil {
		return name{table: base}
	}
	n := name{table: parts[1], extension: strings.ToLower(parts[2])}
	n.format = extensions[n.extension]
	n.compression = map[string]string{"gz": "gzip", "bz2": "bzip2", "zst": "zstd"}[strings.ToLower(parts[3])]
	if n.extension == "dat" {
		n.table = datChunk.ReplaceAllString(n.table, "")
	}
	return n
}

// refusal returns an error if the name is that of a format which is not supported.
func (n name) refusal(path string) error {
	kind, ok := otherFormats[n.extension]
	if !ok {
		return nil
	}
	return hinted(types.Errorf(types.FeatureNotSupported, "%s: .%s is for %s, which is not supported", path, n.extension, kind),
		"the formats are Parquet, CSV, TSV, JSON Lines and .tbl; the option FORMAT chooses one whatever the name")
}

func checkIsText(block delimited.Block) error {
	for signature, kind := range signatures {
		if block.Line == 1 && bytes.HasPrefix(block.Text, []byte(signature)) {
			return fmt.Errorf("it is %s, not text", kind)
		}
	}
	return nil
}
