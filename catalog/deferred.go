package catalog

import (
	"context"
	"strings"
)

// Deferred is a Table that is looked at only when a statement names it, as one in files is. Binding opens it,
// and the plan refers to what Open returns. Its own methods serve those who list tables.
type Deferred interface {
	Table
	// Open returns the table as it is now, for one statement. It may add that to the statement's others, by name.
	Open(ctx context.Context, others map[string]Opened) (Opened, error)
}

// Opened is a Deferred table as one statement sees it.
type Opened interface {
	Table
	// Prepare is called once the statement is bound, with its use of each Deferred table by name. It gathers
	// the statistics that are needed, and may take from its schema any key that is not worth checking.
	Prepare(ctx context.Context, uses map[string]Use) error
}

// Use says what a statement does with a table. Columns are given by their ordinals, ascending.
type Use struct {
	// Read lists the columns that it mentions, and Estimated those whose values bear on an estimate.
	Read, Estimated []int
	// Compares is set if it compares rows with each other, as a join or a grouping does, so that keys and estimates can matter.
	Compares bool
	// GroupsByKey is set if it is valid only because of the table's primary key.
	GroupsByKey bool
}

// NotLoadedError is the cause of the error for a statement that would change a Deferred table, or refer to it by a key.
type NotLoadedError struct{ Table Deferred }

func (*NotLoadedError) Error() string { return "the table is not loaded" }

// PathName returns the name by which FROM 'path' asks a Catalog for its table: the path as SQL quotes it.
func PathName(path string) string { return "'" + strings.ReplaceAll(path, "'", "''") + "'" }

// PathOf undoes PathName, and reports false for any other name.
func PathOf(name string) (path string, ok bool) {
	if len(name) < len("''") || name[0] != '\'' {
		return "", false
	}
	path = strings.ReplaceAll(name[1:len(name)-1], "''", "'")
	return path, PathName(path) == name
}
