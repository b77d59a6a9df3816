// Package files reads and writes tables as Parquet, CSV, TSV, JSON Lines and .tbl files, and loads folders of them.
package files

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/files/internal/parquetio"
	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/types"
)

// Format is a kind of file, named as its extension is.
type Format string

// The formats. TBL is that of the TPC's generators: no header, and a | after every field.
// Text is PostgreSQL's: no header, tabs, and backslashes in place of quotes.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
	TSV     Format = "tsv"
	TBL     Format = "tbl"
	JSONL   Format = "jsonl"
	Text    Format = "text"
)

// ParseFormat returns the format of that name, in any case.
func ParseFormat(name string) (Format, error) {
	if extensions[strings.ToLower(name)] == JSONL {
		return JSONL, nil
	}
	format, err := oneOf("the format", name, string(Parquet), string(CSV), string(TSV), string(TBL), string(JSONL), string(Text))
	return Format(format), err
}

// Progress is told how far a load has come, in units of its own, and which table it is at.
// It is called from one goroutine at a time.
type Progress func(table string, done, total int64)

// Options says how a file is written. What is left at its zero value is found from the file, or
// takes the format's default.
type Options struct {
	// FS, if set, is where paths are read, in place of the operating system's files.
	FS fs.FS

	Format Format
	Header *bool
	// Delimiter, Quote and Escape are single bytes. A Quote that points to 0 turns quoting off.
	Delimiter     byte
	Quote, Escape *byte
	// Null is the text that stands for NULL when it has no quotes.
	Null     *string
	Encoding string
	// DecimalSeparator is '.' or ','.
	DecimalSeparator byte
	// DateOrder is "dmy" or "mdy".
	DateOrder string
	// Skip is the number of lines to pass over at the top.
	Skip int
	// KeepEmptyRows reads a row without values as NULLs.
	KeepEmptyRows bool
	// Comment begins the lines that are passed over.
	Comment byte
	// NullPadding reads the fields that a row omits at its end as NULLs.
	NullPadding bool
	// GuardFormulas writes an apostrophe before text that a spreadsheet would run as a formula.
	GuardFormulas bool
	// Compression names a codec for writing.
	Compression string
	// TimeZone is where instants are shown when they are written as text. Nil is UTC.
	TimeZone *types.Zone

	// dropEmptyRows is set when KEEP_EMPTY_ROWS was given as false.
	dropEmptyRows bool
}

// whereOptionsGo ends a hint that names an option.
const whereOptionsGo = ", in COPY or as --csv NAME=VALUE"

var optionNames = []string{
	"format", "header", "delimiter", "quote", "escape", "null", "encoding", "decimal_separator", "date_order",
	"skip", "keep_empty_rows", "comment", "null_padding", "guard_formulas", "compression",
}

// Set takes one option as COPY spells it.
func (o *Options) Set(name, value string) (err error) {
	label := "the option " + strings.ToUpper(name)
	switch strings.ToLower(name) {
	case "format":
		o.Format, err = ParseFormat(value)
	case "header":
		o.Header = new(bool)
		*o.Header, err = flag(label, value)
	case "delimiter", "delim", "sep":
		o.Delimiter, err = character(label, value)
	case "quote":
		o.Quote = new(byte)
		*o.Quote, err = character(label, value)
	case "escape":
		o.Escape = new(byte)
		*o.Escape, err = character(label, value)
	case "null":
		o.Null = &value
	case "encoding":
		o.Encoding = value
	case "decimal_separator":
		value, err = oneOf(label, value, ".", ",")
		if err == nil {
			o.DecimalSeparator = value[0]
		}
	case "date_order":
		o.DateOrder, err = oneOf(label, value, "dmy", "mdy")
	case "skip":
		o.Skip, err = strconv.Atoi(value)
		if err != nil || o.Skip < 0 {
			return types.Errorf(types.InvalidParameter, "%s must be a number of lines, not %q", label, value)
		}
	case "keep_empty_rows":
		o.KeepEmptyRows, err = flag(label, value)
		o.dropEmptyRows = !o.KeepEmptyRows
	case "comment":
		o.Comment, err = character(label, value)
	case "null_padding":
		o.NullPadding, err = flag(label, value)
	case "guard_formulas":
		o.GuardFormulas, err = flag(label, value)
	case "compression":
		o.Compression, err = oneOf(label, value, parquetio.Codecs()...)
	default:
		return unknownOption(name)
	}
	if err != nil {
		return err
	}
	return o.check()
}

func (o *Options) check() error {
	if _, ok := delimited.LookUpEncoding(o.Encoding); !ok && o.Encoding != "" {
		return types.Errorf(types.InvalidParameter, "the encoding %q is not known", o.Encoding)
	}
	if o.Delimiter != 0 && o.Delimiter == o.quote() && o.Quote != nil {
		return types.Errorf(types.InvalidParameter, "the options DELIMITER and QUOTE must differ")
	}
	return nil
}

func (o *Options) quote() byte {
	if o.Format == Text {
		return 0
	}
	if o.Quote != nil {
		return *o.Quote
	}
	return '"'
}

// escape returns 0 when quotes are only doubled.
func (o *Options) escape() byte {
	if o.Escape != nil && *o.Escape != o.quote() {
		return *o.Escape
	}
	return 0
}

func unknownOption(name string) error {
	err := types.Errorf(types.InvalidParameter, "there is no option %q", name)
	err.Hint = "the options are " + strings.ToUpper(strings.Join(optionNames, ", "))
	if near := spelling.Nearest(name, optionNames); near != "" {
		err.Hint = fmt.Sprintf("did you mean %s?", strings.ToUpper(near))
	}
	return err
}

func oneOf(label, value string, choices ...string) (string, error) {
	if lower := strings.ToLower(value); slices.Contains(choices, lower) {
		return lower, nil
	}
	return "", types.Errorf(types.InvalidParameter, "%s must be '%s', not %q", label, strings.Join(choices, "' or '"), value)
}

func flag(label, value string) (bool, error) {
	parsed, err := types.Parse(value, types.Bool)
	if err != nil {
		return false, types.Errorf(types.InvalidParameter, "%s must be true or false, not %q", label, value)
	}
	return parsed.Bool(), nil
}

// character reads one ASCII character, \t for a tab, or nothing.
func character(label, value string) (byte, error) {
	switch {
	case value == "":
		return 0, nil
	case value == `\t`:
		return '\t', nil
	case len(value) > 1 || value == "\n" || value == "\r":
		return 0, types.Errorf(types.InvalidParameter, "%s must be one ASCII character within a line, not %q", label, value)
	}
	return value[0], nil
}
