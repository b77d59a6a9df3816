package storage

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/types"
)

// regatherGrowth is by what factor a table grows before its statistics are gathered again. The work
// of gathering then stays in proportion to the rows added.
const regatherGrowth = 1.1

// followRows brings the statistics of an unpublished version up to date.
func (t *Table) followRows(ctx context.Context, threads int) (err error) {
	t.imported = nil
	if float64(t.rows+2*t.changed) >= regatherGrowth*t.gathered.Rows {
		t.changed = 0
		t.summary, err = statistics.Summarize(ctx, t.schema, t.segments, threads)
		if err != nil {
			return err
		}
		t.gathered = t.summary.Statistics()
	}
	t.setGathered(t.gathered)
	return nil
}

// followChange is followRows after that many rows were updated or deleted.
func (t *Table) followChange(ctx context.Context, threads, rows int) error {
	t.changed += rows
	return t.followRows(ctx, threads)
}

// setGathered leaves the rows that came later until they are asked about, so that a run of small inserts pays for none.
func (t *Table) setGathered(gathered *catalog.Statistics) {
	// Each version has statistics of its own, by which a kept plan learns that it is stale.
	own := *gathered
	own.Rows = min(own.Rows, float64(t.rows))
	t.gathered, t.statistics = gathered, func() *catalog.Statistics { return &own }
	if segments := t.segments; float64(t.rows) > gathered.Rows {
		t.statistics = sync.OnceValue(func() *catalog.Statistics { return statistics.Extend(gathered, segments) })
	}
}

// link gives the tables the statistics of their join keys, if any has changed enough to be summarized again.
func (tx *Tx) link(linker *statistics.Linker, before *Snapshot) error {
	if maps.EqualFunc(tx.tables, before.tables, func(a, b *Table) bool { return a.summary == b.summary && a.schema == b.schema }) {
		return nil
	}
	tables := slices.DeleteFunc(tx.Tables(), func(t *Table) bool { return t.summary == nil })
	summaries := make([]statistics.Summarized, len(tables))
	for i, t := range tables {
		summaries[i] = statistics.Summarized{Schema: t.schema, Summary: t.summary}
	}
	linked, err := linker.Link(tx.ctx, summaries, tx.threads)
	for i, stats := range linked {
		if t := *tables[i]; stats != t.gathered {
			t.setGathered(stats)
			tx.tables[t.schema.Name] = &t
		}
	}
	return err
}

// ImportStatistics adds the tables and views of a file. Queries on such a table can be planned,
// but not run. A table that exists keeps its rows, and is planned by the file's statistics until it gains more.
func (tx *Tx) ImportStatistics(file *statistics.File) error {
	tables, attached, views := maps.Clone(tx.tables), maps.Clone(tx.attached), maps.Clone(tx.views)
	for _, described := range file.Tables {
		schema := described.Schema()
		if t := tables[schema.Name]; t != nil {
			stats, ok := described.StatisticsFor(t.schema)
			if !ok {
				return types.Errorf(types.DatatypeMismatch, "table %q has other columns or types than its statistics", schema.Name)
			}
			t = t.withSchema(t.schema)
			t.imported, tables[schema.Name] = stats, t
			continue
		}
		if _, replaces := attached[schema.Name].(*statistics.Table); !replaces {
			if err := tx.checkFree(schema.Name); err != nil {
				return err
			}
		}
		attached[schema.Name] = described
	}
	for _, view := range file.Views {
		if tx.checkFree(view.Name) == nil {
			views[view.Name] = view
		}
	}
	tx.tables, tx.attached, tx.views = tables, attached, views
	return nil
}
