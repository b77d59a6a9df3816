package join

import (
	"math"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/vector"
)

// These give other operators a join's parts.

// Table is an index of rows by their keys, in which a NULL matches nothing.
type Table struct{ index *index }

// NewTable indexes the rows of some key columns, for about that many probes.
func NewTable(x *exec.Context, account *exec.Account, columns []*vector.Vector, probes float64) (*Table, error) {
	k := buildKeys{x: x, account: account, keys: columns, rows: columns[0].Len(), nullsMatch: make([]bool, len(columns)), probes: probes}
	built, err := k.index()
	return &Table{built}, err
}

// NewProber returns one goroutine's lookup: the rows whose keys are in the table, and each one's first match.
func (t *Table) NewProber() func(columns []*vector.Vector) (probeRows, buildRows []int32) {
	find := t.index.newFinder()
	return func(columns []*vector.Vector) ([]int32, []int32) {
		rows, heads := find(columns, columns[0].Len(), true)
		return rows, heads[:len(rows)]
	}
}

// Next returns the row after one in its chain, or -1.
func (t *Table) Next(row int32) int32 {
	if t.index.next == nil {
		return -1
	}
	return t.index.next[row] - 1
}

// NewKeyFilter returns the runtime filter that a join would make from a key's values.
func NewKeyFilter(x *exec.Context, account *exec.Account, values *vector.Vector) (exec.RuntimeFilter, error) {
	k := buildKeys{x: x, account: account, keys: []*vector.Vector{values}, rows: values.Len(), nullsMatch: []bool{false}, probes: math.Inf(1)}
	return k.filter(nil)
}
