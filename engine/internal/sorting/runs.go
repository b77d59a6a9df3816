package sorting

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/vector"
)

// Runs is Rows for at least one row. It also flags the positions at which the first few keys, and at which any keys,
// differ from those before. The first position has both flags.
func Runs(x *exec.Context, list []Key, few, n int, account *exec.Account) (rows []int32, newFew, newAny []bool, err error) {
	if err := account.Grow(3 * n); err != nil {
		return nil, nil, nil, err
	}
	defer account.Release(n)
	fields, o := normalize(list)
	shared := make([]uint8, n)
	rows, err = o.rows(x, fields, n, account, shared)
	if err != nil {
		return nil, nil, nil, err
	}
	newFew, newAny = make([]bool, n), make([]bool, n)
	newFew[0], newAny[0] = true, true
	finders := exec.NewLocal(x, func() *changeFinder { return &changeFinder{order: o, list: list, rows: rows, shared: shared} })
	return rows, newFew, newAny, x.EachBatch(n-1, func(worker int, _ int64, start, end int) error {
		f := finders.Get(worker)
		f.flag(newFew, 0, few, start+1, end+1)
		copy(newAny[start+1:end+1], newFew[start+1:end+1])
		f.flag(newAny, few, len(list), start+1, end+1)
		return nil
	})
}

// changeFinder goes by the bits that entries share, and compares values only where those cannot tell.
type changeFinder struct {
	*order
	list   []Key
	rows   []int32
	shared []uint8

	matcher                   keys.Matcher
	columns                   []*vector.Vector
	unsure, previous, current []int32
}

// flag marks the positions from start up to end at which a run of the keys changes. It skips those that are marked.
func (f *changeFinder) flag(flags []bool, fromKey, toKey, start, end int) {
	if fromKey == toKey {
		return
	}
	width, isExact := uint8(64+tailBits), toKey <= len(f.ends)
	if isExact {
		width = f.ends[toKey-1]
	}
	f.unsure, f.previous, f.current = f.unsure[:0], f.previous[:0], f.current[:0]
	for at := start; at < end; at++ {
		shared := f.shared[at]
		flags[at] = vector.Count(flags[at])|vector.Count(shared < width) != 0
		if (!isExact || shared == unknownBits) && !flags[at] {
			f.unsure, f.previous, f.current = append(f.unsure, int32(at)), append(f.previous, f.rows[at-1]), append(f.current, f.rows[at])
		}
	}
	if len(f.unsure) == 0 {
		return
	}
	f.columns = f.columns[:0]
	for _, key := range f.list[fromKey:toKey] {
		f.columns = append(f.columns, key.Values)
	}
	for i, differs := range f.matcher.Differ(f.columns, f.previous, f.columns, f.current) {
		flags[f.unsure[i]] = differs
	}
}
