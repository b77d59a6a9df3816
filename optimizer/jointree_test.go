package optimizer_test

import (
	"fmt"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

var joinKinds = []operators.JoinKind{operators.Inner, operators.Left, operators.Full, operators.Semi, operators.Anti}

// joinTree is a tree of joins, which SQL cannot spell for every mix of kinds. A leaf has no left.
type joinTree struct {
	relation    int
	kind        operators.JoinKind
	left, right *joinTree
	on          []comparison
}

type comparison struct {
	op   types.CompareOp
	x, y operand
}

// operand is a column. Unless fallback is 0, that stands in for a NULL, so NULLs are not rejected.
type operand struct {
	relation, column int
	fallback         int8
}

func leaf(relation int) *joinTree { return &joinTree{relation: relation} }

func join(kind operators.JoinKind, left, right *joinTree, on ...comparison) *joinTree {
	return &joinTree{kind: kind, left: left, right: right, on: on}
}

// visible returns the relations whose columns the tree gives.
func (j *joinTree) visible() []int {
	switch {
	case j.left == nil:
		return []int{j.relation}
	case !j.kind.GivesRight():
		return j.left.visible()
	}
	return append(j.left.visible(), j.right.visible()...)
}

// query selects every visible column. Relation i is tables[i], whose columns are integers.
func (j *joinTree) query(tables []catalog.Table) *operators.Query {
	q := operators.NewQuery()
	cols := make([]operators.ColList, len(tables))
	refs := make([]*operators.TableRef, len(tables))
	for i, table := range tables {
		refs[i] = q.NewTable(table, fmt.Sprint("r", i))
		for ordinal := range table.Schema().Columns {
			cols[i] = append(cols[i], refs[i].Column(ordinal))
		}
	}
	scalar := func(o operand) *operators.Scalar {
		s := q.Col(cols[o.relation][o.column])
		if o.fallback != 0 {
			s = q.Scalar(&operators.Coalesce{}, s, q.Const(types.NewInt(int64(o.fallback)), s.Type))
		}
		return s
	}
	var build func(j *joinTree) *operators.Node
	build = func(j *joinTree) *operators.Node {
		if j.left == nil {
			return operators.NewNode(&operators.Scan{Table: refs[j.relation], Cols: cols[j.relation].Set()})
		}
		var on []*operators.Scalar
		for _, c := range j.on {
			on = append(on, q.Compare(c.op, scalar(c.x), scalar(c.y)))
		}
		return operators.NewNode(operators.JoinType{Kind: j.kind}.On(operators.NewConds(on...)), build(j.left), build(j.right))
	}
	output := &operators.Output{}
	for _, relation := range j.visible() {
		output.Cols = append(output.Cols, cols[relation]...)
	}
	q.Root, q.Names = operators.NewNode(output, build(j)), make([]string, len(output.Cols))
	return q
}
