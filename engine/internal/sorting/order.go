// Package sorting orders rows, and has the Sort and TopN operators.
package sorting

import (
	"cmp"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Key is a column to sort by.
type Key struct {
	Values                 *vector.Vector
	Descending, NullsFirst bool
}

// KeysOf returns the keys for an ordering of a batch with the given columns.
func KeysOf(x *exec.Context, batch *vector.Batch, layout operators.ColList, ordering operators.Ordering) []Key {
	list := make([]Key, len(ordering))
	for i, key := range ordering {
		list[i] = Key{batch.Column(x.Slots(layout, operators.ColList{key.Col})[0]), key.Descending, key.NullsFirst}
	}
	return list
}

// compareWith orders the key's row i and row j of another vector.
func (k *Key) compareWith(i int, other *vector.Vector, j int) int {
	if aNull, bNull := k.Values.IsNull(i), other.IsNull(j); aNull || bNull {
		if k.NullsFirst {
			return vector.Count(bNull) - vector.Count(aNull)
		}
		return vector.Count(aNull) - vector.Count(bNull)
	}
	if k.Descending {
		return vector.Compare(other, j, k.Values, i)
	}
	return vector.Compare(k.Values, i, other, j)
}

// comparer is compareWith for many rows.
func (k *Key) comparer(other *vector.Vector) func(i, j int) int {
	compare := vector.Comparer(k.Values, other)
	switch {
	case k.Values.Nulls() != nil || other.Nulls() != nil:
		return func(i, j int) int { return k.compareWith(i, other, j) }
	case k.Descending:
		return func(i, j int) int { return -compare(i, j) }
	}
	return compare
}

// entry is a row with a word and a tail, which order it as far as their bits can.
type entry struct {
	word uint64
	tail uint32
	row  int32
}

const tailBits = 32

// order compares entries. Ties go to the earlier row, so a sort is stable at any number of threads.
type order struct {
	// rest lists the keys that the words do not wholly decide.
	rest []Key
	// hasTails is set when the keys take more than a word.
	hasTails bool
	// ends has, for each key that is not in rest, how many bits it and those before it take.
	ends []uint8
}

func (o *order) compare(a, b entry) int {
	if a.word != b.word {
		return cmp.Compare(a.word, b.word)
	} else if a.tail != b.tail {
		return cmp.Compare(a.tail, b.tail)
	}
	for i := range o.rest {
		if c := o.rest[i].compareWith(int(a.row), o.rest[i].Values, int(b.row)); c != 0 {
			return c
		}
	}
	return int(a.row - b.row)
}
