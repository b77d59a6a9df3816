package rewrite

import (
	"context"
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// localCatalog shows tables as the target sees them: each is its own, however Riffle would reach the rows.
type localCatalog struct {
	catalog.Catalog
	indexed bool
	// runnable leaves Riffle's own tables as they are.
	runnable bool
}

// TimeZone implements catalog.Zoned.
func (c *localCatalog) TimeZone() *types.Zone {
	if zoned, ok := c.Catalog.(catalog.Zoned); ok {
		return zoned.TimeZone()
	}
	return types.UTC
}

// Table implements catalog.Catalog.
func (c *localCatalog) Table(name string) (catalog.Table, bool) {
	table, ok := c.Catalog.Table(name)
	source, attached := table.(interface{ SourceName() []string })
	if !ok || c.runnable && !attached {
		return table, ok
	}
	if deferred, ok := table.(catalog.Deferred); ok {
		return deferredTable{deferred, c}, true
	} else if attached {
		return namedTable{c.local(table), source.SourceName()}, true
	}
	return c.local(table), true
}

func (c *localCatalog) local(table catalog.Table) *localTable {
	local := &localTable{Table: table}
	if c.indexed {
		local.indexes = indexesOf(table)
	}
	return local
}

// deferredTable becomes a localTable when it is opened.
type deferredTable struct {
	catalog.Deferred
	catalog *localCatalog
}

// Open implements catalog.Deferred.
func (t deferredTable) Open(ctx context.Context, others map[string]catalog.Opened) (catalog.Opened, error) {
	opened, err := t.Deferred.Open(ctx, others)
	if err != nil {
		return nil, err
	}
	return openedTable{t.catalog.local(opened), opened}, nil
}

type openedTable struct {
	*localTable
	opened catalog.Opened
}

// Prepare implements catalog.Opened.
func (t openedTable) Prepare(ctx context.Context, uses map[string]catalog.Use) error {
	return t.opened.Prepare(ctx, uses)
}

type localTable struct {
	catalog.Table
	indexes []*catalog.Index
}

// Indexes implements catalog.Indexed.
func (t *localTable) Indexes() []*catalog.Index { return t.indexes }

// namedTable has a name of its own in the database that it was attached from.
type namedTable struct {
	*localTable
	name []string
}

// SourceName is what sql.Dialect prints.
func (t namedTable) SourceName() []string { return t.name }

// indexesOf returns the indexes that a table declares, and one for each of its keys and lookup keys that those do not serve.
func indexesOf(table catalog.Table) (indexes []*catalog.Index) {
	if indexed, ok := table.(catalog.Indexed); ok {
		indexes = slices.Clone(indexed.Indexes())
	}
	var keys [][]int
	if access := catalog.AccessOf(table); access != nil {
		keys = slices.Clone(access.Keys)
	}
	for _, key := range table.Schema().Keys {
		keys = append(keys, key.Columns)
	}
	slices.SortStableFunc(keys, func(a, b []int) int { return len(b) - len(a) })
	for _, key := range keys {
		index := &catalog.Index{Name: "index" + strconv.Itoa(len(indexes)+1), Clustered: storedBy(table, key[0])}
		for _, ordinal := range key {
			index.Columns = append(index.Columns, catalog.IndexColumn{Column: ordinal})
		}
		serves := func(other *catalog.Index) bool {
			return len(other.Columns) >= len(key) && slices.Equal(other.Columns[:len(key)], index.Columns)
		}
		if !slices.ContainsFunc(indexes, serves) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// storedBy reports whether a table's rows lie in the order of a column, so that an index on it reads them side by side.
func storedBy(table catalog.Table, ordinal int) bool {
	ordered, ok := table.(catalog.Ordered)
	return ok && slices.ContainsFunc(ordered.Orderings(), func(ordinals []int) bool { return ordinals[0] == ordinal })
}
