package statistics

import (
	"context"
	"slices"
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
)

// Summarized is a table for a Linker.
type Summarized struct {
	Schema  *catalog.Schema
	Summary *Summary
}

// Linker completes the statistics of a set of tables with those of their join keys. It remembers
// its last results, and works again only on what new summaries affect. The zero value is ready,
// and it is safe for concurrent use.
type Linker struct {
	mutex      sync.Mutex
	candidates map[Summarized][]*candidate
	domains    []*keyDomain
	tables     map[*Summary]*linkedTable
}

// linkedTable is a table's part in the domains, and the statistics that follow from it.
type linkedTable struct {
	parents []*candidate
	links   []link
	stats   *catalog.Statistics
}

// link is a column's place in a domain.
type link struct {
	ordinal int
	domain  *keyDomain
	member  int
}

// Link returns the statistics of each table. Zero threads means one for each processor.
func (l *Linker) Link(ctx context.Context, tables []Summarized, threads int) ([]*catalog.Statistics, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	all := l.candidatesOf(tables)
	findParents(all)
	groups := groupsOf(all)
	domains := make([]*keyDomain, len(groups))
	err := parallel.Each(ctx, threads, len(groups), func(i int) error {
		domains[i] = l.knownDomain(groups[i])
		if domains[i] == nil {
			domains[i] = newDomain(groups[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	linked := linkTables(tables, all, groups, domains)
	stats := make([]*catalog.Statistics, len(tables))
	err = parallel.Each(ctx, threads, len(tables), func(i int) error {
		summary := tables[i].Summary
		t, old := linked[summary], l.tables[summary]
		if old != nil && slices.Equal(old.parents, t.parents) && slices.Equal(old.links, t.links) {
			t.stats = old.stats
		} else {
			t.complete(summary)
		}
		stats[i] = t.stats
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.domains, l.tables = domains, linked
	return stats, nil
}

// candidatesOf keeps those of the tables that have not changed, with what is known of their parents.
func (l *Linker) candidatesOf(tables []Summarized) (all []*candidate) {
	now := make(map[Summarized][]*candidate, len(tables))
	for _, table := range tables {
		own, known := l.candidates[table]
		if !known {
			own = candidatesOf(table)
		}
		now[table], all = own, append(all, own...)
		delete(l.candidates, table)
	}
	for _, stale := range l.candidates {
		for _, c := range stale {
			c.gone = true
		}
	}
	l.candidates = now
	return all
}

func (l *Linker) knownDomain(members []*candidate) *keyDomain {
	for _, d := range l.domains {
		if d != nil && slices.EqualFunc(d.columns, members, func(c *column, m *candidate) bool { return c == m.column }) {
			return d
		}
	}
	return nil
}

func linkTables(tables []Summarized, all []*candidate, groups [][]*candidate, domains []*keyDomain) map[*Summary]*linkedTable {
	linked := make(map[*Summary]*linkedTable, len(tables))
	for _, table := range tables {
		linked[table.Summary] = &linkedTable{parents: make([]*candidate, len(table.Summary.columns))}
	}
	for _, c := range all {
		if len(c.parents) > 0 {
			linked[c.table.Summary].parents[c.ordinal] = c.parents[0]
		}
	}
	for i, d := range domains {
		for member, c := range groups[i] {
			if t := linked[c.table.Summary]; d != nil {
				t.links = append(t.links, link{c.ordinal, d, member})
			}
		}
	}
	return linked
}

func (t *linkedTable) complete(summary *Summary) {
	stats := *summary.stats
	stats.Columns = slices.Clone(stats.Columns)
	summary.resample(&stats, t.links)
	// What happens to a row mostly follows soon after what happened to its parent.
	timed := slices.ContainsFunc(summary.columns, (*column).isTime)
	for ordinal, parent := range t.parents {
		if parent == nil {
			continue
		}
		stats.Columns[ordinal].Parent = parent.columnName()
		if timed {
			stats.Columns[ordinal].ParentTimes = parent.timesOf(stats.Sample[ordinal])
		}
	}
	for _, l := range t.links {
		counts := l.domain.counts[l.member]
		stats.SetCells(&counts, l.domain.cellsOf(stats.Sample[l.ordinal]))
		stats.Columns[l.ordinal].Keys = append(stats.Columns[l.ordinal].Keys, &counts)
	}
	t.stats = &stats
}
