package differential

import (
	"context"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture/memsource"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// attachHosted puts, in place of each view that stands for one, a kind of table that SQL cannot create.
// Called again, it brings their rows up to date.
func (f *Fuzzer) attachHosted(ctx context.Context) error {
	for _, name := range sqlgen.HostedNames() {
		drop := "DROP TABLE "
		if view, ok := f.db.Catalog().View(name); ok {
			drop, f.hosted[name] = "DROP VIEW ", view.SQL[strings.LastIndexByte(view.SQL, ' ')+1:]
		}
		rows, ok := f.db.Catalog().Table(f.hosted[name])
		if !ok {
			continue
		}
		if err := f.db.Exec(ctx, drop+name); err != nil {
			return err
		}
		if err := f.db.Attach(ctx, hosted(name, rows.(engine.Table))); err != nil {
			return err
		}
	}
	return nil
}

// hosted relies on the first two columns of a generated table being integers.
func hosted(name string, rows engine.Table) catalog.Table {
	access := catalog.Access{Keys: [][]int{{0}, {1}}, Scan: catalog.SourceScan, BatchKeys: 3, Costs: catalog.SourceCosts{Request: 1000, Key: 100, Row: 100, ScannedRow: 100}}
	switch name {
	case sqlgen.Ranged:
		last := len(rows.Schema().Columns) - 1
		return memsource.NewRanged(name, rows, &catalog.Partitioning{Columns: []int{0}, Bounds: []types.Value{types.NewInt(1), types.NewInt(4)}},
			&catalog.Index{Name: "by_id", Clustered: true, Columns: []catalog.IndexColumn{{Column: 0}, {Column: 1, Descending: true, NullsFirst: true}}},
			&catalog.Index{Name: "by_second", ForwardOnly: true, Columns: []catalog.IndexColumn{{Column: 1}}},
			&catalog.Index{Name: "by_last", Columns: []catalog.IndexColumn{{Column: last, NullsFirst: true}, {Column: 0, Descending: true}}})
	case sqlgen.Hashed:
		locate := func(key []types.Value) int { return int(key[0].Int() & 3) }
		return memsource.NewRanged(name, rows, &catalog.Partitioning{Columns: []int{1}, Count: 4, Locate: locate})
	case sqlgen.Keyed:
		access.Scan = catalog.NoScan
	}
	return memsource.New(name, rows, access)
}
