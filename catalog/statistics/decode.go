package statistics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/migrate"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// decoder checks all that planning would trust. It keeps the first fault, with its place, and goes on.
type decoder struct {
	domains []*catalog.KeyDomain
	opaque  map[string]*types.Opaque
	place   string
	fault   error
}

func (d *decoder) require(holds bool, format string, args ...any) bool {
	if !holds && d.fault == nil {
		d.fault = fmt.Errorf("%s: %s", d.place, fmt.Sprintf(format, args...))
	}
	return holds
}

func decode(stored *storedFile) (*File, error) {
	d, f := &decoder{opaque: map[string]*types.Opaque{}}, &File{}
	for i, keys := range stored.Domains {
		d.place = fmt.Sprint("domain ", i)
		d.require(len(keys) > 0 && !slices.ContainsFunc(keys[1:], func(n float32) bool { return n <= 0 }), "each cell but the first must have keys")
		d.domains = append(d.domains, &catalog.KeyDomain{Keys: keys})
	}
	taken := map[string]bool{"": true}
	name := func(kind, name string) {
		d.place = fmt.Sprintf("%s %q", kind, name)
		d.require(!taken[name], "the name is empty or is used twice")
		taken[name] = true
	}
	for i := range stored.Tables {
		t := &stored.Tables[i]
		name("table", t.Name)
		table := d.definition(t)
		table.version = stored.Version
		if d.fault == nil && t.Rows != nil {
			table.stats = d.statistics(t, table.schema)
		}
		f.Tables = append(f.Tables, table)
	}
	for _, t := range f.Tables {
		d.place = fmt.Sprintf("table %q", t.schema.Name)
		for _, key := range t.schema.ForeignKeys {
			if parent := f.table(key.Parent); parent != nil {
				d.ordinals(parent.schema, key.ParentColumns)
			}
		}
	}
	for _, view := range stored.Views {
		name("view", view.Name)
		if stored.Version == 1 {
			view.SQL = migrate.TypesAsText(view.SQL)
		}
		f.Views = append(f.Views, new(catalog.View(view)))
	}
	return f, d.fault
}

func (d *decoder) definition(stored *storedTable) *Table {
	schema := &catalog.Schema{Name: stored.Name}
	for _, c := range stored.Columns {
		_, repeated := schema.Ordinal(c.Name)
		d.require(!repeated, "two columns are named %q", c.Name)
		kind := slices.Index(textKinds, c.TextKind)
		d.require(kind >= 0, "column %q has the unknown kind of text %q", c.Name, c.TextKind)
		d.require(c.DroppedDigits >= 0 && c.DroppedDigits <= types.SecondDigits, "column %q cannot drop %d digits of a second", c.Name, c.DroppedDigits)
		schema.Columns = append(schema.Columns, catalog.Column{
			Name: c.Name, Type: d.typeOf(c), NotNull: c.NotNull,
			MaxLength: c.MaxLength, TextKind: catalog.TextKind(kind), DroppedDigits: c.DroppedDigits, Alias: c.Alias,
		})
	}
	d.require(len(schema.Columns) > 0, "it has no columns")
	d.ordinals(schema, stored.Orderings...)
	for _, key := range stored.Keys {
		d.ordinals(schema, key.Columns)
		schema.Keys = append(schema.Keys, catalog.Key(key))
	}
	for _, key := range stored.ForeignKeys {
		d.ordinals(schema, key.Columns)
		d.require(len(key.Columns) == len(key.ParentColumns), "a foreign key has %d columns, and its parent %d", len(key.Columns), len(key.ParentColumns))
		schema.ForeignKeys = append(schema.ForeignKeys, catalog.ForeignKey{
			Columns: key.Columns, Parent: key.Parent, ParentColumns: key.ParentColumns, NotEnforced: key.NotEnforced,
		})
	}
	t := &Table{schema: schema, orderings: stored.Orderings}
	if a := stored.Access; a != nil {
		scan := slices.Index(scanModes, a.Scan)
		d.ordinals(schema, a.Keys...)
		d.require(scan >= 0, "there is no kind of scan %q", a.Scan)
		d.require(min(a.Request, a.Key, a.Row, a.ScannedRow) >= 0 && min(a.BatchKeys, a.Concurrency, a.CacheBytes) >= 0, "a cost or a limit is negative")
		t.access = &catalog.Access{
			Keys: a.Keys, Scan: catalog.ScanMode(scan), BatchKeys: a.BatchKeys, Concurrency: a.Concurrency, CacheBytes: a.CacheBytes,
			Costs: catalog.SourceCosts{Request: a.Request, Key: a.Key, Row: a.Row, ScannedRow: a.ScannedRow},
		}
	}
	d.layout(stored, t)
	return t
}

