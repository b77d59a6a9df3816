package gms

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// input is a leaf of a block: a stored table, or any other node, of which only the size is known.
type input struct {
	node sql.Node
	// stored is the table under node, or nil.
	stored  *plan.ResolvedTable
	ref     *operators.TableRef
	columns []*column

	// testedByHost is set when estimating a filter takes the host's evaluator, which is slow.
	testedByHost bool

	schema     catalog.Schema
	statistics *catalog.Statistics
	indexes    []*catalog.Index
	// hostIndexes holds the host's index for each of indexes.
	hostIndexes []sql.Index
	// unordered is set if any of them gives its rows in no known order.
	unordered bool
	// searchable holds the names of the columns that lead an index. unusual is set if an index is not among indexes.
	searchable []string
	unusual    bool
}

// Schema implements catalog.Table.
func (in *input) Schema() *catalog.Schema { return &in.schema }

// Statistics implements catalog.Table.
func (in *input) Statistics() *catalog.Statistics { return in.statistics }

// Indexes implements catalog.Indexed.
func (in *input) Indexes() []*catalog.Index { return in.indexes }

func (in *input) breaksOrder() bool { return in.unordered || readsWorkingTable(in.node) }

// column is a column that an input gives.
type column struct {
	*sql.Column
	domain
	id     operators.ColID
	hostID sql.ColumnId
	input  *input
	// ordinal is its place in the input's schema.
	ordinal int
	// field reads it. It is the query's own expression once one has been met.
	field *expression.GetField
}

// is reports whether a field names the column by its id.
func (c *column) is(field *expression.GetField) bool {
	return c.hostID != 0 && c.hostID == field.Id() && strings.EqualFold(c.Name, field.Name())
}

// hasNulls reports whether a column is expected to have NULLs.
func (c *column) hasNulls() bool {
	known := c.input.statistics.Columns
	return c.Nullable && (len(known) == 0 || known[c.ordinal].Nulls > 0)
}

// fieldAs returns a field that reads the column, and gives it a name and a nullability.
func (c *column) fieldAs(as *sql.Column) *expression.GetField {
	return expression.NewGetFieldWithTable(int(c.hostID), int(c.field.TableId()), c.Type, as.DatabaseSource, as.Source, as.Name, as.Nullable)
}

func idsOf(columns []*column) operators.ColList {
	ids := make(operators.ColList, len(columns))
	for i, c := range columns {
		ids[i] = c.id
	}
	return ids
}

// storedTable returns the table that a node reads, under its alias if it has one, or nil.
func storedTable(n sql.Node) *plan.ResolvedTable {
	if alias, ok := n.(*plan.TableAlias); ok {
		n = alias.Child
	}
	table, ok := n.(*plan.ResolvedTable)
	if !ok || plan.IsDualTable(table.Table) {
		return nil
	}
	return table
}

// isIndexedFunction reports whether a node is a table function with indexes, which it may not work without.
func isIndexedFunction(n sql.Node) bool {
	if alias, ok := n.(*plan.TableAlias); ok {
		n = alias.Child
	}
	_, isFunction := n.(sql.TableFunction)
	_, isIndexed := n.(sql.IndexAddressable)
	return isFunction && isIndexed
}

func (b *block) inputOf(n sql.Node) (relation, error) {
	if isIndexedFunction(n) {
		return relation{}, OwnIndexing
	}
	in := &input{node: n, stored: storedTable(n)}
	given := n.Schema(b.ctx)
	whole := given
	if in.stored != nil {
		whole = wholeSchema(b.ctx, in.stored)
		err := b.describeTable(in, whole)
		if err != nil {
			return relation{}, err
		}
	} else {
		b.describeDerived(in, given)
	}
	alias := in.schema.Name
	if named, ok := n.(sql.Nameable); ok {
		alias = named.Name()
	}
	var tableID sql.TableId
	if numbered, ok := n.(plan.TableIdNode); ok {
		tableID = numbered.Id()
	}
	in.ref = b.query.NewTable(in, alias)
	hostIDs := hostIDsOf(b.ctx, n)
	if len(hostIDs) != len(given) {
		hostIDs = make([]sql.ColumnId, len(given))
	}
	for i, described := range given {
		ordinal := i
		if in.stored != nil {
			ordinal = whole.IndexOfColName(described.Name)
		}
		c := &column{Column: described, domain: domainOf(described.Type), id: in.ref.Column(ordinal), hostID: hostIDs[i], input: in, ordinal: ordinal}
		c.field = expression.NewGetFieldWithTable(int(c.hostID), int(tableID), c.Type, c.DatabaseSource, c.Source, c.Name, c.Nullable)
		b.columns[c.id] = c
		in.columns = append(in.columns, c)
	}
	b.inputs = append(b.inputs, in)
	return relation{operators.NewNode(&operators.Scan{Table: in.ref, Cols: idsOf(in.columns).Set()}), in.columns}, nil
}

