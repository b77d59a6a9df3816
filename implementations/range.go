package implementations

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

func hasBound(on operators.Conds, left, right rel) bool {
	return slices.ContainsFunc(on, func(cond *operators.Scalar) bool {
		_, ok := physical.AsBound(cond, right.Cols(), left.Cols())
		return ok
	})
}

// sortableSides returns the inputs that a range join is worth building on.
func sortableSides(join operators.JoinLike, left, right rel) []physical.Side {
	if typeOf(join).Kind.GivesRight() && left.Rows() <= right.Rows() {
		return []physical.Side{physical.Right, physical.Left}
	}
	return []physical.Side{physical.Right}
}

func keysAndBounds(on operators.Conds, left, right rel, ordering operators.Ordering) (physical.JoinKeys, operators.Conds, bool) {
	keys, bounds := keysOf(&operators.InnerJoin{On: on}, left, right)
	return keys, bounds, physical.BoundsOf(bounds, right.Cols(), left.Cols(), ordering).Len() == len(bounds)
}

// intersection has the fields of a physical.IntersectJoin.
type intersection struct {
	Keys     physical.KeyLists
	Shared   operators.ColList
	Residual operators.Conds
	Inputs   []rel
}

// intersections returns a way to join some inputs, whose join is joined, for each that can be the stream.
func intersections(q *operators.Query, joined rel, conds operators.Conds, inputs ...rel) (ways []intersection) {
	if !conds.Safe() {
		return nil
	}
	for i, stream := range inputs {
		lacksOnlyStream := func(class operators.ColSet) bool {
			return !slices.ContainsFunc(inputs, func(input rel) bool { return class.Intersects(input.Cols()) == (input == stream) })
		}
		unlinked := func(input rel) bool {
			return input != stream && !joined.Props().Equal.Expand(stream.Cols()).Intersects(input.Cols())
		}
		if !slices.ContainsFunc(joined.Props().Equal, lacksOnlyStream) || slices.ContainsFunc(inputs, unlinked) {
			continue
		}
		way := intersection{Inputs: slices.Concat([]rel{stream}, inputs[:i], inputs[i+1:]), Keys: make(physical.KeyLists, len(inputs)-1)}
		_, way.Residual = conds.Split(func(cond *operators.Scalar) bool {
			_, _, ok := cond.AsEquality()
			return ok
		})
		valid := !slices.ContainsFunc(joined.Props().Equal, func(class operators.ColSet) bool { return !way.enforce(q, class) })
		if valid && way.Shared != nil && !slices.ContainsFunc(way.Keys, physical.JoinKeys.Empty) {
			ways = append(ways, way)
		}
	}
	return ways
}

// enforce makes a class of columns equal. It reports false if an input has two that are not equal already.
func (way *intersection) enforce(q *operators.Query, class operators.ColSet) bool {
	var members operators.ColList
	for _, input := range way.Inputs {
		own := class.Intersect(input.Cols())
		if own.Len() > 1 && !own.SubsetOf(input.Props().Equal.Of(own.First())) {
			return false
		}
		members = append(members, own.First())
	}
	stream, built := members[0], members[1:]
	if stream == 0 && way.Shared == nil && !slices.Contains(built, 0) {
		way.Shared = built
		return true
	}
	var first operators.ColID
	for i, col := range built {
		switch {
		case col == 0:
		case stream != 0:
			way.Keys[i] = append(way.Keys[i], physical.JoinKey{Left: q.Col(stream), Right: q.Col(col)})
		case first == 0:
			first = col
		default:
			way.Residual = way.Residual.With(q.Compare(types.Equal, q.Col(first), q.Col(col)))
		}
	}
	return true
}
