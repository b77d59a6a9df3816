package engine

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/join"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// These lend an Operator the tables and the sort of the built-in ones. All count towards the memory limit.

// KeyTable numbers distinct keys from 0 in the order of their arrival, with NULL equal to NULL. It is
// the table of a hash aggregate: it packs keys into one number where it can, and uses an array where
// they are dense. It serves one goroutine.
type KeyTable struct {
	table   *keys.Table
	account *exec.Account
	charged int
}

// NewKeyTable returns an empty table for keys of some types. About that many are expected.
func (t *Task) NewKeyTable(keyTypes []types.Type, expected float64) *KeyTable {
	return &KeyTable{table: keys.NewTable(keyTypes, keys.Forecast{Rows: expected, Groups: expected}), account: t.account}
}

// Insert returns the number of the key in each of up to vector.BatchRows rows. The slice is valid until the next call.
func (k *KeyTable) Insert(columns []*vector.Vector, rows int) ([]int32, error) {
	numbers := k.table.Insert(columns, rows)
	return numbers, k.account.Track(&k.charged, k.table.Size())
}

// Len returns the number of distinct keys.
func (k *KeyTable) Len() int { return k.table.Len() }

// Keys returns a column for each part of the key, by number. They are valid until the next Insert.
func (k *KeyTable) Keys() []*vector.Vector { return k.table.Keys() }

// JoinTable leads from a key to the build rows that have it. It is the table of a hash join, in which
// a NULL matches nothing. Workers may share it.
type JoinTable struct{ table *join.Table }

// NewJoinTable indexes rows by one or more key columns, in parallel. About that many probes are expected.
func (t *Task) NewJoinTable(columns []*vector.Vector, probes float64) (*JoinTable, error) {
	table, err := join.NewTable(t.x, t.account, columns, probes)
	return &JoinTable{table}, err
}

// NewProber returns the function with which one worker looks up a batch of keys, whose types are comparable
// with the build side's. It gives the rows that have a match and the first match of each, until its next call.
func (j *JoinTable) NewProber() func(columns []*vector.Vector) (probeRows, buildRows []int32) {
	return j.table.NewProber()
}

// Next returns another build row with the same key as one that has been found, or -1 after the last.
func (j *JoinTable) Next(buildRow int32) int32 { return j.table.Next(buildRow) }

// PackKeys numbers the keys in some columns of integers, so that rows with equal keys have equal
// numbers, all below size. It reports false if the columns are not integers, or their ranges are too wide.
func PackKeys(columns []*vector.Vector) (packed []uint64, size uint64, ok bool) {
	frame := keys.NewProbeFrame(columns)
	if frame == nil || len(columns) == 0 {
		return nil, 0, false
	}
	packed = make([]uint64, columns[0].Len())
	frame.Pack(columns, packed)
	return packed, frame.Size, true
}

// Sort returns the positions of a batch's rows in an ordering. Cols are the batch's columns. It works in
// parallel, and equal rows keep their order.
func (t *Task) Sort(batch *vector.Batch, cols operators.ColSet, ordering operators.Ordering) ([]int32, error) {
	return sorting.Rows(t.x, sorting.KeysOf(t.x, batch, cols.List(), ordering), batch.Len(), t.account)
}
