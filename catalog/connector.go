package catalog

import (
	"context"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Connector is a Table whose rows are fetched from a source, by key or all at once. Its methods
// are called concurrently.
type Connector interface {
	Table
	// Access says how the source can be read. Nil makes this an ordinary Table.
	Access() *Access
	// Accepts reports whether the source will apply a filter, with exactly Riffle's result.
	Accepts(filter *Expr) bool
	// Fetch gives emit the rows that a request asks for, in any order and in batches of any size,
	// one call at a time. A batch has a column of the schema's type for each of Request.Columns,
	// and must not change afterwards. Fetch stops when emit fails or ctx ends.
	Fetch(ctx context.Context, request *Request, emit func(*vector.Batch) error) error
}

// Request asks a source for rows.
type Request struct {
	// Columns are the ordinals of the columns to give. They include Key.
	Columns []int
	// Key is one of Access.Keys, or is empty for a scan.
	Key []int
	// Values has a vector for each column of Key, of that column's type. Each row is a key to look
	// up. There is at least one, none has a NULL, and no two are equal.
	Values []*vector.Vector
	// Filters were each accepted, and must all be true of a row.
	Filters []*Expr
	// Only is set when the query makes no other request, of any source.
	Only bool
}

// ScanMode says whether a source can be read without a key.
type ScanMode uint8

const (
	// NoScan sources can only be looked up.
	NoScan ScanMode = iota
	// SourceScan sources take a Request without a key.
	SourceScan
	// EngineScan sources are tables that the engine scans by itself.
	EngineScan
)

// Access is what a Connector declares. It must not change.
type Access struct {
	// Keys lists the sequences of column ordinals that can be looked up. The source must take two
	// values of such a column to be equal exactly when Riffle does.
	Keys  [][]int
	Scan  ScanMode
	Costs SourceCosts
	// BatchKeys is the most keys in a request, Concurrency the most requests that one operator has
	// under way, and CacheBytes the most that it keeps of their answers. 0 stands for the default,
	// which docs/connectors.md gives.
	BatchKeys, Concurrency, CacheBytes int
}

// SourceCosts are in nanoseconds, as those of the default cost model are.
type SourceCosts struct {
	// Request is paid for each request, Key for each key in one, and Row for each row given.
	Request, Key, Row float64
	// ScannedRow is paid for each row that the source holds, when it is scanned.
	ScannedRow float64
}

// AccessOf returns how a table can be read, or nil if it is an ordinary one.
func AccessOf(table Table) *Access {
	if connector, ok := table.(Connector); ok {
		return connector.Access()
	}
	return nil
}

// CanBeKey reports whether values of a type are ever looked up. Floats are not, since systems
// disagree on when two are equal.
func CanBeKey(t types.Type) bool { return !t.IsFloat() }
