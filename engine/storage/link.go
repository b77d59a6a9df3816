package storage

import (
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/internal/parallel"
)

// groupTables is the most tables among which join keys are looked for. That search takes time in
// proportion to their number, whenever one of them is summarized again.
const groupTables = 128

// linkGroup is some tables whose join keys get statistics together. The store's publishing mutex guards it.
type linkGroup struct {
	space *space
	// names is sorted.
	names  []string
	linker statistics.Linker
	// outdated is set when a table has changed enough to be linked again, and busy while a writer does that.
	outdated, busy bool
}

// linkGroups divides the tables of a space.
type linkGroups struct {
	byTable map[string]*linkGroup
	newest  *linkGroup
}

// follow notes that a table was created, changed or dropped, and returns its group.
func (s *space) follow(name string, before, after *Table) *linkGroup {
	group := s.groups.byTable[name]
	switch {
	case before == nil && after == nil:
		return nil
	case before == nil:
		group = s.groupFor(after.schema)
		at, _ := slices.BinarySearch(group.names, name)
		group.names = slices.Insert(group.names, at, name)
		s.groups.byTable[name] = group
	case after == nil:
		at, _ := slices.BinarySearch(group.names, name)
		group.names = slices.Delete(group.names, at, at+1)
		delete(s.groups.byTable, name)
	}
	if before.summarized() != after.summarized() {
		group.outdated = true
	}
	return group
}

// groupFor puts a new table with one that it refers to, or else with those created just before it.
func (s *space) groupFor(schema *catalog.Schema) *linkGroup {
	hasRoom := func(group *linkGroup) bool { return group != nil && len(group.names) < groupTables }
	for _, key := range schema.ForeignKeys {
		if group := s.groups.byTable[key.Parent]; hasRoom(group) {
			return group
		}
	}
	if s.groups.byTable == nil {
		s.groups.byTable = map[string]*linkGroup{}
	}
	if !hasRoom(s.groups.newest) {
		s.groups.newest = &linkGroup{space: s}
	}
	return s.groups.newest
}

// summarized returns what a linker reads of a table, or the zero value if there is nothing.
func (t *Table) summarized() statistics.Summarized {
	if t == nil || t.summary == nil {
		return statistics.Summarized{}
	}
	return statistics.Summarized{Schema: t.schema, Summary: t.summary}
}

// link gives a group's tables the statistics of their join keys. It holds no lock while it works, and
// leaves the work to any writer who is at it. What remains, as when ctx ends, falls to the group's next writer.
func (s *Store) link(ctx context.Context, group *linkGroup, threads int) {
	const mostRounds = 3 // so that other writers cannot keep this one for ever
	s.publishing.Lock()
	defer s.publishing.Unlock()
	for round := 0; round < mostRounds && group.outdated && !group.busy; round++ {
		tables := group.summaries()
		group.outdated, group.busy = false, true
		s.publishing.Unlock()
		var linked []*catalog.Statistics
		err := parallel.Guard(ctx, func() (err error) {
			linked, err = group.linker.Link(ctx, tables, threads)
			return err
		})
		s.publishing.Lock()
		group.busy = false
		if err != nil {
			group.outdated = true
			return
		}
		group.publish(tables, linked)
	}
}

func (g *linkGroup) summaries() (tables []statistics.Summarized) {
	now := g.space.objects()
	for _, name := range g.names {
		if t := now.byName.Get(name).table; t.summary != nil {
			tables = append(tables, t.summarized())
		}
	}
	return tables
}

// publish passes over the tables that have been summarized again meanwhile.
func (g *linkGroup) publish(tables []statistics.Summarized, linked []*catalog.Statistics) {
	now := g.space.objects()
	for i, stats := range linked {
		name := tables[i].Schema.Name
		if t := now.byName.Get(name).table; t.summarized() == tables[i] && t.gathered != stats {
			now = now.with(name, object{table: t.withGathered(stats)})
		}
	}
	g.space.current.Store(&now)
}

// withLinksOf returns an unpublished version with the statistics that the published one has been given since.
func (t *Table) withLinksOf(published *Table) *Table {
	if t == nil || published == nil || t.summary == nil || t.summary != published.summary || t.gathered == published.gathered {
		return t
	}
	return t.withGathered(published.gathered)
}

func (t *Table) withGathered(gathered *catalog.Statistics) *Table {
	changed := *t
	changed.setGathered(gathered)
	return &changed
}
