package gms

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// These stand in where nothing can be estimated.
const (
	unknownRows = 1000
	// workingRows is the size of one step of a recursive query.
	workingRows = 10
	// unknownShare is the part of its input that is left by HAVING, or by grouping on an expression.
	unknownShare = 0.1
)

// describeDerived describes an input that is not a stored table. Its columns may all be NULL,
// since the host's word on computed ones is not reliable.
func (b *block) describeDerived(in *input, schema sql.Schema) {
	in.schema.Name = "derived"
	for _, c := range schema {
		in.schema.Columns = append(in.schema.Columns, catalog.Column{Name: c.Name, Type: domainOf(c.Type).as})
	}
	in.statistics = &catalog.Statistics{Rows: max(b.rowsOf(in.node), 1)}
}

// readsWorkingTable reports whether a node gives other rows in each step of a recursive query around it.
func readsWorkingTable(n sql.Node) bool {
	switch n.(type) {
	case *plan.RecursiveTable:
		return true
	case *plan.RecursiveCte:
		return false
	}
	return slices.ContainsFunc(n.Children(), readsWorkingTable)
}

// rowsOf estimates the rows of any node.
func (s *statement) rowsOf(n sql.Node) float64 {
	if isBlock(n) || storedTable(n) != nil {
		return s.groupsOf(n, nil)
	}
	switch n := n.(type) {
	case *plan.ResolvedTable:
		return 1 // dual
	case *plan.EmptyTable:
		return 0
	case *plan.RecursiveTable:
		return workingRows
	case *plan.ValueDerivedTable:
		return float64(len(n.ExpressionTuples))
	case *plan.SetOp:
		return s.rowsOf(n.Left()) + s.rowsOf(n.Right())
	case *plan.Having:
		return s.rowsOf(n.Child) * unknownShare
	case *plan.GroupBy:
		if len(n.GroupByExprs) == 0 {
			return 1
		}
		return s.groupsOf(n.Child, n.GroupByExprs)
	case *plan.Limit:
		if count, ok := countIn(n.Limit); ok {
			return min(float64(count), s.rowsOf(n.Child))
		}
	}
	if children := n.Children(); len(children) == 1 {
		return s.rowsOf(children[0])
	}
	return unknownRows
}

// groupsOf estimates how many combinations of some keys a node gives, or with no keys how many rows.
func (s *statement) groupsOf(n sql.Node, keys []sql.Expression) float64 {
	// The node may be a subquery, whose outer columns the statement's own scope lacks.
	inner := *s
	inner.scope = s.scope.NewScopeFromSubqueryExpression(n, s.scope.Correlated())
	b, err := inner.newBlock(n)
	if err != nil {
		return unknownRows
	}
	root, cols, share := b.root.node, idsOf(b.root.columns), 1.0
	if grouped, ok := b.keysOf(keys); !ok {
		share = unknownShare
	} else if len(keys) > 0 {
		root, cols = operators.NewNode(&operators.Aggregate{Keys: grouped}, root), grouped.List()
	}
	estimated, err := b.optimizeFor(root, cols)
	if err != nil {
		return unknownRows
	}
	return estimated.Plan.Root.Rows * share
}

// keysOf returns the block's columns that some expressions are, if they all are one.
func (b *block) keysOf(keys []sql.Expression) (cols operators.ColSet, ok bool) {
	for _, key := range keys {
		field, ok := key.(*expression.GetField)
		if !ok {
			return cols, false
		}
		c, _ := b.resolve(field, b.root.columns)
		if c == nil {
			return cols, false
		}
		cols = cols.Add(c.id)
	}
	return cols, true
}
