package window

import (
	"math"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
)

// distances counts rows on each side of a row.
type distances struct{ before, after int }

func (c *call) hasFrame() bool {
	return c.Func == operators.WindowAggregate || c.Func == operators.FirstValue || c.Func == operators.LastValue || c.Func == operators.NthValue
}

// reachesByValue reports whether a frame has an offset in values or in groups.
func (c *call) reachesByValue() bool {
	return c.hasFrame() && c.Frame.Unit != operators.FrameRows && (c.start.Offset != nil || c.end.Offset != nil)
}

// reachesFar reports whether a frame may hold any number of rows beyond those that its offsets reach.
func (c *call) reachesFar() bool {
	return c.hasFrame() && (c.start.Kind == operators.UnboundedPreceding || c.end.Kind == operators.UnboundedFollowing ||
		c.Frame.Unit != operators.FrameRows && !c.reachesByValue())
}

// needsAllPeers reports whether a row's peers must be at hand with it.
func (c *call) needsAllPeers() bool {
	return c.reachesByValue() || c.hasFrame() && (c.Frame.Exclude == operators.ExcludeGroup || c.Frame.Exclude == operators.ExcludeTies)
}

// needsStates reports whether distant rows can be summed up only in the aggregate's own states, which is slow.
func (c *call) needsStates(x *exec.Context) bool {
	fn := c.Call.Func
	if c.Func != operators.WindowAggregate || !c.reachesFar() || fn == builtin.Count || directionOf(fn) != 0 {
		return false
	}
	return fn != builtin.Sum && fn != builtin.Avg || !c.Call.Signature(x.Query).Params[0].IsExact()
}

// constant returns an argument that is the same integer in every row. One that is NULL counts as 0.
func (c *call) constant(x *exec.Context, arg int) (int, bool) {
	s := c.Call.Args[arg]
	if !s.Cols().Empty() || s.Volatile() {
		return 0, false
	}
	v, err := x.Given.Value(s)
	return int(max(min(v.Int(), math.MaxInt32), -math.MaxInt32)), err == nil
}

// reach returns how many rows on each side of a row a call counts off. It reports false if the call needs its whole partition at hand.
func (c *call) reach(x *exec.Context) (near distances, ok bool) {
	switch c.Func {
	case operators.Ntile:
		_, ok = c.constant(x, 0)
		return near, ok
	case operators.Lag, operators.Lead:
		offset, ok := c.constant(x, 1)
		if c.Func == operators.Lag {
			offset = -offset
		}
		return distances{max(-offset, 0), max(offset, 0)}, ok
	}
	for _, b := range []*bound{&c.start, &c.end} {
		if !c.hasFrame() || c.Frame.Unit != operators.FrameRows {
			break
		}
		if offset := int(min(b.offset.Int(), math.MaxInt32)); b.Kind == operators.Preceding {
			near.before = max(near.before, offset)
		} else if b.Kind == operators.Following {
			near.after = max(near.after, offset)
		}
	}
	switch {
	case !c.reachesFar():
		return near, true
	case c.Func == operators.WindowAggregate:
		// An aggregate that can be split has states of a fixed size, and takes its rows in any order.
		return near, directionOf(c.Call.Func) != 0 || c.Call.Func.Split != nil && !c.Call.Distinct
	case c.Func == operators.NthValue && c.start.Kind != operators.UnboundedPreceding:
		return near, false
	case c.Func == operators.NthValue:
		_, ok = c.constant(x, 1)
		return near, ok && c.Frame.Exclude == operators.ExcludeNoOthers
	}
	return near, c.Frame.Exclude == operators.ExcludeNoOthers
}
