package statistics

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

const formatName, formatVersion = "riffle-statistics", 2

// The stored form has types of its own, so that the catalog's can change. Columns are referred to
// by ordinal. A value is text as SQL prints it, or null.
type (
	storedHeader struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	storedFile struct {
		storedHeader
		// Domains has the number of keys in each cell of each domain.
		Domains [][]float32   `json:"domains,omitempty"`
		Tables  []storedTable `json:"tables"`
		Views   []storedView  `json:"views,omitempty"`
	}
	storedView struct {
		Name    string   `json:"name"`
		Columns []string `json:"columns,omitempty"`
		SQL     string   `json:"sql"`
	}
	storedTable struct {
		Name        string             `json:"name"`
		Rows        *float64           `json:"rows,omitempty"`
		RecentRows  float64            `json:"recent_rows,omitempty"`
		Keys        []storedKey        `json:"keys,omitempty"`
		ForeignKeys []storedForeignKey `json:"foreign_keys,omitempty"`
		Orderings   [][]int            `json:"orderings,omitempty"`
		Access      *storedAccess      `json:"access,omitempty"`
		Indexes     []storedIndex      `json:"indexes,omitempty"`
		Partitions  *storedPartitions  `json:"partitions,omitempty"`
		Columns     []storedColumn     `json:"columns"`
		Weights     []float32          `json:"weights,omitempty"`
	}
	storedKey struct {
		Columns     []int `json:"columns"`
		Primary     bool  `json:"primary,omitempty"`
		NotEnforced bool  `json:"not_enforced,omitempty"`
	}
	storedForeignKey struct {
		Columns       []int  `json:"columns"`
		Parent        string `json:"parent"`
		ParentColumns []int  `json:"parent_columns"`
		NotEnforced   bool   `json:"not_enforced,omitempty"`
	}
	storedIndex struct {
		Name        string              `json:"name"`
		Columns     []storedIndexColumn `json:"columns"`
		Clustered   bool                `json:"clustered,omitempty"`
		Included    []int               `json:"included,omitempty"`
		ForwardOnly bool                `json:"forward_only,omitempty"`
	}
	storedIndexColumn struct {
		Column     int  `json:"column"`
		Descending bool `json:"descending,omitempty"`
		NullsFirst bool `json:"nulls_first,omitempty"`
	}
	storedPartitions struct {
		Column int       `json:"column"`
		Bounds []*string `json:"bounds"`
	}
	storedAccess struct {
		Keys        [][]int `json:"keys,omitempty"`
		Scan        string  `json:"scan"`
		Request     float64 `json:"request_cost"`
		Key         float64 `json:"key_cost"`
		Row         float64 `json:"row_cost"`
		ScannedRow  float64 `json:"scanned_row_cost"`
		BatchKeys   int     `json:"batch_keys,omitempty"`
		Concurrency int     `json:"concurrency,omitempty"`
		CacheBytes  int     `json:"cache_bytes,omitempty"`
	}
	storedColumn struct {
		Name          string         `json:"name"`
		Type          string         `json:"type"`
		Opaque        bool           `json:"opaque,omitempty"`
		Collated      bool           `json:"collated,omitempty"`
		Foreign       *types.Foreign `json:"foreign,omitempty"`
		NotNull       bool           `json:"not_null,omitempty"`
		MaxLength     int            `json:"max_length,omitempty"`
		TextKind      string         `json:"text_kind,omitempty"`
		DroppedDigits int            `json:"dropped_digits,omitempty"`
		Alias         string         `json:"alias,omitempty"`
		Summary       *storedSummary `json:"summary,omitempty"`
		Sample        []*string      `json:"sample,omitempty"`
		Recent        []*string      `json:"recent,omitempty"`
	}
	storedSummary struct {
		Nulls       float64              `json:"nulls"`
		Distinct    float64              `json:"distinct"`
		Min         *string              `json:"min,omitempty"`
		Max         *string              `json:"max,omitempty"`
		Common      []storedCommon       `json:"common,omitempty"`
		Histogram   []*string            `json:"histogram,omitempty"`
		Parent      storedParent         `json:"parent,omitzero"`
		ParentTimes []storedParentColumn `json:"parent_times,omitempty"`
		Joins       []storedCounts       `json:"joins,omitempty"`
		RunLength   float64              `json:"run_length,omitempty"`
	}
	storedParentColumn struct {
		Name   string    `json:"name"`
		Type   string    `json:"type"`
		Sample []*string `json:"sample"`
	}
	storedCommon struct {
		Value    *string `json:"value"`
		Fraction float64 `json:"fraction"`
	}
	storedParent struct {
		Table  string `json:"table"`
		Column string `json:"column"`
	}
	storedCounts struct {
		Domain   int       `json:"domain"`
		Rows     []float32 `json:"rows"`
		Distinct []float32 `json:"distinct"`
		Cells    []uint16  `json:"cells,omitempty"`
	}
)

var textKinds = []string{catalog.PlainText: "", catalog.Varchar: "varchar", catalog.Char: "char"}

var scanModes = []string{catalog.NoScan: "none", catalog.SourceScan: "source", catalog.EngineScan: "engine"}

// Write writes the file as JSON.
func (f *File) Write(w io.Writer) error { return json.NewEncoder(w).Encode(encode(f)) }

// MarshalJSON implements json.Marshaler, so that a File can be part of a larger document.
func (f *File) MarshalJSON() ([]byte, error) { return json.Marshal(encode(f)) }

// Read reads what Write wrote, which may have been compressed with gzip since.
func Read(r io.Reader) (*File, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, unreadable(err)
		}
		r = unzipped
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, unreadable(err)
	}
	f := &File{}
	if err := f.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	return f, nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *File) UnmarshalJSON(text []byte) error {
	var stored storedFile
	// A field of the wrong type does not stop the header from being read, and a newer version explains it best.
	err := json.Unmarshal(text, &stored)
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return unreadable(err)
	}
	switch {
	case stored.Format != formatName:
		return types.Errorf(types.BadFileFormat, "not a statistics file: its \"format\" is not %q", formatName)
	case stored.Version < 1 || stored.Version > formatVersion:
		return types.Errorf(types.BadFileFormat, "the statistics are of version %d, and this release reads up to version %d", stored.Version, formatVersion)
	case err != nil:
		return unreadable(err)
	}
	decoded, err := decode(&stored)
	if err != nil {
		return unreadable(err)
	}
	*f = *decoded
	return nil
}

func unreadable(cause error) error {
	err := types.Errorf(types.BadFileFormat, "cannot read the statistics: %v", cause)
	if syntax, ok := errors.AsType[*json.SyntaxError](cause); ok {
		err = types.Errorf(types.BadFileFormat, "cannot read the statistics: at byte %d: %v", syntax.Offset, cause)
	}
	err.Cause = cause
	return err
}