// layout reads a table's indexes and partitions.
func (d *decoder) layout(stored *storedTable, t *Table) {
	t.indexes = mapped(stored.Indexes, func(x storedIndex) *catalog.Index {
		columns := mapped(x.Columns, func(c storedIndexColumn) catalog.IndexColumn { return catalog.IndexColumn(c) })
		return &catalog.Index{Name: x.Name, Columns: columns, Clustered: x.Clustered, Included: x.Included, ForwardOnly: x.ForwardOnly}
	})
	if p := stored.Partitions; p != nil {
		d.ordinals(t.schema, []int{p.Column})
		if d.fault != nil {
			return
		}
		bounds := mapped(p.Bounds, func(text *string) types.Value { return d.value(text, t.schema.Columns[p.Column].Type) })
		t.partitioning = &catalog.Partitioning{Columns: []int{p.Column}, Bounds: bounds}
	}
	if d.fault == nil {
		err := catalog.CheckLayout(t)
		d.require(err == nil, "%v", err)
	}
}

func (d *decoder) ordinals(schema *catalog.Schema, lists ...[]int) {
	for _, list := range lists {
		d.require(len(list) > 0 && slices.Min(list) >= 0 && slices.Max(list) < len(schema.Columns), "%v is not a list of the columns of %q", list, schema.Name)
	}
}

func (d *decoder) typeOf(c storedColumn) types.Type {
	if c.Foreign != nil {
		if d.opaque[c.Type] == nil {
			d.opaque[c.Type] = c.Foreign.Type().Opaque
		}
		return types.Type{Kind: types.KindForeign, Opaque: d.opaque[c.Type]}
	}
	if c.Collated {
		if d.opaque[c.Type] == nil {
			// A file cannot hold the host's function.
			d.opaque[c.Type] = types.Collation{Name: c.Type, Key: strings.Clone}.Type().Opaque
		}
		return types.Type{Kind: types.KindCollated, Opaque: d.opaque[c.Type]}
	}
	if c.Opaque {
		if d.opaque[c.Type] == nil {
			d.opaque[c.Type] = &types.Opaque{Name: c.Type}
		}
		return types.Type{Kind: types.KindOpaque, Opaque: d.opaque[c.Type]}
	}
	var precision, scale int
	if _, err := fmt.Sscanf(c.Type, "decimal(%d,%d)", &precision, &scale); err == nil && scale >= 0 && precision >= max(scale, 1) && precision <= types.MaxPrecision {
		return types.Decimal(precision, scale)
	}
	for _, t := range types.All() {
		if t.String() == c.Type {
			return t
		}
	}
	d.require(false, "column %q has the unknown type %q", c.Name, c.Type)
	return types.Text
}

