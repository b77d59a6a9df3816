package storage

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/engine/storage/internal/postings"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// deepestCascade ends a cycle of foreign keys that would pass changed keys round for ever.
const deepestCascade = 1000

// edit is one Delete or Set, with all that the actions of foreign keys do in its wake.
type edit struct {
	*Tx
	// doubts are settled at the end, since one action may mend what another broke.
	doubts []doubt
	depth  int
}

// doubt is some values of a foreign key, which a child may hold while its parent lacks them.
type doubt struct {
	child *Table
	// key is aligned with the parent's, and so are the values.
	key    catalog.ForeignKey
	values []keyset.Keys
}

func (tx *Tx) edit(change func(*edit) error) error {
	return tx.whole(func() error {
		e := &edit{Tx: tx}
		err := change(e)
		for i := 0; i < len(e.doubts) && err == nil; i++ {
			err = e.settle(e.doubts[i])
		}
		return err
	})
}

func (e *edit) checkLater(child *Table, aligned catalog.ForeignKey, values []keyset.Keys) {
	e.doubts = append(e.doubts, doubt{child, aligned, values})
}

func (e *edit) settle(d doubt) error {
	child, parent := e.related(d.child, d.child.schema.Name), e.related(d.child, d.key.Parent)
	index, err := parent.keysAmong(e.ctx, parent.keyOn(d.key.ParentColumns), d.values)
	if err != nil {
		return err
	}
	lacking := selectKeys(d.values, func(part keyset.Keys) func(int) bool {
		present := index.mark(part)
		return func(row int) bool { return !present[row] }
	})
	orphans, err := child.rowsWith(e.ctx, d.key.Columns, lacking)
	if len(orphans) == 0 {
		return err
	}
	return newRows{table: child}.lacksParent(int(orphans[0]), d.key)
}

// afterDelete acts on the rows that refer to some that have been deleted from a version of a table.
func (e *edit) afterDelete(old *Table, positions []int64) error {
	references, err := e.lockReferences(old, allColumns)
	if err != nil {
		return err
	}
	// Those that delete or change rows come first, since they may remove a row that another would object to.
	slices.SortStableFunc(references, func(a, b reference) int { return cmp.Compare(b.OnDelete, a.OnDelete) })
	for _, r := range references {
		child := e.related(old, r.table)
		orphans, err := child.rowsWith(e.ctx, r.Columns, old.segments.gather(r.ParentColumns, positions))
		switch {
		case len(orphans) == 0:
		case r.OnDelete == catalog.Cascade:
			err = e.delete(child, orphans)
		case r.OnDelete == catalog.SetNull:
			err = e.setNull(child, r, orphans)
		default:
			err = stillReferred(child, r, orphans[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// afterUpdate acts on the rows that refer to some whose columns have changed since a version of a table.
func (e *edit) afterUpdate(old *Table, positions []int64, changed func(columns []int) bool) error {
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > deepestCascade {
		return types.Errorf(types.LimitExceeded, "a change of table %q cascades through more than %d foreign keys", old.schema.Name, deepestCascade)
	}
	references, err := e.lockReferences(old, changed)
	now := e.related(old, old.schema.Name)
	for i := 0; i < len(references) && err == nil; i++ {
		err = e.onUpdate(references[i], old, now, positions)
	}
	return err
}

// onUpdate carries out one foreign key's action, given two versions of its parent that differ at some positions.
func (e *edit) onUpdate(r reference, old, now *Table, positions []int64) error {
	child := e.related(old, r.table)
	if r.OnUpdate == catalog.NoAction {
		key, _ := old.align(r.ForeignKey)
		e.checkLater(child, key, old.segments.gather(key.ParentColumns, positions))
		return nil
	}
	before, after := movedKeys(old, now, r.ParentColumns, positions)
	orphans, err := child.rowsWith(e.ctx, r.Columns, []keyset.Keys{before})
	switch {
	case len(orphans) == 0:
		return err
	case r.OnUpdate == catalog.Restrict:
		return stillReferred(child, r, orphans[0])
	case r.OnUpdate == catalog.SetNull:
		return e.setNull(child, r, orphans)
	}
	parents, err := postings.Match(e.ctx, before, joinKeys(child.segments.gather(r.Columns, orphans)))
	if err != nil {
		return err
	}
	return e.set(child, orphans, r.Columns, after.Gather(parents))
}

// movedKeys returns the keys that differ between two versions of a table at some positions, as they were and as they are.
func movedKeys(old, now *Table, columns []int, positions []int64) (before, after keyset.Keys) {
	before, after = joinKeys(old.segments.gather(columns, positions)), joinKeys(now.segments.gather(columns, positions))
	var moved []int32
	for row := range positions {
		differs := after.HasNull(row)
		for i := 0; i < len(columns) && !differs; i++ {
			differs = before[i].Value(row) != after[i].Value(row)
		}
		if differs && !before.HasNull(row) {
			moved = append(moved, int32(row))
		}
	}
	return before.Gather(moved), after.Gather(moved)
}

func joinKeys(parts []keyset.Keys) keyset.Keys {
	joined, pieces := make(keyset.Keys, len(parts[0])), make([]*vector.Vector, len(parts))
	for i := range joined {
		for j, part := range parts {
			pieces[j] = part[i]
		}
		joined[i] = vector.Concat(pieces[0].Type(), pieces...)
	}
	return joined
}

func (e *edit) setNull(child *Table, r reference, positions []int64) error {
	nulls := make([]*vector.Vector, len(r.Columns))
	for i, ordinal := range r.Columns {
		nulls[i] = vector.Repeat(child.schema.Columns[ordinal].Type, types.Null, len(positions))
	}
	return e.set(child, positions, r.Columns, nulls)
}

func stillReferred(child *Table, r reference, position int64) error {
	return newRows{table: child}.violation(types.ForeignKeyViolation, int(position), r.Columns,
		"key %s of table %q still refers to a row that would go from table %q", r.table, r.Parent)
}
