package window

import (
	"math"
	"sort"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// call is a window call with its frame's offsets evaluated.
type call struct {
	operators.WindowCall
	result     types.Type
	start, end bound
}

type bound struct {
	operators.Bound
	offset types.Value
	// isEnd is set for the end of a frame, which is the position after its last row.
	isEnd bool
}

func newCall(x *exec.Context, written operators.WindowCall) (*call, error) {
	c := &call{WindowCall: written, result: x.Query.Column(written.Call.Col).Type}
	c.start, c.end = bound{Bound: written.Frame.Start}, bound{Bound: written.Frame.End, isEnd: true}
	for _, b := range []*bound{&c.start, &c.end} {
		if b.Offset == nil {
			continue
		}
		var err error
		if b.offset, err = eval.Value(b.Offset, x.Params); err != nil {
			return nil, err
		}
		name := [...]string{"starting", "ending"}[vector.Count(b.isEnd)]
		if b.offset.IsNull() {
			return nil, types.Errorf(types.InvalidParameter, "frame %s offset must not be null", name)
		}
		if f, ok := b.offset.AsFloat(); ok && !(f >= 0) || b.offset.Kind() == types.KindInterval && b.offset.Span().Length().Sign() < 0 {
			return nil, types.Errorf(types.InvalidParameter, "frame %s offset must not be negative", name)
		}
	}
	return c, nil
}

// frame returns the positions that a row sees, from start up to end.
func (t *task) frame(c *call, p place) (start, end int) {
	start = t.locate(c.Frame.Unit, &c.start, p)
	return start, max(start, t.locate(c.Frame.Unit, &c.end, p))
}

func (t *task) locate(unit operators.FrameUnit, b *bound, p place) int {
	steps := int(min(b.offset.Int(), math.MaxInt32))
	if b.Kind == operators.Preceding {
		steps = -steps
	}
	switch steps += vector.Count(b.isEnd); {
	case b.Kind == operators.UnboundedPreceding:
		return p.start
	case b.Kind == operators.UnboundedFollowing:
		return p.end
	case unit == operators.FrameRows:
		return min(max(p.at+steps, p.start), p.end)
	case unit == operators.FrameGroups || b.Kind == operators.CurrentRow:
		return int(t.groups[min(max(p.group+steps, p.firstGroup), p.endGroup)])
	}
	return t.locateValue(b, p)
}

// locateValue finds a bound that is a distance from the row's sort key.
func (t *task) locateValue(b *bound, p place) int {
	key := t.op.Ordering[0]
	values := t.held.Column(t.keySlot)
	current := values.Value(int(t.rows[p.at]))
	if current.IsNull() {
		return int(t.groups[p.group+vector.Count(b.isEnd)])
	}
	op, direction := types.Add, 1
	if key.Descending {
		direction = -1
	}
	if (b.Kind == operators.Preceding) != key.Descending {
		op = types.Subtract
	}
	compare := distanceFrom(current, values.Type(), op, b)
	group := sort.Search(p.endGroup-p.firstGroup, func(i int) bool {
		v := values.Value(int(t.rows[t.groups[p.firstGroup+i]]))
		if v.IsNull() {
			return !key.NullsFirst
		}
		return compare(v)*direction >= vector.Count(b.isEnd)
	})
	return int(t.groups[p.firstGroup+group])
}

// distanceFrom returns the comparison of a value with current op offset, which may be out of range.
func distanceFrom(current types.Value, of types.Type, op types.ArithOp, b *bound) func(types.Value) int {
	result, _ := types.ArithType(op, of, b.Offset.Type)
	target, err := types.Arith(op, current, b.offset, result)
	return func(v types.Value) int {
		if err == nil {
			return types.Compare(v, target)
		} else if op == types.Add {
			return -1
		}
		return 1
	}
}
