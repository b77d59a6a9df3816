// Package eager works out where an aggregate can go among joins, and what it becomes there.
package eager

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

// Place is a relation within a block of joins, where rows can be folded.
type Place struct {
	Input *memo.Group
	// Read holds the columns of Input that the joins above it and the grouping keys read.
	Read operators.ColSet

	// padded is set when a join above may give rows with NULL for all of Input, and repeated when
	// one may give a row of Input twice.
	padded, repeated bool
	// Input is inputs[side] of op, which is at the place above.
	op     operators.Operator
	inputs []*memo.Group
	side   int
	above  *Place
}

// Whole returns a relation as a place, directly under a grouping by keys.
func Whole(input *memo.Group, keys operators.ColSet) *Place { return &Place{Input: input, Read: keys} }

// PlacesBelow returns the places in the normal form of a block, which may have a projection on top.
// There are none in a block that has a partial aggregate already: that one goes on down itself.
func PlacesBelow(block *memo.Group, keys operators.ColSet) []*Place {
	if !isBlock(block) || hasPartial(block) {
		return nil
	}
	var places []*Place
	for queue := []*Place{Whole(block, keys)}; len(queue) > 0; queue = queue[1:] {
		e := queue[0].Input.Normal()
		for side := range e.Inputs {
			if below := queue[0].enter(e.Op, e.Inputs, side); below != nil {
				queue = append(queue, below)
				if e.Op.Def() != operators.ProjectDef {
					places = append(places, below)
				}
			}
		}
	}
	// Each place rebuilds the joins above it, so a long chain offers only those at its two ends.
	const atEachEnd = 12
	if len(places) > 2*atEachEnd {
		places = slices.Delete(places, atEachEnd, len(places)-atEachEnd)
	}
	return places
}

// PlaceIn returns the left input of a join as a place, or nil.
func PlaceIn(join operators.Operator, left, right *memo.Group, keys operators.ColSet) *Place {
	return placeIn(join, []*memo.Group{left, right}, 0, keys)
}

func placeIn(join operators.Operator, inputs []*memo.Group, side int, keys operators.ColSet) *Place {
	if slices.ContainsFunc(inputs, hasPartial) {
		return nil
	}
	return Whole(nil, keys).enter(join, inputs, side)
}

// enter returns the place at one input of op, or nil if rows cannot be folded there.
func (p *Place) enter(op operators.Operator, inputs []*memo.Group, side int) *Place {
	join, isJoin := operators.JoinTypeOf(op)
	if !isJoin && (op.Def() != operators.ProjectDef || p.op != nil) {
		return nil
	}
	usage := operators.UsageOf(op)
	// The right rows of a single join are counted, and those of a semi join are not given at all.
	if usage.Volatile || side == 1 && join.Kind > operators.Full {
		return nil
	}
	below := &Place{
		Input: inputs[side], Read: p.Read.Union(usage.Reads).Intersect(inputs[side].Cols()),
		padded: p.padded, repeated: p.repeated, op: op, inputs: inputs, side: side, above: p,
	}
	if isJoin && join.Kind <= operators.Full {
		below.padded = p.padded || join.Kind == operators.Full || join.Kind == operators.Left && side == 1
		below.repeated = p.repeated || !inputs[1-side].Props().MatchesAtMostOne(op.(operators.JoinLike).JoinLikeFields())
	}
	return below
}

func isBlock(g *memo.Group) bool {
	e := g.Normal()
	if e.Op.Def() == operators.ProjectDef {
		e = e.Inputs[0].Normal()
	}
	_, ok := e.Op.(operators.JoinLike)
	return ok
}

// AnyJoins reports whether any of the relations is a block of joins.
func AnyJoins(inputs []*memo.Group) bool { return slices.ContainsFunc(inputs, isBlock) }

func hasPartial(g *memo.Group) bool {
	return g.Normal().Op.Def() == operators.PartialAggregateDef || isBlock(g) && slices.ContainsFunc(g.Normal().Inputs, hasPartial)
}

// label returns a scalar that tells the place from the others in its block.
func (p *Place) label(q *operators.Query) *operators.Scalar {
	if cols := p.Input.Cols(); !cols.Empty() {
		return q.Col(cols.First())
	}
	return q.Const(types.NewInt(int64(p.Input.ID())), types.Int64)
}

// Unrepeated reports whether each row of the block comes from a row of this place, and no two from one.
func (p *Place) Unrepeated() bool { return !p.padded && !p.repeated }

// TellsApart reports whether an operator above the place may treat equal values of its columns differently.
func (p *Place) TellsApart(q *operators.Query) bool {
	for at := p; at.op != nil; at = at.above {
		if plan.TellsApart(q, at.op).Intersects(p.Read) {
			return true
		}
	}
	return false
}

// Holding returns the block with another input in this place.
func (p *Place) Holding(c *memo.Context, input *memo.Group) *memo.Group {
	for ; p.op != nil; p = p.above {
		inputs := slices.Clone(p.inputs)
		inputs[p.side] = input
		input = c.Build(p.op, inputs...)
	}
	return input
}
