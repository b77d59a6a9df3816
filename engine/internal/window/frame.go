package window

import (
	"math"
	"sort"

	"github.com/riffle/riffle/engine/internal/exec"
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
		b.offset, err = x.Given.Value(b.Offset)
		if err != nil {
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

// run is the positions from start up to end.
type run struct{ start, end int }

// frameParts is how many runs a frame has: what comes before the excluded rows, the current row if it
// stays among them, and what comes after. The ends of each never move backwards within a partition.
const frameParts = 3

// frame returns the positions that a row sees, as runs that may be empty.
func (t *task) frame(c *call, p place) []run {
	start := t.locate(c, &c.start, p)
	end := max(start, t.locate(c, &c.end, p))
	if c.Frame.Exclude == operators.ExcludeNoOthers {
		t.parts[0] = run{start, end}
		return t.parts[:1]
	}
	within := func(from, to int) run { return run{min(max(from, start), end), min(max(to, start), end)} }
	excluded, kept := run{int(t.groups[p.group]), int(t.groups[p.group+1])}, run{p.at, p.at}
	switch c.Frame.Exclude {
	case operators.ExcludeCurrentRow:
		excluded = run{p.at, p.at + 1}
	case operators.ExcludeTies:
		kept.end++
	default:
	}
	t.parts = [frameParts]run{within(start, excluded.start), within(kept.start, kept.end), within(excluded.end, end)}
	return t.parts[:]
}

func (t *task) locate(c *call, b *bound, p place) int {
	unit := c.Frame.Unit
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
	return t.locateValue(c, b, p)
}

// locateValue finds a bound that is a distance from the row's sort key.
func (t *task) locateValue(c *call, b *bound, p place) int {
	key := t.op.Ordering[0]
	values := t.input.Column(t.keySlot)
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
	edge, beyond := c.Frame.Edge(current, values.Type(), op, b.Bound, b.offset)
	group := sort.Search(p.endGroup-p.firstGroup, func(i int) bool {
		v := values.Value(int(t.rows[t.groups[p.firstGroup+i]]))
		if v.IsNull() {
			return !key.NullsFirst
		}
		order := 1 - 2*vector.Count(op == types.Add)
		if !beyond {
			order = types.Compare(v, edge)
		}
		return order*direction >= vector.Count(b.isEnd)
	})
	return int(t.groups[p.firstGroup+group])
}
