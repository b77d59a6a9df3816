package reference

import (
	"cmp"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// frame returns the rows that a call on row i sees.
func (p *partition) frame(frame operators.Frame, i int) ([]Row, error) {
	fromStart, err := p.bound(frame, frame.Start, i)
	if err != nil {
		return nil, err
	}
	fromEnd, err := p.bound(frame, frame.End, i)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for j, row := range p.rows {
		peer := p.peerGroup[j] == p.peerGroup[i]
		excluded := [...]bool{operators.ExcludeCurrentRow: j == i, operators.ExcludeGroup: peer, operators.ExcludeTies: peer && j != i}[frame.Exclude]
		if fromStart(j) >= 0 && fromEnd(j) <= 0 && !excluded {
			rows = append(rows, row)
		}
	}
	return rows, p.step(len(p.rows))
}

// bound returns a function that says whether row j is before, at or after a bound of row i's frame.
func (p *partition) bound(frame operators.Frame, bound operators.Bound, i int) (func(j int) int, error) {
	switch bound.Kind {
	case operators.UnboundedPreceding:
		return func(int) int { return 1 }, nil
	case operators.UnboundedFollowing:
		return func(int) int { return -1 }, nil
	}
	offset := types.NewInt(0)
	if bound.Kind != operators.CurrentRow {
		var err error
		offset, err = p.at(bound.Offset, i)
		if err != nil {
			return nil, err
		}
		if offset.IsNull() || isNegative(offset) {
			return nil, types.Errorf(types.InvalidParameter, "frame offset must not be null or negative")
		}
		if frame.Unit == operators.FrameRange {
			return p.rangeBound(frame, bound, offset, i)
		}
	}
	distance := offset.Int()
	if bound.Kind == operators.Preceding {
		distance = -distance
	}
	if frame.Unit == operators.FrameRows {
		return func(j int) int { return cmp.Compare(int64(j-i), distance) }, nil
	}
	return func(j int) int { return cmp.Compare(int64(p.peerGroup[j]-p.peerGroup[i]), distance) }, nil
}

func isNegative(v types.Value) bool {
	if v.Kind() == types.KindInterval {
		return v.Span().Length().Sign() < 0
	}
	return types.Compare(v, types.NewInt(0)) < 0
}

// rangeBound compares sort keys with row i's, moved by an offset. A NULL key stays where it is.
func (p *partition) rangeBound(frame operators.Frame, bound operators.Bound, offset types.Value, i int) (func(j int) int, error) {
	key := p.ordering[0]
	op := types.Add
	if (bound.Kind == operators.Preceding) != key.Descending {
		op = types.Subtract
	}
	edge, beyond := p.rows[i].Get(key.Col), false
	if !edge.IsNull() {
		edge, beyond = frame.Edge(edge, p.Query.Column(key.Col).Type, op, bound, offset)
	}
	return func(j int) int {
		v := p.rows[j].Get(key.Col)
		switch {
		case !beyond:
			return p.compareBy(key, v, edge)
		case v.IsNull():
			return p.compareBy(key, v, p.rows[i].Get(key.Col))
		case bound.Kind == operators.Preceding:
			return 1
		}
		return -1
	}, nil
}
