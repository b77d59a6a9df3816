package builtin

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func newPicks(t types.Type, direction int) catalog.Groups {
	if direction != 0 && vector.EncodingOf(t) == vector.Int64 && t.Precision <= types.WordDigits {
		return &intExtremes{of: t, flip: -int64(vector.Count(direction > 0))}
	}
	if direction != 0 && t.IsFloat() {
		return &floatExtremes{of: t, greatest: direction > 0}
	}
	return &picks{direction: direction, margin: marginFor(t), values: vector.NewBuilder(t)}
}

// marginFor is by how much a value must beat the best so far. Of equal ones that can be told
// apart, min and max give the last, as in PostgreSQL.
func marginFor(t types.Type) int { return vector.Count(!t.HasVariants()) }

// intExtremes keeps the least or greatest of values that always have an integer encoding.
type intExtremes struct {
	of types.Type
	// flip is all ones for a maximum, which is the minimum of the complements.
	flip  int64
	least []int64
	wide  vector.Buffer
}

func (e *intExtremes) Resize(n int) {
	had := min(len(e.least), n)
	e.least = vector.Extend(e.least, n)
	for id := had; id < n; id++ {
		e.least[id] = math.MaxInt64
	}
}

func (e *intExtremes) Size() int { return 8 * cap(e.least) }

func (e *intExtremes) Add(ids []int32, args []*vector.Vector) error {
	least, flip := e.least, e.flip
	if len(least) == 1 {
		lo, hi := args[0].IntRange()
		least[0] = min(least[0], lo^flip, hi^flip)
		return nil
	}
	for i, x := range e.wide.Ints(args[0])[:len(ids)] {
		least[ids[i]] = min(least[ids[i]], x^flip)
	}
	return nil
}

func (e *intExtremes) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*intExtremes).least
	for i, id := range to {
		e.least[id] = min(e.least[id], parts[from[i]])
	}
	return nil
}

func (e *intExtremes) Result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error) {
	out := vector.Reserve[int64](buf, e.of, vector.Int64, end-start)
	for i, x := range e.least[start:end] {
		out[i] = x ^ e.flip
		if empty != nil && empty[i] {
			out[i] = 0
		}
	}
	return buf.Finish(empty), nil
}

// floatExtremes keeps the least or greatest of floats, of which NaN is the greatest. Of equal ones it keeps the last.
type floatExtremes struct {
	of       types.Type
	greatest bool
	best     []float64
}

func (e *floatExtremes) Resize(n int) {
	had, worst := min(len(e.best), n), math.NaN()
	if e.greatest {
		worst = math.Inf(-1)
	}
	e.best = vector.Extend(e.best, n)
	for id := had; id < n; id++ {
		e.best[id] = worst
	}
}

func (e *floatExtremes) Size() int { return 8 * cap(e.best) }

func (e *floatExtremes) offer(id int32, x float64) {
	if best := e.best[id]; e.greatest && (x >= best || math.IsNaN(x)) || !e.greatest && (x <= best || math.IsNaN(best)) {
		e.best[id] = x
	}
}

func (e *floatExtremes) Add(ids []int32, args []*vector.Vector) error {
	for i, x := range vector.Data[float64](args[0])[:len(ids)] {
		e.offer(ids[i], x)
	}
	return nil
}

func (e *floatExtremes) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*floatExtremes).best
	for i, id := range to {
		e.offer(id, parts[from[i]])
	}
	return nil
}

func (e *floatExtremes) Result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error) {
	copy(vector.Reserve[float64](buf, e.of, vector.Float64, end-start), e.best[start:end])
	return buf.Finish(empty), nil
}

// picks keeps one value of any type for each group, in the encoding in which it came: the greatest
// when direction is 1, the least when -1, and the first when 0.
type picks struct {
	direction, margin int
	values            *vector.Builder
	// at holds 1 + the position of each group's value, or 0. Within offer, -1-row stands for a row on offer.
	at       []int32
	changed  []int32
	rows     []int32
	gathered vector.Buffer
}

func (p *picks) Resize(n int) {
	p.at = vector.Extend(p.at, n)
	if n == 0 {
		p.values.Reset()
	}
}

func (p *picks) Size() int { return 4*cap(p.at) + p.values.Size() }

func (p *picks) Add(ids []int32, args []*vector.Vector) error {
	v, rows := args[0], vector.Sequence(len(ids))
	if len(p.at) == 1 && len(ids) > 0 && v.Type().Opaque == nil && v.Dictionary() == nil {
		row := 0
		if p.direction != 0 {
			least, greatest := v.ExtremeRows()
			row = [...]int{least, greatest}[vector.Count(p.direction > 0)]
		}
		rows, ids = rows[row:row+1], ids[:1]
	}
	p.offer(v, rows, ids)
	return nil
}

func (p *picks) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*picks)
	p.rows = vector.Resize(p.rows, len(from))
	for i, id := range from {
		p.rows[i] = parts.at[id] - 1
	}
	p.offer(parts.values.View(), p.rows, to)
	return nil
}

// offer considers row rows[i] of v, unless that is negative, for group ids[i].
func (p *picks) offer(v *vector.Vector, rows, ids []int32) {
	held, changed := p.values.View(), p.changed[:0]
	among, against := vector.Comparer(v, v), vector.Comparer(v, held)
	for i, id := range ids {
		switch row, at := rows[i], p.at[id]; {
		case row < 0 || at != 0 && p.direction == 0:
		case at < 0:
			if among(int(row), int(-1-at))*p.direction >= p.margin {
				p.at[id] = -1 - row
			}
		case at == 0 || against(int(row), int(at-1))*p.direction >= p.margin:
			p.at[id], changed = -1-row, append(changed, id)
		}
	}
	for i, id := range changed {
		changed[i], p.at[id] = -1-p.at[id], int32(held.Len()+i+1)
	}
	p.changed = changed
	p.values.AppendVector(p.gathered.Gather(v, changed))
	if held.Len() > 2*len(p.at)+vector.BatchRows {
		p.compact()
	}
}

// compact drops the values that have been beaten.
func (p *picks) compact() {
	live := make([]int32, 0, len(p.at))
	for id, at := range p.at {
		if at != 0 {
			live = append(live, at-1)
			p.at[id] = int32(len(live))
		}
	}
	kept := p.values.View().Gather(live)
	p.values.Reset()
	p.values.AppendVector(kept)
}

func (p *picks) Result(buf *vector.Buffer, start, end int, _ []bool) (*vector.Vector, error) {
	values := p.values.View()
	if values.Len() == 0 {
		return vector.Repeat(values.Type(), types.Null, end-start), nil
	}
	rows := slices.Clone(p.at[start:end])
	var nulls []bool
	for i, at := range rows {
		rows[i] = max(at-1, 0)
		if at == 0 {
			nulls = vector.Extend(nulls, len(rows))
			nulls[i] = true
		}
	}
	return buf.Relabel(buf.Gather(values, rows), values.Type(), nulls), nil
}
