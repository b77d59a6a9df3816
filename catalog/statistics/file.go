package statistics

import (
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// File is all that planning needs to know of some tables and views. Its JSON form has a version,
// and later releases read it.
type File struct {
	Tables []*Table
	Views  []*catalog.View
}

// Table is a table without its rows. It implements catalog.Ordered, Indexed, Partitioned and Connector.
type Table struct {
	schema       *catalog.Schema
	stats        *catalog.Statistics
	orderings    [][]int
	access       *catalog.Access
	indexes      []*catalog.Index
	partitioning *catalog.Partitioning
	// version is that of the file that it was read from, or 0.
	version int
}

// Counted returns a table of which only the number of rows is known.
func Counted(schema *catalog.Schema, rows float64) *Table {
	return &Table{schema: schema, stats: &catalog.Statistics{Rows: rows}}
}

// Describe returns the file for the named tables and views, or for all of them when no name is given.
func Describe(cat catalog.Catalog, names ...string) (*File, error) {
	if len(names) == 0 {
		names = cat.Names()
	}
	f := &File{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if view, ok := cat.View(name); ok {
			f.Views = append(f.Views, view)
			continue
		}
		table, ok := cat.Table(name)
		if !ok {
			return nil, types.Errorf(types.UndefinedTable, "table %q does not exist", name)
		}
		t := &Table{schema: table.Schema(), stats: table.Statistics(), access: catalog.AccessOf(table)}
		if ordered, ok := table.(catalog.Ordered); ok {
			t.orderings = ordered.Orderings()
		}
		if indexed, ok := table.(catalog.Indexed); ok {
			t.indexes = indexed.Indexes()
		}
		// A function that locates rows cannot be stored.
		if p := catalog.PartitioningOf(table); p != nil && p.Locate == nil {
			t.partitioning = p
		}
		f.Tables = append(f.Tables, t)
	}
	return f, nil
}

// WithoutSamples returns the file less its sampled rows. Least, greatest and common values and
// the bounds of histograms remain.
func (f *File) WithoutSamples() *File {
	return f.mapStatistics(func(_ *Table, stats *catalog.Statistics) {
		stats.Sample, stats.Weights, stats.Recent, stats.RecentRows = nil, nil, nil, 0
		for i, c := range stats.Columns {
			stats.Columns[i].ParentTimes = nil
			for _, k := range c.Keys {
				k.Cells, k.SampledRows, k.SampledWeight = nil, nil, nil
			}
		}
	})
}

// mapStatistics returns a file in which change has been applied to a copy of each table's
// statistics. It may set any of their fields, but must not write to a list of numbers or values.
func (f *File) mapStatistics(change func(*Table, *catalog.Statistics)) *File {
	changed := &File{Views: f.Views}
	for _, old := range f.Tables {
		t := *old
		changed.Tables = append(changed.Tables, &t)
		if t.stats == nil {
			continue
		}
		t.stats = new(*t.stats)
		t.stats.Columns = slices.Clone(t.stats.Columns)
		for i := range t.stats.Columns {
			c := &t.stats.Columns[i]
			c.Keys = slices.Clone(c.Keys)
			for j, k := range c.Keys {
				c.Keys[j] = new(*k)
			}
		}
		change(old, t.stats)
	}
	return changed
}

// Catalog returns a catalog of the file's tables and views, in which queries may call functions.
func (f *File) Catalog(functions *catalog.Functions) catalog.Catalog {
	return fileCatalog{f, functions}
}

func (f *File) table(name string) *Table {
	if i := slices.IndexFunc(f.Tables, func(t *Table) bool { return t.schema.Name == name }); i >= 0 {
		return f.Tables[i]
	}
	return nil
}

type fileCatalog struct {
	file      *File
	functions *catalog.Functions
}

func (c fileCatalog) Table(name string) (catalog.Table, bool) {
	if t := c.file.table(name); t != nil {
		return t, true
	}
	return nil, false
}

func (c fileCatalog) View(name string) (*catalog.View, bool) {
	if i := slices.IndexFunc(c.file.Views, func(v *catalog.View) bool { return v.Name == name }); i >= 0 {
		return c.file.Views[i], true
	}
	return nil, false
}

func (c fileCatalog) Names() (names []string) {
	for _, t := range c.file.Tables {
		names = append(names, t.schema.Name)
	}
	for _, view := range c.file.Views {
		names = append(names, view.Name)
	}
	return names
}

func (c fileCatalog) Functions() *catalog.Functions { return c.functions }

// Schema implements catalog.Table.
func (t *Table) Schema() *catalog.Schema { return t.schema }

// Statistics implements catalog.Table.
func (t *Table) Statistics() *catalog.Statistics { return t.stats }

// Orderings implements catalog.Ordered.
func (t *Table) Orderings() [][]int { return t.orderings }

// Indexes implements catalog.Indexed.
func (t *Table) Indexes() []*catalog.Index { return t.indexes }

// Partitioning implements catalog.Partitioned. Only a partitioning by ranges is kept.
func (t *Table) Partitioning() *catalog.Partitioning { return t.partitioning }

// Access implements catalog.Connector. It is nil unless the table had an index or was a connector.
func (t *Table) Access() *catalog.Access { return t.access }

// Accepts implements catalog.Connector. A file cannot say which filters a source would take.
func (t *Table) Accepts(*catalog.Expr) bool { return false }

// Fetch implements catalog.Connector, and always fails.
func (t *Table) Fetch(context.Context, *catalog.Request, func(*vector.Batch) error) error {
	return t.noRows()
}

// ReadRanges implements engine.RangeReader, and always fails.
func (t *Table) ReadRanges(context.Context, *catalog.RangeRequest, func(*vector.Batch) error) error {
	return t.noRows()
}

func (t *Table) noRows() error {
	err := types.Errorf(types.ObjectNotReady, "table %q has statistics but no rows", t.schema.Name)
	err.Hint = "its queries can be planned with EXPLAIN; load its data to run them"
	return err
}
