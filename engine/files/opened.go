package files

import (
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
)

// opened is a version of a Table as one statement sees it. Its schema has only the constraints that
// the statement could gain by, and Check checks those.
type opened struct {
	*version
	table  *Table
	others map[string]catalog.Opened
	schema catalog.Schema
	// These are set by Prepare.
	read       []int
	statistics *catalog.Statistics
}

var (
	_ engine.Table   = (*opened)(nil)
	_ engine.Checked = (*opened)(nil)
)

func (o *opened) Schema() *catalog.Schema { return &o.schema }

func (o *opened) Statistics() *catalog.Statistics { return o.statistics }

func (o *opened) Segments() []engine.Segment { return o.segments() }

// Warnings returns those from reading the version, the first time that it is asked.
func (o *opened) Warnings() []string { return *o.warnings.Swap(new([]string)) }

func (o *opened) Prepare(ctx context.Context, uses map[string]catalog.Use) (err error) {
	use := uses[o.table.name]
	o.read = use.Read
	o.schema.ForeignKeys = slices.DeleteFunc(slices.Clone(o.schema.ForeignKeys), func(key catalog.ForeignKey) bool {
		// Such a key serves to leave out a join that reads nothing else of its parent.
		parent, isOpen := o.others[key.Parent].(*opened)
		return !isOpen || parent.table.folder != o.table.folder ||
			!key.NotEnforced && (!allAmong(key.Columns, use.Read) || !allAmong(uses[key.Parent].Read, key.ParentColumns))
	})
	if o.loaded != nil {
		o.statistics = o.loaded.Statistics()
		return nil
	}
	isSmall := o.parquet.isSmall()
	o.schema.Keys = slices.DeleteFunc(slices.Clone(o.schema.Keys), func(key catalog.Key) bool {
		// A large table is seldom sorted by all the columns of a key that has several, which is then slow to check.
		pays := isSmall || use.Compares && len(key.Columns) == 1 || use.GroupsByKey && key.Primary
		return !key.NotEnforced && (!allAmong(key.Columns, use.Read) || !pays)
	})
	if !isSmall && !use.Compares {
		use.Estimated = nil
	}
	o.statistics, err = o.parquet.statistics(ctx, use)
	return err
}

func allAmong(ordinals, among []int) bool {
	return !slices.ContainsFunc(ordinals, func(ordinal int) bool { return !slices.Contains(among, ordinal) })
}

// openedText is a version that has been loaded, and has the orders and indexes of any table in memory.
type openedText struct {
	*opened
	*storage.Table
}

func (o openedText) Schema() *catalog.Schema { return o.opened.Schema() }

func (o openedText) Statistics() *catalog.Statistics { return o.opened.Statistics() }

func (o openedText) Segments() []engine.Segment { return o.opened.Segments() }
