package gms

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/riffle/riffle/catalog"
)

// wholeSchema returns a table's columns, including those that the host has pruned if it can tell them.
func wholeSchema(ctx *sql.Context, table *plan.ResolvedTable) sql.Schema {
	if keyed, ok := table.UnderlyingTable().(sql.PrimaryKeyTable); ok {
		return keyed.PrimaryKeySchema(ctx).Schema
	}
	return table.Schema(ctx)
}

// describeTable gives a stored input its schema, size and indexes.
func (b *block) describeTable(in *input, whole sql.Schema) error {
	table := in.stored.UnderlyingTable()
	_, required := table.(sql.IndexRequired)
	searchable, ok := table.(sql.IndexSearchable)
	if required || ok && searchable.SkipIndexCosting() {
		return OwnIndexing
	}
	in.schema.Name = table.Name()
	for _, c := range whole {
		// The system's own tables have NULLs in columns that they declare NOT NULL.
		notNull := !c.Nullable && !isSystem(in.stored)
		in.schema.Columns = append(in.schema.Columns, catalog.Column{Name: c.Name, Type: domainOf(c.Type).as, NotNull: notNull})
	}
	in.statistics = &catalog.Statistics{Rows: b.countRows(in.stored)}
	indexed, ok := table.(sql.IndexAddressable)
	if !ok {
		return nil
	}
	indexes, err := indexed.GetIndexes(b.ctx)
	if err != nil {
		return err
	}
	for _, index := range indexes {
		b.describeIndex(in, index, whole)
	}
	return nil
}

func databaseOf(table *plan.ResolvedTable) string {
	if table.SqlDatabase == nil {
		return ""
	}
	return table.SqlDatabase.Name()
}

func schemaNameOf(table *plan.ResolvedTable) string {
	if inSchema, ok := table.UnderlyingTable().(sql.DatabaseSchemaTable); ok {
		return inSchema.DatabaseSchema().SchemaName()
	}
	return ""
}

func isSystem(table *plan.ResolvedTable) bool {
	return slices.Contains([]string{"", sql.InformationSchemaDatabaseName, "mysql"}, strings.ToLower(databaseOf(table)))
}

// countRows prefers the table's own count, which is current, to that of the last ANALYZE.
func (s *statement) countRows(table *plan.ResolvedTable) float64 {
	if counted, ok := table.UnderlyingTable().(sql.StatisticsTable); ok {
		rows, _, err := counted.RowCount(s.ctx)
		if err == nil {
			return float64(rows)
		}
	}
	rows, err := s.analyzer.Catalog.RowCount(s.ctx, schemaNameOf(table), databaseOf(table), table.UnderlyingTable())
	if err != nil {
		return unknownRows
	}
	return float64(rows)
}

// fewRows is the size up to which reading a whole table costs about as much as searching an index.
const fewRows = 16

// seeks reports whether an index saves reading the table. Those of the host's package memory test every entry.
func (in *input) seeks(index sql.Index) bool {
	_, linear := index.(*memory.Index)
	return !linear || in.statistics.Rows <= fewRows
}

func (b *block) describeIndex(in *input, index sql.Index, whole sql.Schema) {
	ordinals := ordinalsOf(index, whole)
	if ordinals == nil {
		in.unusual = true
		return
	}
	// A prefix index is unique only in prefixes, and one under a collation need not heed that.
	if index.IsUnique() && !slices.ContainsFunc(ordinals, func(ordinal int) bool { return !domainOf(whole[ordinal].Type).keyed() }) {
		in.schema.Keys = append(in.schema.Keys, catalog.Key{Columns: ordinals})
	}
	if !in.seeks(index) {
		return
	}
	described := &catalog.Index{Name: index.ID(), Clustered: strings.EqualFold(index.ID(), "PRIMARY"), ForwardOnly: true}
	for _, ordinal := range ordinals {
		described.Columns = append(described.Columns, catalog.IndexColumn{Column: ordinal, NullsFirst: true})
	}
	for ordinal, c := range whole {
		if !described.Holds(ordinal) && index.CoversColumns([]string{c.Name}) {
			described.Included = append(described.Included, ordinal)
		}
	}
	ordered, ok := index.(sql.OrderedIndex)
	if ok && ordered.Order(b.ctx) == sql.IndexOrderAsc && !hasPrefixes(index) {
		described.ForwardOnly = !ordered.Reversible(b.ctx)
	} else {
		in.unordered = true
	}
	in.indexes = append(in.indexes, described)
	in.hostIndexes = append(in.hostIndexes, index)
	in.searchable = append(in.searchable, whole[ordinals[0]].Name)
}

func hasPrefixes(index sql.Index) bool {
	return slices.ContainsFunc(index.PrefixLengths(), func(length uint16) bool { return length > 0 })
}

// ordinalsOf returns an index's columns, or nil unless it is a plain index on all the rows.
func ordinalsOf(index sql.Index, whole sql.Schema) (ordinals []int) {
	partial, isPartial := index.(sql.PartialIndex)
	_, external := index.(sql.DriverIndex)
	if _, own := index.(*memory.Index); own {
		external = false
	}
	if index.IsSpatial() || index.IsFullText() || index.IsVector() || external || isPartial && partial.Predicate() != "" {
		return nil
	}
	for _, written := range index.Expressions() {
		name := strings.TrimPrefix(strings.ToLower(written), strings.ToLower(index.Table())+".")
		ordinal := whole.IndexOfColName(name)
		if ordinal < 0 || whole[ordinal].HiddenSystem || slices.Contains(ordinals, ordinal) {
			return nil
		}
		ordinals = append(ordinals, ordinal)
	}
	return ordinals
}
