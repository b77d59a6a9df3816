package differential

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

// model is a database as plain rows. It changes them and checks constraints with no code of the store's.
type model map[string]*modelTable

type modelTable struct {
	*catalog.Schema
	rows []row
}

type row = []types.Value

var errViolation = errors.New("the change breaks a constraint")

func modelOf(snapshot *storage.Snapshot) model {
	m := model{}
	for _, table := range snapshot.Tables() {
		var stored engine.Result
		for _, segment := range table.Segments() {
			stored.Chunks = append(stored.Chunks, engine.Chunk{Rows: segment.Rows(), Columns: segment.(*engine.MemorySegment).Columns()})
		}
		m[table.Schema().Name] = &modelTable{table.Schema(), stored.Values()}
	}
	return m
}

// keyOf returns "" for a key with a NULL. Generated keys are integers, which are equal when their texts are.
func keyOf(r row, columns []int) (key string) {
	for _, ordinal := range columns {
		if r[ordinal].IsNull() {
			return ""
		}
		key += r[ordinal].String() + ","
	}
	return key
}

// with returns a copy of a row in which some columns have other values.
func with(r row, columns []int, value func(i int) types.Value) row {
	r = slices.Clone(r)
	for i, ordinal := range columns {
		r[ordinal] = value(i)
	}
	return r
}

// replace gives the rows at some positions of a table new values, or deletes those that are given nil.
func (m model) replace(t *modelTable, changes map[int]row) error {
	old := t.rows
	t.rows = nil
	for position, r := range old {
		if changed, ok := changes[position]; ok {
			r = changed
		}
		if r != nil {
			t.rows = append(t.rows, r)
		}
	}
	for _, child := range m {
		for _, key := range child.ForeignKeys {
			if key.Parent != t.Name || len(changes) == 0 {
				continue
			}
			if err := m.follow(child, key, old, changes); err != nil {
				return err
			}
		}
	}
	return nil
}

// follow carries out a foreign key's actions, given its parent's old rows and their changes.
func (m model) follow(child *modelTable, key catalog.ForeignKey, old []row, changes map[int]row) error {
	moved := map[string]row{}
	for position, now := range changes {
		if was := keyOf(old[position], key.ParentColumns); was != "" && (now == nil || keyOf(now, key.ParentColumns) != was) {
			moved[was] = now
		}
	}
	followed := map[int]row{}
	for position, r := range child.rows {
		parent, isMoved := moved[keyOf(r, key.Columns)]
		action := key.OnUpdate
		if parent == nil {
			action = key.OnDelete
		}
		switch {
		case !isMoved || action == catalog.NoAction:
		case action == catalog.Restrict:
			return errViolation
		case action == catalog.SetNull:
			followed[position] = with(r, key.Columns, func(int) types.Value { return types.Null })
		case parent == nil:
			followed[position] = nil
		default:
			followed[position] = with(r, key.Columns, func(i int) types.Value { return parent[key.ParentColumns[i]] })
		}
	}
	return m.replace(child, followed)
}

// isValid reports whether every constraint holds.
func (m model) isValid() bool {
	for _, t := range m {
		repeats := func(key catalog.Key) bool {
			keys, rows := t.keys(key.Columns)
			return len(keys) < rows
		}
		dangles := func(key catalog.ForeignKey) bool {
			parents, _ := m[key.Parent].keys(key.ParentColumns)
			return slices.ContainsFunc(t.rows, func(r row) bool { return keyOf(r, key.Columns) != "" && !parents[keyOf(r, key.Columns)] })
		}
		if slices.ContainsFunc(t.rows, t.refuses) || slices.ContainsFunc(t.Keys, repeats) || slices.ContainsFunc(t.ForeignKeys, dangles) {
			return false
		}
	}
	return true
}

// keys returns the different keys in some columns, and the number of rows that have one.
func (t *modelTable) keys(columns []int) (keys map[string]bool, rows int) {
	keys = map[string]bool{}
	for _, r := range t.rows {
		if key := keyOf(r, columns); key != "" {
			keys[key] = true
			rows++
		}
	}
	return keys, rows
}

func (t *modelTable) refuses(r row) bool {
	for i, column := range t.Columns {
		if r[i].IsNull() && column.NotNull || column.MaxLength > 0 && utf8.RuneCountInString(r[i].Text()) > column.MaxLength {
			return true
		}
	}
	return false
}

// compare describes a difference between the model and a database.
func (m model) compare(snapshot *storage.Snapshot) error {
	for name, got := range modelOf(snapshot) {
		if err := reference.Compare(m[name].rows, got.rows); err != nil {
			return fmt.Errorf("table %s: %w", name, err)
		}
	}
	return nil
}
