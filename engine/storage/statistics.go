package storage

import (
	"context"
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

// ImportStatistics adds the tables and views of a file. Queries on such a table can be planned,
// but not run. A table that exists keeps its rows, and is planned by the file's statistics until it gains more.
func (tx *Tx) ImportStatistics(file *statistics.File) error {
	return tx.whole(func() error {
		for _, described := range file.Tables {
			if err := tx.importTable(described); err != nil {
				return err
			}
		}
		for _, view := range file.Views {
			if err := tx.lockView(view.Name); err != nil {
				return err
			}
			if !tx.Has(view.Name) {
				tx.put(tx.layerOf(view.Name), view.Name, object{view: view})
			}
		}
		return nil
	})
}

func (tx *Tx) importTable(described *statistics.Table) error {
	name := described.Schema().Name
	if err := tx.Lock(name); err != nil {
		return err
	}
	present := tx.find(name)
	if t := present.table; t != nil {
		stats, ok := described.StatisticsFor(t.schema)
		if !ok {
			return types.Errorf(types.DatatypeMismatch, "table %q has other columns or types than its statistics", name)
		}
		t = t.withSchema(t.schema)
		t.imported = stats
		tx.putTable(t)
		return nil
	}
	if _, replaces := present.attached.(*statistics.Table); !replaces {
		if err := tx.checkFree(name); err != nil {
			return err
		}
	}
	tx.put(tx.layerOf(name), name, object{attached: described})
	return nil
}
