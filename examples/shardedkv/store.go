package main

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"sort"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/types"
)

// Every table has a shard on each node, and its first column says which one a row is in.
const nodes, shardColumn = 4, 0

func nodeOf(value types.Value) int { return int(crc32.ChecksumIEEE([]byte(value.String())) % nodes) }

// store implements catalog.Catalog.
type store struct {
	tables    map[string]*table
	functions *catalog.Functions
}

func (s *store) Table(name string) (catalog.Table, bool) {
	t, ok := s.tables[name]
	return t, ok
}

func (s *store) View(string) (*catalog.View, bool) { return nil, false }
func (s *store) Names() []string                   { return slices.Sorted(maps.Keys(s.tables)) }
func (s *store) Functions() *catalog.Functions     { return s.functions }

// table implements catalog.Indexed and catalog.Partitioned.
type table struct {
	schema       *catalog.Schema
	stats        *catalog.Statistics
	indexes      []*catalog.Index
	partitioning *catalog.Partitioning
	// shards holds each index's entries on each node, in the order of their keys.
	shards [nodes]map[*catalog.Index][]entry
}

type entry struct{ key, value []types.Value }

func (t *table) Schema() *catalog.Schema             { return t.schema }
func (t *table) Statistics() *catalog.Statistics     { return t.stats }
func (t *table) Indexes() []*catalog.Index           { return t.indexes }
func (t *table) Partitioning() *catalog.Partitioning { return t.partitioning }

func (s *store) create(ctx context.Context, schema *catalog.Schema, rows [][]types.Value, indexes ...*catalog.Index) (err error) {
	t := &table{schema: schema, indexes: indexes, partitioning: &catalog.Partitioning{
		Columns: []int{shardColumn}, Count: nodes, Locate: func(key []types.Value) int { return nodeOf(key[0]) },
	}}
	for node := range t.shards {
		t.shards[node] = map[*catalog.Index][]entry{}
	}
	for _, index := range indexes {
		entries := make([]entry, len(rows))
		for i, row := range rows {
			entries[i].value = row
			for _, column := range index.Columns {
				entries[i].key = append(entries[i].key, row[column.Column])
			}
		}
		slices.SortFunc(entries, func(a, b entry) int { return index.Compare(schema, a.key, b.key) })
		for _, e := range entries {
			shard := t.shards[nodeOf(e.value[shardColumn])]
			shard[index] = append(shard[index], e)
		}
	}
	s.tables[schema.Name] = t
	t.stats, err = statistics.FromRows(ctx, schema, slices.Values(rows))
	return err
}

// read visits the rows that a request asks of one node, in its order, until visit returns false.
func (t *table) read(node int, request *catalog.RangeRequest, visit func(row []types.Value) bool) {
	entries, ranges, walk := t.shards[node][request.Index], slices.All(request.Ranges), slices.All[[]entry]
	if request.Reverse {
		ranges, walk = slices.Backward(request.Ranges), slices.Backward[[]entry]
	}
	for _, r := range ranges {
		place := func(i int) int { return request.Index.Place(t.schema, entries[i].key, r) }
		start := sort.Search(len(entries), func(i int) bool { return place(i) >= 0 })
		end := sort.Search(len(entries), func(i int) bool { return place(i) > 0 })
		for _, e := range walk(entries[start:end]) {
			if !visit(e.value) {
				return
			}
		}
	}
}
