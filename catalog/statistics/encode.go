package statistics

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

type encoder struct {
	file    *storedFile
	domains map[*catalog.KeyDomain]int
}

func encode(f *File) *storedFile {
	e := encoder{&storedFile{storedHeader: storedHeader{formatName, formatVersion}}, map[*catalog.KeyDomain]int{}}
	e.file.Tables = mapped(f.Tables, e.table)
	e.file.Views = mapped(f.Views, func(v *catalog.View) storedView { return storedView(*v) })
	return e.file
}

func (e encoder) table(t *Table) storedTable {
	stored := storedTable{
		Name: t.schema.Name, Orderings: t.orderings,
		Keys: mapped(t.schema.Keys, func(k catalog.Key) storedKey { return storedKey(k) }),
		ForeignKeys: mapped(t.schema.ForeignKeys, func(k catalog.ForeignKey) storedForeignKey {
			return storedForeignKey{k.Columns, k.Parent, k.ParentColumns, k.NotEnforced}
		}),
		Columns: mapped(t.schema.Columns, func(c catalog.Column) storedColumn {
			return storedColumn{
				Name: c.Name, Type: c.Type.String(), Opaque: c.Type.Kind == types.KindOpaque, Collated: c.Type.Kind == types.KindCollated,
				Foreign: c.Type.Foreign(), NotNull: c.NotNull,
				MaxLength: c.MaxLength, TextKind: textKinds[c.TextKind], DroppedDigits: c.DroppedDigits, Alias: c.Alias,
			}
		}),
	}
	if a := t.access; a != nil {
		stored.Access = &storedAccess{
			a.Keys, scanModes[a.Scan], a.Costs.Request, a.Costs.Key, a.Costs.Row, a.Costs.ScannedRow, a.BatchKeys, a.Concurrency, a.CacheBytes,
		}
	}
	stored.Indexes = mapped(t.indexes, func(x *catalog.Index) storedIndex {
		columns := mapped(x.Columns, func(c catalog.IndexColumn) storedIndexColumn { return storedIndexColumn(c) })
		return storedIndex{x.Name, columns, x.Clustered, x.Included, x.ForwardOnly}
	})
	if p := t.partitioning; p != nil {
		stored.Partitions = &storedPartitions{p.Columns[0], mapped(p.Bounds, encodeValue)}
	}
	if t.stats == nil {
		return stored
	}
	stored.Rows, stored.RecentRows, stored.Weights = &t.stats.Rows, t.stats.RecentRows, t.stats.Weights
	for i := range t.stats.Columns {
		stored.Columns[i].Summary = e.summary(&t.stats.Columns[i])
	}
	for i, v := range t.stats.Sample {
		stored.Columns[i].Sample = encodeVector(v)
	}
	for i, v := range t.stats.Recent {
		stored.Columns[i].Recent = encodeVector(v)
	}
	return stored
}

func (e encoder) summary(c *catalog.ColumnStatistics) *storedSummary {
	return &storedSummary{
		Nulls: c.Nulls, Distinct: c.Distinct, Min: encodeValue(c.Min), Max: encodeValue(c.Max), Parent: storedParent(c.Parent),
		Common:    mapped(c.Common, func(v catalog.CommonValue) storedCommon { return storedCommon{encodeValue(v.Value), v.Fraction} }),
		Histogram: mapped(c.Histogram, encodeValue),
		Joins:     mapped(c.Keys, e.counts),
		RunLength: c.RunLength,
		ParentTimes: mapped(c.ParentTimes, func(p catalog.ParentColumn) storedParentColumn {
			return storedParentColumn{p.Name, p.Sample.Type().String(), encodeVector(p.Sample)}
		}),
	}
}

func (e encoder) counts(k *catalog.KeyCounts) storedCounts {
	domain, known := e.domains[k.Domain]
	if !known {
		domain, e.file.Domains = len(e.file.Domains), append(e.file.Domains, k.Domain.Keys)
		e.domains[k.Domain] = domain
	}
	return storedCounts{domain, k.Rows, k.Distinct, k.Cells}
}

func encodeValue(v types.Value) *string {
	if v.IsNull() {
		return nil
	}
	return new(v.String())
}

func encodeVector(v *vector.Vector) []*string {
	values := make([]*string, v.Len())
	for row := range values {
		values[row] = encodeValue(v.Value(row))
	}
	return values
}

func mapped[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
