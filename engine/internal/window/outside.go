package window

import (
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// outside is what a call must know of the rows of a long partition that its task lacks. The zero value says that there are none.
type outside struct {
	rowsBefore, rowsAfter, groupsBefore int
	// peersBefore and peersAfter count the peers of a task that is a part of one group.
	peersBefore, peersAfter int
	// framedBefore and framedAfter count the rows that are in every frame. The rest describes those.
	framedBefore, framedAfter int
	// far is the one value among them that the call could pick, or nil.
	far   *vector.Vector
	total total
	// states are the aggregate's, for each slab.
	states   []func() (catalog.Accumulator, error)
	newState func() catalog.Accumulator
}

// withFar returns values, followed by the far one if there is one.
func (o *outside) withFar(values *vector.Vector) *vector.Vector {
	if o.far == nil {
		return values
	}
	return vector.Concat(values.Type(), values, o.far)
}

// restState returns the aggregate's state for the framed rows, or nil if there are none.
func (o *outside) restState() (rest catalog.Accumulator, err error) {
	for _, state := range o.states {
		if rest == nil {
			rest = o.newState()
		}
		part, err := state()
		if err != nil {
			return nil, err
		}
		if err := rest.Merge(part); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

// total counts the rows that an aggregate takes. Unless it is inexact, it adds up their digits, which are at one scale.
type total struct {
	count   int
	sum     types.Int128
	scale   uint8
	inexact bool
}

func (t total) plus(other total) total {
	if t.count == 0 {
		return other
	} else if other.count == 0 {
		return t
	}
	return total{t.count + other.count, t.sum.Add(other.sum), t.scale, t.inexact || other.inexact || t.scale != other.scale}
}

func (t total) addsTo(decimals *vector.Vector) bool {
	return t.count == 0 || !t.inexact && t.scale == decimals.Type().Scale
}

// summary stands for a slab in the frames of an aggregate that take in all of it.
type summary struct {
	total total
	// best is the value for min or max, or nil.
	best  *vector.Vector
	state func() (catalog.Accumulator, error)
}

func (l *long) summarize() error {
	l.summaries = map[*call][]summary{}
	for _, c := range l.calls {
		if c.Func == operators.WindowAggregate && c.reachesFar() && len(l.slabs) > 1 {
			l.summaries[c] = make([]summary, len(l.slabs))
		}
	}
	return l.x.Parallel(len(l.slabs)*min(len(l.summaries), 1), func(_, i int) error {
		return l.with(l.slabs[i].run, 1, func(t *task) error {
			for c, summaries := range l.summaries {
				args, err := t.arguments(c.Call)
				if err != nil {
					return err
				}
				summaries[i] = t.summary(c, args)
				summaries[i].state = sync.OnceValues(func() (catalog.Accumulator, error) { return l.stateOf(c, l.slabs[i].run) })
			}
			return nil
		})
	})
}

func (t *task) summary(c *call, args arguments) (s summary) {
	var decimals *vector.Vector
	if fn := c.Call.Func; fn == builtin.Sum || fn == builtin.Avg {
		decimals = new(vector.Buffer).AsDecimal(args.columns[0])
		s.total.scale, s.total.inexact = decimals.Type().Scale, !decimals.Encoding().IsInt()
	}
	for at := range t.rows {
		if row := args.row(at); row >= 0 {
			s.total.count++
			if decimals != nil && !s.total.inexact {
				s.total.sum = s.total.sum.Add(decimals.Digits(row))
			}
		}
	}
	if direction := directionOf(c.Call.Func); direction != 0 {
		// A cancellation gives no row, and is noticed again.
		if row, _ := t.movingExtreme(args, direction)(0, len(t.rows)); row != noRow {
			s.best = args.columns[0].Gather([]int32{int32(row)}).Compact()
		}
	}
	return s
}

func (l *long) stateOf(c *call, rows run) (state catalog.Accumulator, err error) {
	err = l.with(rows, 1, func(t *task) error {
		args, err := t.arguments(c.Call)
		if err != nil {
			return err
		}
		s := slider{function: c.Call.Func, signature: c.Call.Signature(l.x.Query), args: args, check: l.x.Check}
		err = s.moveTo(0, len(t.rows))
		state = s.back
		return err
	})
	return state, err
}

// outside describes the rest of the partition, for a slab and the rows that are at hand.
func (l *long) outside(c *call, s slab, rows run) (o outside, err error) {
	framed := l.framed(c, s, rows)
	o = outside{
		rowsBefore: rows.start, rowsAfter: l.rows - rows.end, groupsBefore: s.groupsBefore,
		peersBefore: s.start - s.peers.start, peersAfter: s.peers.end - s.end,
		framedBefore: rows.start - framed.start, framedAfter: framed.end - rows.end,
	}
	if framed == rows {
		return o, nil
	}
	if c.Func != operators.WindowAggregate {
		o.far, err = l.picked(c, framed)
		return o, err
	}
	all, direction := l.summaries[c], directionOf(c.Call.Func)
	o.newState = func() catalog.Accumulator { return c.Call.Func.New(c.Call.Signature(l.x.Query)) }
	for _, distant := range [][]summary{all[l.slabAt(framed.start):l.slabAt(rows.start)], all[l.slabAt(rows.end):l.slabAt(framed.end)]} {
		for _, other := range distant {
			o.total, o.states = o.total.plus(other.total), append(o.states, other.state)
			if other.best != nil && (o.far == nil || vector.Compare(other.best, 0, o.far, 0)*direction >= 0) {
				o.far = other.best
			}
		}
	}
	return o, nil
}

// picked returns the value that first_value, last_value or nth_value would take from a frame of those rows.
func (l *long) picked(c *call, framed run) (value *vector.Vector, err error) {
	at := framed.start
	switch c.Func {
	case operators.LastValue:
		at = framed.end - 1
	case operators.NthValue:
		nth, _ := c.constant(l.x, 1)
		at = min(at+max(nth, 1), framed.end) - 1
	}
	err = l.with(run{at, at + 1}, 1, func(t *task) error {
		args, err := t.arguments(c.Call)
		if err == nil {
			value = args.columns[0]
		}
		return err
	})
	return value, err
}
