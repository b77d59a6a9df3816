package aggregate

import (
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// finisher turns groups into batches of their keys and then their results. It serves one goroutine.
type finisher struct {
	batch   vector.Batch
	keys    []vector.Buffer
	results []resultBuffers
}

type resultBuffers struct {
	value, skipped, out vector.Buffer
	states              []resultBuffers
	columns             []*vector.Vector
}

// finish returns the groups from start up to end, which are at most a batch.
func (f *finisher) finish(keys []*vector.Vector, t *totals, start, end int) (*vector.Batch, error) {
	results := t.plan.results
	f.keys, f.results = vector.Resize(f.keys, len(keys)), vector.Resize(f.results, len(results))
	f.batch.Reset(end-start, len(keys)+len(results))
	for i, v := range keys {
		f.batch.Set(i, f.keys[i].Slice(v, start, end))
	}
	for i := range results {
		v, err := results[i].compute(t, &f.results[i], start, end)
		if err != nil {
			return nil, err
		}
		f.batch.Set(len(keys)+i, v)
	}
	return &f.batch, nil
}

func (t *totals) result(measure int, buf *vector.Buffer, start, end int) (*vector.Vector, error) {
	var empty []bool
	if t.plan.measures[measure].nullable {
		empty = t.present[measure].empty(buf, start, end)
	}
	return t.states[measure].Result(buf, start, end, empty)
}

func (r *result) compute(t *totals, buf *resultBuffers, start, end int) (*vector.Vector, error) {
	if r.finish != nil {
		return r.fromStates(t, buf, start, end)
	}
	value, err := t.result(r.value, &buf.value, start, end)
	if err != nil {
		return nil, err
	}
	if r.skipped != none && !t.asleep(r.skipped) {
		skipped, _ := t.result(r.skipped, &buf.skipped, start, end) // counting cannot fail
		rows := vector.Data[int64](value)
		for i, n := range vector.Data[int64](skipped) {
			rows[i] -= n
		}
		value = buf.value.Finish(nil)
	}
	value, err = convert(&buf.out, value, r.to)
	if err != nil || value.Nulls() == nil || r.call.Func.Empty.IsNull() {
		return value, err
	}
	// A kernel gives NULL for a group that has had no row.
	return valuesOf(r.to, start, end, func(id int) (types.Value, error) {
		if t.plan.measures[r.value].nullable && !t.present[r.value].has(id) {
			return r.call.Func.Empty, nil
		}
		return value.Value(id - start), nil
	})
}

func (r *result) fromStates(t *totals, buf *resultBuffers, start, end int) (_ *vector.Vector, err error) {
	buf.states, buf.columns = vector.Resize(buf.states, len(r.states)), vector.Resize(buf.columns, len(r.states))
	for i := range r.states {
		buf.columns[i], err = r.states[i].compute(t, &buf.states[i], start, end)
		if err != nil {
			return nil, err
		}
	}
	defer blame.Failure(&err, "aggregate", r.call.Func.Name)
	value, err := r.finish(&buf.value, buf.columns)
	if err != nil {
		return nil, err
	}
	return convert(&buf.out, value, r.to)
}

// convert casts a total to a call's result type.
func convert(buf *vector.Buffer, v *vector.Vector, to types.Type) (*vector.Vector, error) {
	const int64Digits = 18
	holdsInt64 := to == types.Int64 || to.Kind == types.KindDecimal && to.Precision > int64Digits
	switch {
	case v.Type() == to:
		return v, nil
	case v.Type().IsExact() && v.Encoding().IsInt() && v.Type().Scale == to.Scale && holdsInt64:
		return buf.Relabel(v, to, v.Nulls()), nil
	}
	return valuesOf(to, 0, v.Len(), func(i int) (types.Value, error) { return types.Cast(v.Value(i), to) })
}
