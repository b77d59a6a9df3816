package gms

import (
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/memo"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// block is a tree of the host's joins and filters, as a logical plan.
type block struct {
	*statement
	query *operators.Query
	root  relation
	// schema is that of the host's tree.
	schema sql.Schema
	inputs []*input
	// columns has an entry for each ColID, and calls one for each function that stands for an expression of the host.
	columns map[operators.ColID]*column
	calls   map[*catalog.Function]*hostCall
	// kept holds the conjuncts of the top filter that have subqueries. They stay above the block.
	kept []sql.Expression
	// ordering is the order that the plan is asked for, if any.
	ordering operators.Ordering
	// counting is set when the plan is for a count of the rows, and so may group them early.
	counting bool
}

// relation is a logical plan, with its columns in the order of the host's rows.
type relation struct {
	node    *operators.Node
	columns []*column
}

func (s *statement) newBlock(n sql.Node) (*block, error) {
	b := &block{
		statement: s, query: operators.NewQuery(), schema: n.Schema(s.ctx),
		columns: map[operators.ColID]*column{}, calls: map[*catalog.Function]*hostCall{},
	}
	if hasHint(n) {
		return nil, hinted
	}
	if filter, ok := n.(*plan.Filter); ok {
		n = b.keepSubqueries(filter)
	}
	var err error
	b.root, err = b.relationOf(n)
	if err != nil {
		return nil, err
	}
	return b, b.checkIndependent()
}

func hasHint(n sql.Node) bool {
	if join, ok := n.(*plan.JoinNode); ok && len(memo.ExtractJoinHint(join)) > 0 {
		return true
	}
	return !sql.IsOpaque(n) && slices.ContainsFunc(n.Children(), hasHint)
}

// keepSubqueries returns a filter less its conjuncts with subqueries, which are best run on the fewest rows.
func (b *block) keepSubqueries(filter *plan.Filter) sql.Node {
	var others []sql.Expression
	for _, conjunct := range expression.SplitConjunction(b.ctx, filter.Expression) {
		if hasSubquery(b.ctx, conjunct) {
			b.kept = append(b.kept, conjunct)
		} else {
			others = append(others, conjunct)
		}
	}
	return b.filtered(filter.Child, others)
}

func (b *block) relationOf(n sql.Node) (relation, error) {
	switch n := n.(type) {
	case *plan.JoinNode:
		return b.joinOf(n)
	case *plan.Filter:
		child, err := b.relationOf(n.Child)
		if err != nil {
			return relation{}, err
		}
		conds, err := b.condsOf(n.Expression, child.columns)
		return relation{operators.NewNode(&operators.Filter{Conds: conds}, child.node), child.columns}, err
	}
	return b.inputOf(n)
}

var joinKinds = map[plan.JoinType]operators.JoinKind{
	plan.JoinTypeCross:            operators.Inner,
	plan.JoinTypeInner:            operators.Inner,
	plan.JoinTypeLeftOuter:        operators.Left,
	plan.JoinTypeFullOuter:        operators.Full,
	plan.JoinTypeSemi:             operators.Semi,
	plan.JoinTypeAntiIncludeNulls: operators.Anti,
	plan.JoinTypeAnti:             operators.NullAwareAnti,
}

func (b *block) joinOf(n *plan.JoinNode) (relation, error) {
	kind, ok := joinKinds[n.Op]
	switch {
	case n.Op.IsLateral():
		return relation{}, Lateral
	case !ok:
		return relation{}, fmt.Errorf("a join is of the unknown type %s", n.Op)
	case b.isUpdate && n.Op.IsOuter():
		// The host finds the padded rows by looking at the top join of the plan.
		return relation{}, OuterUpdate
	}
	left, err := b.relationOf(n.Left())
	if err != nil {
		return relation{}, err
	}
	inner := n.Right()
	if !kind.GivesRight() {
		inner = existenceOf(inner)
	}
	right, err := b.relationOf(inner)
	if err != nil {
		return relation{}, err
	}
	both := slices.Concat(left.columns, right.columns)
	join := operators.JoinType{Kind: kind}
	var on operators.Conds
	switch {
	case kind == operators.NullAwareAnti:
		join.Test, err = b.testOf(n.Filter, both)
	case !n.Op.IsCross():
		on, err = b.condsOf(n.Filter, both)
	}
	joined := relation{operators.NewNode(join.On(on), left.node, right.node), left.columns}
	if kind.GivesRight() {
		joined.columns = both
	}
	return joined, err
}

// existenceOf returns the right input of a semi or anti join without the nodes that change no match.
func existenceOf(n sql.Node) sql.Node {
	for below := n; ; below = below.Children()[0] {
		switch below := below.(type) {
		case *plan.Sort:
			continue
		case *plan.Distinct:
			if len(below.DistinctOn()) == 0 {
				continue
			}
		case *plan.Project:
			if !slices.ContainsFunc(below.Projections, isComputed) {
				continue
			}
		}
		if isBlock(below) || storedTable(below) != nil {
			return below
		}
		return n
	}
}

func isComputed(e sql.Expression) bool {
	_, isField := e.(*expression.GetField)
	return !isField
}

// optimize returns the cheapest plan for what the consumer wants.
func (b *block) optimize(above consumer) (*optimizer.Result, error) {
	root := b.root.node
	keys, ok := b.keysOf(above.countedBy)
	if above.counts && ok && len(b.inputs) > 1 && len(b.kept) == 0 && !b.hasVolatile() {
		b.counting = true
		count := b.query.NewColumn("count", types.Int64)
		counts := operators.AggCalls{{Col: count, Func: builtin.Count}}
		return b.optimizeFor(operators.NewNode(&operators.Aggregate{Keys: keys, Aggs: counts}, root), keys.Add(count).List())
	}
	b.ordering = b.orderingOf(above.order)
	if above.limit > 0 && len(b.ordering) == len(above.order) && len(b.kept) == 0 {
		root = operators.NewNode(&operators.Limit{Ordering: b.ordering, Count: above.limit}, root)
	}
	return b.optimizeFor(root, idsOf(b.root.columns))
}

func (b *block) optimizeFor(root *operators.Node, cols operators.ColList) (*optimizer.Result, error) {
	b.query.Root = operators.NewNode(&operators.Output{Cols: cols, Ordering: b.ordering}, root)
	b.query.Names = make([]string, len(cols))
	err := b.addStatistics()
	if err != nil {
		return nil, err
	}
	settings := b.settings
	if !b.counting {
		settings.DisabledRules = slices.Concat(settings.DisabledRules, []string{"eageragg"})
	}
	if !b.counting && b.ordering == nil && root.Op.Def() != operators.LimitDef && settings.RandomPlan == 0 {
		// The enumerator has the best order for all the rows. These only find one for the first few, or for grouping early.
		settings.DisabledRules = slices.Concat(settings.DisabledRules, []string{"CommuteJoin", "AssociateInnerJoins"})
	}
	return b.optimizer.Optimize(b.ctx, b.query, settings)
}

func (b *block) hasVolatile() bool {
	for f, call := range b.calls {
		if f.Volatile || hasSubquery(b.ctx, call.expr) {
			return true
		}
	}
	return false
}

// orderingOf returns a sort's order, or nil unless it is by plain columns and every index can be trusted to give one.
func (b *block) orderingOf(order sql.SortConditions) (ordering operators.Ordering) {
	if slices.ContainsFunc(b.inputs, (*input).breaksOrder) {
		return nil
	}
	for _, key := range order {
		field, ok := key.Expr.(*expression.GetField)
		if !ok || key.NullOrdering != sql.NullsFirst {
			return nil
		}
		at := slices.IndexFunc(b.root.columns, func(c *column) bool { return c.is(field) })
		if at < 0 || ordering.Cols().Contains(b.root.columns[at].id) {
			return nil
		}
		descending := key.Order == sql.Descending
		ordering = append(ordering, operators.SortKey{Col: b.root.columns[at].id, Descending: descending, NullsFirst: !descending})
	}
	return ordering
}
