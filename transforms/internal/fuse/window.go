package fuse

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Windows returns, for each aggregate in a block of inner joins that groups rows which the block also
// has, the block with a window on those rows in its place. It does so once for each aggregate.
func Windows(c *memo.Context, joined *memo.Group) (forms []*memo.Group) {
	whole := readBlock(joined)
	if !whole.conds.Safe() {
		return nil
	}
	for i, r := range whole.relations {
		op, ok := r.Normal().Op.(*operators.Aggregate)
		if !ok || op.Keys.Empty() || op.Aggs.Empty() || r.Props().Volatile || r.Props().CanFail {
			continue
		}
		w := &windowing{Context: c, whole: whole, aggregate: i, op: op, input: readBlock(r.Normal().Inputs[0])}
		if w.applies() && c.Once(c.Query.Col(op.Aggs[0].Col)) {
			forms = append(forms, c.Replan(joined.Cols(), w.build))
		}
	}
	return forms
}

// windowing turns one of the relations of a block, an aggregate, into a window.
type windowing struct {
	*memo.Context
	whole, input *block
	aggregate    int
	op           *operators.Aggregate

	// The rest restates the aggregate's input on the tables at some positions in the whole.
	at       []int
	rewriter *operators.Rewriter
	classes  operators.Classes
	conds    operators.Conds
}

// applies reports whether each row of the whole has a row of the aggregate's input in it, and is joined with that row's group.
func (w *windowing) applies() (ok bool) {
	if !w.input.isPlain() || slices.ContainsFunc(w.op.Aggs, func(call operators.AggCall) bool { return call.Distinct }) {
		return false
	}
	w.at, w.rewriter, ok = w.input.within(w.Query, w.whole)
	if !ok {
		return false
	}
	for key := range w.op.Keys.All() {
		if w.Query.Column(key).Type.HasVariants() || !w.whole.classes.Of(key).Contains(key.Rewrite(w.rewriter)) {
			return false
		}
	}
	w.classes, w.conds = w.input.rewritten(w.Context, w.rewriter)
	_, missing := w.conds.Split(w.whole.conds.Contains)
	return missing.Empty() && implies(w.whole.classes, w.classes)
}

func (w *windowing) build() *memo.Group {
	q := w.Query
	window := &operators.Window{Partition: w.op.Keys.Rewrite(w.rewriter)}
	for _, call := range w.op.Aggs.Rewrite(w.rewriter) {
		window.Calls = append(window.Calls, operators.WindowCall{Call: call, Frame: operators.Frame{End: operators.Bound{Kind: operators.CurrentRow}}})
	}
	read := operators.UsageOf(window).Reads
	var scans, others []*memo.Group
	for i, r := range w.whole.relations {
		if slices.Contains(w.at, i) {
			scans = append(scans, rescan(w.Context, w.whole.tables[i].Table, read.Union(r.Cols())))
		} else if i != w.aggregate {
			others = append(others, r)
		}
	}
	rows := w.Build(window, join(w.Context, scans, w.classes, w.conds))

	// The group's keys are those of the row. The join on them dropped the NULLs.
	_, conds := w.whole.conds.Split(w.conds.Contains)
	var keys operators.Projections
	for key := range w.op.Keys.All() {
		own := q.Col(key.Rewrite(w.rewriter))
		keys = append(keys, operators.Projection{Col: key, Expr: own})
		conds = conds.With(q.Not(q.IsNull(own)))
	}
	var classes operators.Classes
	for _, class := range w.whole.classes {
		classes = append(classes, class.Minus(w.op.Keys))
	}
	above, below := conds.Split(func(cond *operators.Scalar) bool { return cond.Cols().Intersects(w.op.Keys) })
	joined := w.Build(&operators.Project{Items: keys}, join(w.Context, append(others, rows), classes, below))
	return w.Build(&operators.Filter{Conds: above}, joined)
}
