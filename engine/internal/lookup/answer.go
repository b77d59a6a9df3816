package lookup

import (
	"container/list"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// keyBytes is what a cached key takes beside its own bytes.
const keyBytes = 80

// answer is one request, and once ready is closed, the rows that it found.
type answer struct {
	// names holds the keys as the cache knows them.
	names  []string
	values []*vector.Builder
	ready  chan struct{}
	used   *list.Element

	columns []*vector.Vector
	// Key i has the rows order[starts[i]:starts[i+1]].
	starts, order []int32
	bytes         int
}

func newAnswer(key []types.Type) *answer {
	return &answer{values: newBuilders(key), ready: make(chan struct{})}
}

func newBuilders(columns []types.Type) []*vector.Builder {
	builders := make([]*vector.Builder, len(columns))
	for i, t := range columns {
		builders[i] = vector.NewBuilder(t)
	}
	return builders
}

func finish(builders []*vector.Builder) []*vector.Vector {
	columns := make([]*vector.Vector, len(builders))
	for i, builder := range builders {
		columns[i] = builder.Finish()
	}
	return columns
}

func (a *answer) add(name string, key []types.Value) place {
	for i, value := range key {
		a.values[i].Append(value)
	}
	a.names = append(a.names, name)
	return place{a, len(a.names) - 1}
}

// fill asks the source, and files each row under its key.
func (a *answer) fill(c *cache) error {
	asked, n := finish(a.values), len(a.names)
	numbers := keys.NewTable(c.keyTypes, keys.Forecast{Groups: float64(n)})
	insertAll(numbers, asked)
	var keyOfRow []int32
	fetched, overhead := newBuilders(c.fetchedTypes), 0
	for _, name := range a.names {
		overhead += len(name) + keyBytes
	}
	err := c.fetch(c.ctx, asked, func(batch *vector.Batch) error {
		keyOfRow = append(keyOfRow, numbers.Insert(exec.Columns(batch, c.keySlots), batch.Len())...)
		size := overhead + 4*len(keyOfRow)
		for i, slot := range c.fetchedSlots {
			fetched[i].AppendVector(batch.Column(slot))
			size += fetched[i].Size()
		}
		return c.account.Track(&a.bytes, size)
	})
	if err != nil {
		return err
	}
	a.values, a.columns = nil, finish(fetched)
	a.file(keyOfRow)
	return c.account.Track(&a.bytes, max(a.bytes, overhead))
}

// file drops any row whose key was not asked for, since another request may give that row too.
func (a *answer) file(keyOfRow []int32) {
	n := int32(len(a.names))
	ends := make([]int32, n+2)
	for _, key := range keyOfRow {
		if key < n {
			ends[key+2]++
		}
	}
	for key := range n {
		ends[key+2] += ends[key+1]
	}
	a.order = make([]int32, ends[n+1])
	for row, key := range keyOfRow {
		if key < n {
			a.order[ends[key+1]] = int32(row)
			ends[key+1]++
		}
	}
	a.starts = ends[:n+1]
}

// found is the rows of some keys, from however many answers.
type found struct {
	// rows ends in a row of NULLs, whose position is padding.
	rows    *vector.Batch
	padding int32
	// matches has an entry for each key.
	matches []span
	bytes   int
}

// span is a range of rows. Asked is unset for a key that no row can have.
type span struct {
	start, end int32
	asked      bool
}

// asked counts the rows, given their keys' numbers, whose key went to the source.
func (f *found) asked(numbers []int32) (count int64) {
	for _, number := range numbers {
		count += int64(vector.Count(number >= 0 && f.matches[number].asked))
	}
	return count
}

func collect(places []place, columns []types.Type) *found {
	var answers []*answer
	keysOf := map[*answer][]int{}
	for key, p := range places {
		if p.answer == nil {
			continue
		}
		if keysOf[p.answer] == nil {
			answers = append(answers, p.answer)
		}
		keysOf[p.answer] = append(keysOf[p.answer], key)
	}
	f := &found{matches: make([]span, len(places))}
	parts := make([][]*vector.Vector, len(columns))
	for _, a := range answers {
		var rows []int32
		for _, key := range keysOf[a] {
			at := places[key].key
			own := a.order[a.starts[at]:a.starts[at+1]]
			f.matches[key] = span{f.padding, f.padding + int32(len(own)), true}
			rows, f.padding = append(rows, own...), f.matches[key].end
		}
		for i := 0; i < len(parts) && len(rows) > 0; i++ {
			parts[i] = append(parts[i], a.columns[i].Gather(rows))
		}
	}
	vectors := make([]*vector.Vector, len(columns))
	for i, t := range columns {
		vectors[i] = vector.Concat(t, append(parts[i], vector.Repeat(t, types.Null, 1))...)
		f.bytes += vectors[i].Size()
	}
	f.rows = vector.NewBatch(int(f.padding)+1, vectors...)
	return f
}
