package gms

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

// statement is one call of the rule. The host makes one for a statement, and one for each of its subqueries.
type statement struct {
	*Planner
	ctx      *sql.Context
	analyzer *analyzer.Analyzer
	scope    *plan.Scope
	selector analyzer.RuleSelector
	flags    *sql.QueryFlags
	isUpdate bool
	// joinBlocks counts the blocks of joins met so far.
	joinBlocks int
}

// apply is the analyzer's rule.
func (p *Planner) apply(ctx *sql.Context, a *analyzer.Analyzer, n sql.Node, scope *plan.Scope, selector analyzer.RuleSelector, flags *sql.QueryFlags) (sql.Node, transform.TreeIdentity, error) {
	if _, ok := n.(*plan.AnalyzeTable); ok {
		p.statistics.clear()
	}
	if !n.Resolved() || plan.IsNoRowNode(n) {
		return n, transform.SameTree, nil
	}
	s := &statement{Planner: p, ctx: ctx, analyzer: a, scope: scope, selector: selector, flags: flags}
	_, s.isUpdate = n.(*plan.Update)
	planned, err := s.planAll(n)
	if ctx.Err() != nil {
		return nil, transform.SameTree, ctx.Err()
	}
	p.count(s.joinBlocks, err)
	if err != nil {
		a.Log("Riffle leaves the statement to optimizeJoins: %v", err)
		return s.askHost(n)
	}
	if s.joinBlocks > 0 {
		// Later rules rely on these, which the host's own rule sets.
		scope.SetJoin(true)
		scope.SetLateralJoin(false)
		flags.Set(sql.QFlagInnerJoin)
	}
	return planned, transform.NewTree, nil
}

func (s *statement) askHost(n sql.Node) (sql.Node, transform.TreeIdentity, error) {
	return s.hostRule(s.ctx, s.analyzer, n, s.scope, s.selector, s.flags)
}

func (s *statement) planAll(n sql.Node) (planned sql.Node, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	planned, _, err = s.plan(n, consumer{})
	return planned, err
}

// consumer is what the nodes above a block want of it.
type consumer struct {
	// byID is set when they pick columns by id, so that the block may give others, and in any order.
	byID bool
	// limit is the most rows that they read, or 0. order is the order in which they want those.
	limit int64
	order sql.SortConditions
	// counts is set when they only count the rows, for each combination of countedBy.
	counts    bool
	countedBy []sql.Expression
}

// plan plans the blocks in a tree. It reports whether the rows come in the consumer's order.
func (s *statement) plan(n sql.Node, above consumer) (_ sql.Node, ordered bool, err error) {
	if sql.IsOpaque(n) {
		return n, false, nil
	}
	if isBlock(n) {
		return s.planBlock(n, above)
	}
	below := above.through(n)
	children := slices.Clone(n.Children())
	changed := false
	for i, child := range children {
		if !hasBlock(child) {
			continue
		}
		children[i], ordered, err = s.plan(child, below)
		if err != nil {
			return nil, false, err
		}
		changed = true
	}
	if !changed {
		return n, false, nil
	}
	if _, isSort := n.(*plan.Sort); isSort && ordered {
		return children[0], false, nil
	}
	n, err = n.WithChildren(s.ctx, children...)
	return n, ordered, err
}

// through returns what is wanted of a node's input.
func (c consumer) through(n sql.Node) consumer {
	c.counts, c.countedBy = false, nil
	switch n := n.(type) {
	case *plan.Project:
		c.byID = true
		return c
	case *plan.GroupBy:
		read := slices.DeleteFunc(slices.Concat(n.GroupByExprs, n.SelectDeps), countsRows)
		return consumer{byID: true, counts: len(read) < len(n.GroupByExprs)+len(n.SelectDeps), countedBy: read}
	case *plan.Window:
		return consumer{byID: true}
	case *plan.Sort:
		if c.order != nil {
			c.limit = 0
		}
		c.order = n.SortConditions
		return c
	case *plan.Limit:
		count, _ := countIn(n.Limit)
		if n.CalcFoundRows {
			count = 0
		}
		return consumer{byID: c.byID, limit: count}
	case *plan.Offset:
		offset, ok := countIn(n.Offset)
		if ok && c.limit > 0 && c.order == nil {
			return consumer{byID: c.byID, limit: c.limit + offset}
		}
		return consumer{byID: c.byID}
	}
	return consumer{}
}

// countsRows reports whether an expression is COUNT(*), or the count of a literal.
func countsRows(e sql.Expression) bool {
	count, ok := e.(*aggregation.Count)
	if !ok {
		return false
	}
	switch count.Child.(type) {
	case *expression.Star, *expression.Literal:
		return true
	}
	return false
}

// countIn returns the value of a LIMIT or an OFFSET, if that is a literal small enough to matter.
func countIn(e sql.Expression) (int64, bool) {
	literal, ok := e.(*expression.Literal)
	if !ok {
		return 0, false
	}
	count, ok := asInt(literal.Value())
	if !ok || count < 0 || count > largestExact {
		return 0, false
	}
	return count, true
}

// isBlock reports whether a node is a join, or a filter of a join or of a stored table.
func isBlock(n sql.Node) bool {
	filter, ok := n.(*plan.Filter)
	if !ok {
		return isJoin(n)
	}
	return storedTable(filter.Child) != nil || isIndexedFunction(filter.Child) || isBlock(filter.Child)
}

func hasBlock(n sql.Node) bool {
	return !sql.IsOpaque(n) && (isBlock(n) || slices.ContainsFunc(n.Children(), hasBlock))
}

// isJoin reports whether a node is a join, under any filters.
func isJoin(n sql.Node) bool {
	if filter, ok := n.(*plan.Filter); ok {
		return isJoin(filter.Child)
	}
	_, ok := n.(*plan.JoinNode)
	return ok
}

// isPlanned reports whether a tree has been through the rule before, as a nested subquery may have.
func isPlanned(n sql.Node) bool {
	switch n := n.(type) {
	case *plan.IndexedTableAccess, *plan.HashLookup, *grouping:
		return true
	case *plan.JoinNode:
		if n.Op.IsPhysical() {
			return true
		}
	}
	return !sql.IsOpaque(n) && slices.ContainsFunc(n.Children(), isPlanned)
}

func (s *statement) planBlock(n sql.Node, above consumer) (_ sql.Node, ordered bool, err error) {
	if isPlanned(n) {
		return n, false, nil
	}
	if isJoin(n) {
		s.joinBlocks++
	}
	b, err := s.newBlock(n)
	if err != nil {
		return nil, false, err
	}
	for _, in := range b.inputs {
		if in.stored != nil {
			continue
		}
		in.node, _, err = s.plan(in.node, consumer{})
		if err != nil {
			return nil, false, err
		}
	}
	chosen, err := b.optimize(above)
	if err != nil {
		return nil, false, err
	}
	planned, ordered, err := b.hostPlan(chosen.Plan, above)
	if err == nil && s.observe != nil {
		s.observe(chosen)
	}
	return planned, ordered, err
}
