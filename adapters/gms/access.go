package gms

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// scan reads a whole input, unless the host finds an index for a conjunct that only it understands.
func (b *builder) scan(op *physical.Scan) built {
	in := op.Table.Table.(*input)
	offered, others := op.Conds.Split(func(cond *operators.Scalar) bool { return b.hostMayIndex(in, cond) })
	node, rest := in.node, op.Conds
	if len(offered) > 0 {
		searched, same, err := b.askHost(b.filtered(in.node, b.expressions(offered)))
		b.fail(err)
		if err == nil && same == transform.NewTree {
			node, rest = searched, others
		}
	}
	return built{Node: b.filtered(node, b.conjuncts(rest)), columns: in.columns}
}

func (b *builder) hostMayIndex(in *input, s *operators.Scalar) bool {
	op, ok := s.Op.(*operators.Call)
	if !ok {
		return slices.ContainsFunc(s.Args, func(arg *operators.Scalar) bool { return b.hostMayIndex(in, arg) })
	}
	call := b.calls[op.Fn]
	return in.unusual || slices.ContainsFunc(call.columns, func(c *column) bool {
		// A constant that was refused in an exact domain is one that the host's ranges get wrong.
		refused := c.exact() && isPure(b.ctx, call.expr) && (c.keyed() || !hasList(b.ctx, call.expr))
		return !refused && slices.Contains(in.searchable, c.Name)
	})
}

func (b *builder) indexScan(op *physical.IndexScan) built {
	isWhole := len(op.Ranges) == 1 && len(op.Ranges[0].Prefix) == 0 && !op.Ranges[0].Bounded()
	if isWhole && b.ordering == nil {
		return b.scan(&physical.Scan{Table: op.Table, Conds: op.Conds})
	}
	result, unchecked := b.search(op)
	result.Node = b.filtered(result.Node, b.conjuncts(slices.Concat(unchecked, op.Conds)))
	if b.ordering != nil && !keepsOrder(op) {
		return b.sorted(result, op.Ordering())
	}
	return result
}

// keepsOrder reports whether the host's search gives the scan's order. It cannot reverse a search
// for a computed key, and it splits ranges of different shapes in ways that interleave.
func keepsOrder(op *physical.IndexScan) bool {
	if !isConstant(op.Ranges) {
		return op.Direction == physical.Forward
	}
	return !slices.ContainsFunc(op.Ranges, func(r physical.KeyRange) bool {
		return len(r.Prefix) != len(op.Ranges[0].Prefix) || r.Bounded() != op.Ranges[0].Bounded()
	})
}

func isConstant(ranges physical.KeyRanges) bool {
	varies := func(s *operators.Scalar) bool { return s != nil && !s.IsConst() }
	return !slices.ContainsFunc(ranges, func(r physical.KeyRange) bool {
		return slices.ContainsFunc(r.Prefix, varies) || varies(r.Lower) || varies(r.Upper)
	})
}

// indexSearch is one use of an index.
type indexSearch struct {
	*builder
	op    *physical.IndexScan
	in    *input
	index sql.Index
	types []sql.ColumnExpressionType
	// exact is unset once the search may give rows outside the ranges.
	exact bool
}

// search returns a node that gives at least the rows in a scan's ranges, and the conjuncts that drop any others.
func (b *builder) search(op *physical.IndexScan) (built, operators.Conds) {
	in := op.Table.Table.(*input)
	s := &indexSearch{builder: b, op: op, in: in, index: in.hostIndexes[slices.Index(in.indexes, op.Index)]}
	s.types = s.index.ColumnExpressionTypes(b.ctx)
	s.exact = in.stored.UnderlyingTable().(sql.IndexAddressable).PreciseMatch() && !hasPrefixes(s.index)
	access, err := s.access()
	if err != nil {
		b.fail(err)
		return built{Node: in.node, columns: in.columns}, nil
	}
	var node sql.Node = access
	if alias, ok := in.node.(*plan.TableAlias); ok {
		node, err = alias.WithChildren(b.ctx, access)
		b.fail(err)
	}
	if s.exact {
		return built{Node: node, columns: in.columns}, nil
	}
	return built{Node: node, columns: in.columns}, s.conds()
}

func (s *indexSearch) access() (*plan.IndexedTableAccess, error) {
	if isConstant(s.op.Ranges) {
		return s.static(s.op.Ranges)
	}
	// For computed values the host has only equalities on the first columns.
	first := s.op.Ranges[0]
	var keys []sql.Expression
	for i, value := range first.Prefix {
		differs := func(r physical.KeyRange) bool { return i >= len(r.Prefix) || r.Prefix[i] != value }
		if value == nil || slices.ContainsFunc(s.op.Ranges, differs) {
			break
		}
		keys = append(keys, s.key(i, value))
	}
	if len(s.op.Ranges) > 1 || first.Bounded() || len(keys) < len(first.Prefix) {
		s.exact = false
	}
	if len(keys) == 0 {
		return s.static(physical.KeyRanges{{}})
	}
	return plan.NewIndexedAccessForTableNode(s.ctx, s.in.stored, plan.NewLookupBuilder(s.ctx, s.index, keys, make([]bool, len(keys))))
}

// column returns the index's i-th column, which a conjunct reads.
func (s *indexSearch) column(i int) *column {
	return s.columns[s.in.ref.Column(s.op.Index.Columns[i].Column)]
}

