package operators

import "github.com/riffle/riffle/types"

// SourceUsage implements Source.
func (op *Series) SourceUsage(fields Usage) Usage { return fields.Defining(op.Cols.Set()) }

// Repeats implements Repeater.
func (*Series) Repeats() Repetition { return Same }

func deriveSeries(op Operator, _ []*Props, _ PropsEnv) Props {
	series := op.(*Series)
	cols := series.Cols.Set()
	p := Props{Cols: cols, NotNull: cols, MinRows: series.Count, MaxRows: series.Count, LaxKeys: []ColSet{cols}}
	p.promoteLaxKeys()
	return p
}

// LogicalForm implements Shorthand. It is a cross join of short lists, like the digits of a number, which any host can run.
func (op *Series) LogicalForm(q *Query, _ []*Node) *Node {
	const base = 256
	bigint := func(n int64) *Scalar { return q.Const(types.NewInt(n), types.Int64) }
	arith := func(op types.ArithOp, left, right *Scalar) *Scalar { return q.Scalar(&Arith{Op: op}, left, right) }
	var node *Node
	var index *Scalar
	for unit, last := int64(1), op.Count-1; node == nil || unit <= last; unit *= base {
		digits := &Values{Cols: ColList{q.NewColumn("digit", types.Int64)}}
		for digit := range min(base, last/unit+1) {
			digits.Rows = append(digits.Rows, List[*Scalar]{bigint(digit * unit)})
		}
		if node == nil {
			node, index = NewNode(digits), q.Col(digits.Cols[0])
		} else {
			node, index = NewNode(&InnerJoin{}, NewNode(digits), node), arith(types.Add, index, q.Col(digits.Cols[0]))
		}
	}
	col := op.Cols[0]
	node = NewNode(&Filter{Conds: NewConds(q.Compare(types.Less, index, bigint(op.Count)))}, node)
	item := q.Cast(arith(types.Add, bigint(op.Start), arith(types.Multiply, index, bigint(op.Step))), q.Column(col).Type)
	return NewNode(&Trim{Cols: Cols(col)}, NewNode(&Project{Items: Projections{{Col: col, Expr: item}}}, node))
}
