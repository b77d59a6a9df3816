// Package share finds subplans that a query computes more than once, and makes each a shared one.
package share

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// Repeated returns g with its repeated aggregates and blocks of joins computed once. A part of a
// block is left alone unless it is large, since sharing it fixes the order of the joins.
func Repeated(c *memo.Context, g *memo.Group) *memo.Group {
	f := &finder{Context: c, shapes: map[operators.Hash][]*memo.Group{}}
	f.survey(g, false)
	// A subplan is surveyed after its parts, so going backwards shares the largest first.
	for _, shape := range slices.Backward(f.order) {
		if alike := f.shapes[shape]; len(alike) > 1 {
			g = f.share(g, alike)
		}
	}
	return g
}

type finder struct {
	*memo.Context
	// shapes lists the candidates by a fingerprint that ignores column ids.
	shapes map[operators.Hash][]*memo.Group
	order  []operators.Hash
}

// summary describes a subplan. It is heavy if it joins or groups, and closed if it reads no shared subplan.
type summary struct {
	shape         operators.Hash
	heavy, closed bool
	tables        int
}

// largePart is the number of tables from which a part of a block is shared too.
const largePart = 16

func (f *finder) survey(g *memo.Group, underJoin bool) summary {
	e := g.Normal()
	_, isJoin := e.Op.(operators.JoinLike)
	s := summary{shape: operators.HashPlain(0, e.Op.Def()), heavy: isJoin || e.Op.Def() == operators.AggregateDef, closed: true}
	switch op := e.Op.(type) {
	case *operators.Scan:
		s.tables = 1
		s.shape = operators.HashPlain(s.shape, op.Table.Table.Schema())
	case *operators.Filter:
		var sum operators.Hash
		for _, cond := range op.Conds {
			sum += shapeOf(cond, 3)
		}
		s.shape = s.shape.Add(uint64(sum))
	case operators.Consumer, operators.Anchor:
		s.closed = false
	}
	for _, input := range e.Inputs {
		below := f.survey(input, isJoin)
		s = summary{s.shape.Add(uint64(below.shape)), s.heavy || below.heavy, s.closed && below.closed, s.tables + below.tables}
	}
	s.shape = s.shape.Add(uint64(g.Cols().Len()))
	props := g.Props()
	_, isProducer := e.Op.(operators.Producer)
	if s.heavy && s.closed && (!isJoin || !underJoin || s.tables >= largePart) && !props.Volatile && !props.CanFail && !isProducer {
		if len(f.shapes[s.shape]) == 0 {
			f.order = append(f.order, s.shape)
		}
		f.shapes[s.shape] = append(f.shapes[s.shape], g)
	}
	return s
}

// shapeOf hashes the top levels of a scalar, without its columns.
func shapeOf(s *operators.Scalar, levels int) operators.Hash {
	if s.AsColumn() != 0 || levels == 0 {
		return 0
	}
	h := s.Op.Hash(0)
	for _, arg := range s.Args {
		h = h.Add(uint64(shapeOf(arg, levels-1)))
	}
	return h
}

// share makes the first of some candidates that root still has, and its equals, read one producer.
func (f *finder) share(root *memo.Group, alike []*memo.Group) *memo.Group {
	var present []*memo.Group
	plan.Walk(root, func(e *memo.Expr) bool {
		if slices.Contains(alike, e.Group()) && !slices.Contains(present, e.Group()) {
			present = append(present, e.Group())
		}
		return true
	})
	if len(present) < 2 {
		return root
	}
	original, cols := present[0], present[0].Cols().List()
	readers := map[*memo.Group]operators.ColList{}
	for _, other := range present {
		if renamer, same := plan.Match(f.Context, original, other); same {
			readers[other] = cols.Rewrite(renamer)
		}
	}
	if len(readers) < 2 {
		return root
	}
	id := f.Query.NewCTE()
	twin, renamer := plan.Copy(f.Context, original)
	producer := f.Build(&operators.CTEProducer{ID: id}, Repeated(f.Context, twin))
	sources := cols.Rewrite(renamer)
	var replace func(g *memo.Group) *memo.Group
	replace = func(g *memo.Group) *memo.Group {
		if own, ok := readers[g]; ok {
			return f.Build(&operators.CTEConsumer{ID: id, Cols: own, Sources: sources})
		}
		return plan.MapInputs(f.Context, g, replace)
	}
	return f.Build(&operators.CTEAnchor{ID: id}, producer, replace(root))
}