// hostIDsOf returns the ids by which the host will find a node's columns, with 0 for one that it finds by name.
func hostIDsOf(ctx *sql.Context, n sql.Node) (ids []sql.ColumnId) {
	if table := storedTable(n); table != nil {
		// A table has consecutive ids for all its columns, including those that were pruned.
		first, _ := table.Columns().Next(1)
		whole := wholeSchema(ctx, table)
		for _, c := range table.Schema(ctx) {
			ids = append(ids, first+sql.ColumnId(whole.IndexOfColName(c.Name)))
		}
		return ids
	}
	switch n := n.(type) {
	case sql.Projector:
		ids = make([]sql.ColumnId, len(n.ProjectedExprs()))
		for i, e := range n.ProjectedExprs() {
			if numbered, ok := e.(sql.IdExpression); ok {
				ids[i] = numbered.Id()
			}
		}
		return ids
	case *plan.SetOp:
		return hostIDsOf(ctx, n.Left())
	case *plan.EmptyTable:
		return make([]sql.ColumnId, len(n.Schema(ctx)))
	case plan.TableIdNode:
		n.Columns().ForEach(func(id sql.ColumnId) { ids = append(ids, id) })
		return ids
	case *plan.JoinNode:
		if n.Op.IsPartial() {
			return hostIDsOf(ctx, n.Left())
		}
	}
	for _, child := range n.Children() {
		ids = append(ids, hostIDsOf(ctx, child)...)
	}
	return ids
}

// resolve returns the column that a field reads, or nil if it reads one of an enclosing query or a trigger.
// Like the host, it goes by id, and failing that by name.
func (b *block) resolve(field *expression.GetField, visible []*column) (*column, error) {
	var byID, byName []*column
	similar := false
	for _, c := range visible {
		sameName := strings.EqualFold(c.Name, field.Name())
		sameTable := field.Table() == "" || c.Source == "" || strings.EqualFold(c.Source, field.Table())
		// The ids of a trigger's rows may clash with those of its body's tables.
		if c.is(field) && (sameTable || b.scope.IsEmpty()) {
			byID = append(byID, c)
		}
		if sameName && sameTable {
			byName = append(byName, c)
		}
		similar = similar || c.hostID == field.Id()
	}
	if len(byID) == 0 && b.scope.Correlated().Contains(field.Id()) {
		return nil, nil
	}
	found := byID
	if len(found) == 0 {
		found = byName
	}
	switch {
	case len(found) == 1:
		found[0].field = field
		return found[0], nil
	case len(found) == 0 && !similar && !b.scope.IsEmpty():
		return nil, nil
	}
	return nil, UnknownField
}

// checkIndependent returns an error unless the inputs mean the same in any order.
func (b *block) checkIndependent() error {
	var all sql.ColSet
	for _, c := range b.columns {
		if c.hostID == 0 {
			continue
		}
		if all.Contains(c.hostID) && slices.ContainsFunc(b.inputs, func(in *input) bool { return in != c.input && in.hostIDs().Contains(c.hostID) }) {
			return UnknownField
		}
		all.Add(c.hostID)
	}
	for _, in := range b.inputs {
		if in.stored == nil && freeIn(b.ctx, in.node).Intersects(all.Difference(in.hostIDs())) {
			return Lateral
		}
	}
	return nil
}

func (in *input) hostIDs() (ids sql.ColSet) {
	for _, c := range in.columns {
		if c.hostID != 0 {
			ids.Add(c.hostID)
		}
	}
	return ids
}

// freeIn returns ids that include those of all the outside columns that a tree reads.
func freeIn(ctx *sql.Context, n sql.Node) (ids sql.ColSet) {
	if derived, ok := n.(*plan.SubqueryAlias); ok {
		return derived.Correlated
	}
	if holder, ok := n.(sql.Expressioner); ok {
		for _, e := range holder.Expressions() {
			transform.InspectExpr(ctx, e, func(_ *sql.Context, e sql.Expression) bool {
				switch e := e.(type) {
				case *expression.GetField:
					ids.Add(e.Id())
				case *plan.Subquery:
					ids = ids.Union(e.Correlated())
				}
				return false
			})
		}
	}
	for _, child := range n.Children() {
		ids = ids.Union(freeIn(ctx, child))
	}
	return ids
}
