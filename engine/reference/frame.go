package reference

import (
	"cmp"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// frame returns the rows that a call on row i sees.
func (p *partition) frame(frame operators.Frame, i int) ([]Row, error) {
	fromStart, err := p.bound(frame.Unit, frame.Start, i)
	if err != nil {
		return nil, err
	}
	fromEnd, err := p.bound(frame.Unit, frame.End, i)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for j, row := range p.rows {
		if fromStart(j) >= 0 && fromEnd(j) <= 0 {
			rows = append(rows, row)
		}
	}
	return rows, p.step(len(p.rows))
}

// bound returns a function that says whether row j is before, at or after a bound of row i's frame.
func (p *partition) bound(unit operators.FrameUnit, bound operators.Bound, i int) (func(j int) int, error) {
	switch bound.Kind {
	case operators.UnboundedPreceding:
		return func(int) int { return 1 }, nil
	case operators.UnboundedFollowing:
		return func(int) int { return -1 }, nil
	}
	offset := types.NewInt(0)
	if bound.Kind != operators.CurrentRow {
		var err error
		if offset, err = p.at(bound.Offset, i); err != nil {
			return nil, err
		}
		if offset.IsNull() || isNegative(offset) {
			return nil, types.Errorf(types.InvalidParameter, "frame offset must not be null or negative")
		}
		if unit == operators.FrameRange {
			return p.rangeBound(bound, offset, i)
		}
	}
	distance := offset.Int()
	if bound.Kind == operators.Preceding {
		distance = -distance
	}
	if unit == operators.FrameRows {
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
func (p *partition) rangeBound(bound operators.Bound, offset types.Value, i int) (func(j int) int, error) {
	key := p.ordering[0]
	op := types.Add
	if (bound.Kind == operators.Preceding) != key.Descending {
		op = types.Subtract
	}
	result, _ := types.ArithType(op, p.Query.Column(key.Col).Type, bound.Offset.Type)
	edge, beyondRange := types.Arith(op, p.rows[i].Get(key.Col), offset, result)
	return func(j int) int {
		v := p.rows[j].Get(key.Col)
		switch {
		case beyondRange == nil:
			return p.compareBy(key, v, edge)
		case v.IsNull():
			return p.compareBy(key, v, p.rows[i].Get(key.Col))
		case bound.Kind == operators.Preceding:
			return 1
		}
		return -1
	}, nil
}