func (d *decoder) statistics(stored *storedTable, schema *catalog.Schema) *catalog.Statistics {
	stats := &catalog.Statistics{Rows: *stored.Rows, RecentRows: stored.RecentRows, Weights: stored.Weights}
	sampled, recent := len(stored.Columns[0].Sample), len(stored.Columns[0].Recent)
	d.require(stats.RecentRows >= 0 && stats.RecentRows <= stats.Rows, "its number of rows is negative, or less than that of its recent rows")
	d.require(stats.Weights == nil || len(stats.Weights) == sampled && sampled > 0 && slices.Min(stats.Weights) > 0, "each sampled row needs one positive weight")
	summarized := slices.ContainsFunc(stored.Columns, func(c storedColumn) bool { return c.Summary != nil })
	for i, c := range stored.Columns {
		t := schema.Columns[i].Type
		d.place = fmt.Sprintf("table %q, column %q", stored.Name, c.Name)
		d.require(len(c.Sample) == sampled && len(c.Recent) == recent, "its sample is not as long as the first column's")
		if sampled > 0 {
			stats.Sample = append(stats.Sample, vector.FromValues(t, d.values(c.Sample, t)...))
		}
		if recent > 0 {
			stats.Recent = append(stats.Recent, vector.FromValues(t, d.values(c.Recent, t)...))
		}
		if summarized {
			stats.Columns = append(stats.Columns, d.summary(c.Summary, t, stats))
		}
	}
	return stats
}

func (d *decoder) summary(stored *storedSummary, t types.Type, table *catalog.Statistics) catalog.ColumnStatistics {
	if stored == nil {
		return catalog.ColumnStatistics{}
	}
	c := catalog.ColumnStatistics{
		Nulls: stored.Nulls, Distinct: stored.Distinct, Min: d.value(stored.Min, t), Max: d.value(stored.Max, t),
		Histogram: d.values(stored.Histogram, t), Parent: catalog.ColumnName(stored.Parent), RunLength: stored.RunLength,
	}
	const rounding = 1 + 1e-9
	d.require(c.Nulls >= 0 && c.Nulls <= table.Rows*rounding && min(c.Distinct, c.RunLength) >= 0, "a count is negative, or there are more NULLs than rows")
	d.require(c.Min.IsNull() == c.Max.IsNull() && !slices.ContainsFunc(c.Histogram, types.Value.IsNull), "a bound is missing")
	for _, common := range stored.Common {
		d.require(common.Value != nil && common.Fraction >= 0 && common.Fraction <= 1, "a common value needs a value, and a fraction from 0 to 1")
		c.Common = append(c.Common, catalog.CommonValue{Value: d.value(common.Value, t), Fraction: common.Fraction})
	}
	for _, p := range stored.ParentTimes {
		t := d.typeOf(storedColumn{Name: p.Name, Type: p.Type})
		d.require(len(p.Sample) == table.SampleRows(), "each sampled row needs a value of its parent's column %q", p.Name)
		c.ParentTimes = append(c.ParentTimes, catalog.ParentColumn{Name: p.Name, Sample: vector.FromValues(t, d.values(p.Sample, t)...)})
	}
	for _, join := range stored.Joins {
		if !d.require(join.Domain >= 0 && join.Domain < len(d.domains), "there is no domain %d", join.Domain) {
			break
		}
		k := &catalog.KeyCounts{Domain: d.domains[join.Domain], Rows: join.Rows, Distinct: join.Distinct}
		cells := len(k.Domain.Keys)
		d.require(cells > 0 && len(k.Rows) == cells && len(k.Distinct) == cells && min(slices.Min(k.Rows), slices.Min(k.Distinct)) >= 0,
			"it needs counts for each of the %d cells of domain %d", cells, join.Domain)
		if len(join.Cells) > 0 {
			d.require(len(join.Cells) == table.SampleRows() && int(slices.Max(join.Cells)) < cells, "each sampled row needs a cell of domain %d", join.Domain)
			if d.fault == nil {
				table.SetCells(k, join.Cells)
			}
		}
		c.Keys = append(c.Keys, k)
	}
	return c
}

func (d *decoder) values(texts []*string, t types.Type) []types.Value {
	return mapped(texts, func(text *string) types.Value { return d.value(text, t) })
}

func (d *decoder) value(text *string, t types.Type) types.Value {
	if text == nil {
		return types.Null
	}
	if t.Kind == types.KindOpaque {
		return types.NewOpaque(d.value(text, types.Bytes).Text())
	}
	v, err := types.Parse(*text, t)
	if err != nil {
		d.require(false, "%v", err)
		return types.Null
	}
	return v
}
