package window

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// overFrames gives all the frames to an aggregate's own kernel. It returns nil where that cannot take them.
func (t *task) overFrames(c *call, args arguments) (v *vector.Vector, err error) {
	fn := c.Call.Func
	if fn.OverFrames == nil || c.Call.Distinct || c.Frame.Exclude != operators.ExcludeNoOthers || t.outside.states != nil {
		return nil, nil //nolint:nilnil // no kernel is no error
	}
	counts, err := t.runningCounts(args)
	if err != nil {
		return nil, err
	}
	n := len(t.rows)
	frames := catalog.Frames{Signature: c.Call.Signature(t.x.Query), Args: args.counted(counts), Starts: make([]int32, n), Ends: make([]int32, n), Check: t.x.Check}
	err = t.each(func(p place) error {
		part := t.frame(c, p)[0]
		frames.Starts[p.at], frames.Ends[p.at] = counts[part.start], counts[part.end]
		return nil
	})
	// A RANGE of months can step back.
	if err != nil || !slices.IsSorted(frames.Starts) || !slices.IsSorted(frames.Ends) {
		return nil, err
	}
	defer blame.Failure(&err, "aggregate", fn.Name)
	v, err = fn.OverFrames(frames)
	if err == nil && v != nil && (v.Len() != n || v.Type() != c.result) {
		return nil, types.Errorf(types.ExternalRoutine, "aggregate %s gave %d values of type %s, not %d of %s", fn.Name, v.Len(), v.Type(), n, c.result)
	}
	return v, err
}

// counted returns the arguments of just the rows that count, given how many do before each position.
func (a *arguments) counted(counts []int32) []*vector.Vector {
	total := int(counts[len(counts)-1])
	if len(a.columns) == 0 || total == a.columns[0].Len() {
		return a.columns
	}
	rows := make([]int32, 0, total)
	for at := range len(counts) - 1 {
		if counts[at+1] > counts[at] {
			rows = append(rows, int32(a.row(at)))
		}
	}
	columns := make([]*vector.Vector, len(a.columns))
	for i, v := range a.columns {
		columns[i] = new(vector.Buffer).Relabel(v.Gather(rows), v.Type(), nil)
	}
	return columns
}
