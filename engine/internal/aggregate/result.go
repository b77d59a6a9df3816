package aggregate

import (
	"github.com/riffle/riffle/catalog/builtin"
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
	value, count, out vector.Buffer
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
	if measure == none {
		return nil, nil //nolint:nilnil // a result need not use both of its measures
	}
	var empty []bool
	if t.plan.measures[measure].nullable {
		empty = t.present[measure].empty(buf, start, end)
	}
	return t.states[measure].result(buf, start, end, empty)
}

func (r *result) compute(t *totals, buf *resultBuffers, start, end int) (*vector.Vector, error) {
	value, err := t.result(r.value, &buf.value, start, end)
	if err != nil {
		return nil, err
	}
	count, err := t.result(r.count, &buf.count, start, end)
	if err != nil {
		return nil, err
	}
	if r.skipped != none && !t.asleep(r.skipped) {
		rows := vector.Data[int64](count)
		for i, skipped := range t.states[r.skipped].(*counts).totals[start:end] {
			rows[i] -= skipped
		}
		count = buf.count.Finish(nil)
	}
	switch {
	case value == nil:
		return count, nil
	case count != nil:
		return mean(&buf.out, value, count), nil
	case r.call.Func == builtin.CountMerge:
		// The total of an empty group is 0.
		value = buf.value.Relabel(value, value.Type(), nil)
	}
	return convert(&buf.out, value, r.to)
}

func mean(buf *vector.Buffer, sums, counts *vector.Vector) *vector.Vector {
	out := vector.Reserve[float64](buf, types.Float64, vector.Float64, sums.Len())
	for i := range out {
		if sums.Encoding() == vector.Float64 {
			out[i] = vector.Data[float64](sums)[i]
		} else {
			out[i] = types.DecimalFloat(sums.Digits(i), int(sums.Type().Scale))
		}
		out[i] /= max(counts.Digits(i).Float64(), 1)
	}
	return buf.Finish(sums.Nulls())
}

// convert casts a total to a call's result type.
func convert(buf *vector.Buffer, v *vector.Vector, to types.Type) (*vector.Vector, error) {
	holdsInt64 := to == types.Int64 || to.Kind == types.KindDecimal && to.Precision > int64Digits
	switch {
	case v.Type() == to:
		return v, nil
	case v.Encoding().IsInt() && v.Type().Scale == to.Scale && holdsInt64:
		return buf.Relabel(v, to, v.Nulls()), nil
	}
	return valuesOf(to, 0, v.Len(), func(i int) (types.Value, error) { return types.Cast(v.Value(i), to) })
}