func (s *indexSearch) key(i int, value *operators.Scalar) sql.Expression {
	c := s.column(i)
	key := s.operand(value, s.query.Col(c.id))
	from := s.columns[value.AsColumn()]
	if key.Type(s.ctx).Equals(c.Type) && (value.IsConst() || from != nil && from.input.stored != nil) {
		return key
	}
	s.exact = false
	return &lookupKey{UnaryExpressionStub: expression.UnaryExpressionStub{Child: key}, to: c.Type}
}

func (s *indexSearch) static(ranges physical.KeyRanges) (*plan.IndexedTableAccess, error) {
	var boxes []sql.MySQLRange
	for _, r := range ranges {
		if box := s.box(r); box != nil {
			boxes = append(boxes, box)
		}
	}
	disjoint, err := sql.RemoveOverlappingRanges(s.ctx, boxes...)
	if err != nil {
		return nil, err
	}
	empty := len(disjoint) == 0
	if empty {
		disjoint = sql.MySQLRangeCollection{s.filled(sql.EmptyRangeColumnExpr)}
		s.exact = false
	}
	reverse := s.ordering != nil && s.op.Direction == physical.Reverse
	return plan.NewStaticIndexedAccessForTableNode(s.ctx, s.in.stored, sql.NewIndexLookup(s.index, disjoint, false, empty, false, reverse))
}

func (s *indexSearch) filled(each func(sql.Type) sql.MySQLRangeColumnExpr) sql.MySQLRange {
	box := make(sql.MySQLRange, len(s.types))
	for i := range box {
		box[i] = each(s.types[i].Type)
	}
	return box
}

// box returns a range of constants in the host's form, or nil if no row can be in it.
func (s *indexSearch) box(r physical.KeyRange) sql.MySQLRange {
	box := s.filled(sql.AllRangeColumnExpr)
	for i, value := range r.Prefix {
		if value == nil {
			box[i] = sql.NullRangeColumnExpr(box[i].Typ)
			continue
		}
		key, ok := s.constant(i, value)
		if !ok || key == nil {
			return nil
		}
		box[i] = sql.ClosedRangeColumnExpr(key, key, box[i].Typ)
	}
	if !r.Bounded() {
		return box
	}
	last := &box[len(r.Prefix)]
	last.LowerBound = s.cut(len(r.Prefix), r.Lower, r.LowerExclusive, sql.AboveNull{})
	last.UpperBound = s.cut(len(r.Prefix), r.Upper, !r.UpperExclusive, sql.AboveAll{})
	order, err := last.LowerBound.Compare(s.ctx, last.UpperBound, last.Typ)
	s.fail(err)
	if order >= 0 {
		return nil
	}
	return box
}

func (s *indexSearch) constant(i int, value *operators.Scalar) (any, bool) {
	v, _ := value.AsConst()
	return s.column(i).hostValue(s.ctx, v, s.types[i].Type)
}

// cut returns the point just above or below a bound. A bound that the column's type cannot
// hold is widened: to the nearest date or second, or else to open.
func (s *indexSearch) cut(i int, bound *operators.Scalar, above bool, open sql.MySQLRangeCut) sql.MySQLRangeCut {
	if bound == nil {
		return open
	}
	key, ok := s.constant(i, bound)
	if !ok {
		s.exact, above = false, open == sql.AboveAll{}
	}
	switch {
	case key == nil || !ok && s.column(i).class != instants:
		return open
	case above:
		return sql.Above{Key: key, Typ: s.types[i].Type}
	}
	return sql.Below{Key: key, Typ: s.types[i].Type}
}

// conds returns the ranges as conjuncts.
func (s *indexSearch) conds() operators.Conds {
	var branches []*operators.Scalar
	for _, r := range s.op.Ranges {
		var parts []*operators.Scalar
		for i, value := range r.Prefix {
			col := s.query.Col(s.column(i).id)
			if value == nil {
				parts = append(parts, s.query.IsNull(col))
			} else {
				parts = append(parts, s.query.Compare(types.Equal, col, value))
			}
		}
		bound := func(value *operators.Scalar, op, strict types.CompareOp, exclusive bool) {
			if exclusive {
				op = strict
			}
			if value != nil {
				parts = append(parts, s.query.Compare(op, s.query.Col(s.column(len(r.Prefix)).id), value))
			}
		}
		bound(r.Lower, types.GreaterEqual, types.Greater, r.LowerExclusive)
		bound(r.Upper, types.LessEqual, types.Less, r.UpperExclusive)
		branches = append(branches, s.query.And(parts...))
	}
	return operators.NewConds(s.query.Or(branches...))
}

// lookupKey converts a key to the type of an index's column. It gives NULL, which finds nothing,
// for one that the column cannot hold. The host's own conversion would fail the statement.
type lookupKey struct {
	expression.UnaryExpressionStub
	to sql.Type
}

// Eval implements sql.Expression.
func (k *lookupKey) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := k.Child.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	v, inRange, unfit := k.to.Convert(ctx, v)
	if unfit != nil || inRange != sql.InRange {
		return nil, nil
	}
	return v, nil
}

// Type implements sql.Expression.
func (k *lookupKey) Type(*sql.Context) sql.Type { return k.to }

// IsNullable implements sql.Expression.
func (k *lookupKey) IsNullable(*sql.Context) bool { return true }

// WithChildren implements sql.Expression.
func (k *lookupKey) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	if len(children) != 1 {
		return nil, sql.ErrInvalidChildrenNumber.New(k, len(children), 1)
	}
	return &lookupKey{UnaryExpressionStub: expression.UnaryExpressionStub{Child: children[0]}, to: k.to}, nil
}

// String implements sql.Expression.
func (k *lookupKey) String() string { return k.Child.String() }
