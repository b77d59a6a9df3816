package engine

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/join"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// An operator that is a physical.FilterSource publishes each of its filters before it runs the input
// that the filter is for. A filter lasts until the Operator returns, and one that is never published drops nothing.

// PublishKeys makes a runtime filter that passes the values in a column, and perhaps some others.
func (t *Task) PublishKeys(filter physical.RuntimeFilter, values *vector.Vector) error {
	made, err := join.NewKeyFilter(t.x, t.account, values)
	if err == nil {
		t.publish(filter, made)
	}
	return err
}

// PublishRange makes a runtime filter that passes the values between two bounds of some type. A bound
// that is NULL is no bound. The type must be comparable with that of the filtered column.
func (t *Task) PublishRange(filter physical.RuntimeFilter, of types.Type, least, greatest types.Value) {
	t.publish(filter, rangeFilter{of, least, greatest})
}

func (t *Task) publish(filter physical.RuntimeFilter, made exec.RuntimeFilter) {
	t.x.Publish(filter.ID, made)
	t.cleanups = append(t.cleanups, func() { delete(t.x.Filters, filter.ID) })
}

// NewFilter returns one worker's test of batches of some columns. It applies conds, and the runtime
// filters that an operator was given as a physical.FilterTarget.
func (t *Task) NewFilter(cols operators.ColSet, conds operators.Conds, filters physical.RuntimeFilters) *eval.Filter {
	test := eval.NewFilter(t.Input(cols), conds)
	for _, use := range filters {
		if filter, ok := t.x.Filters[use.ID]; ok {
			sieve, cost := filter.NewSieve()
			test.AddSieve(slices.Index(cols.List(), use.Col), cost, filter.Required(), sieve)
		}
	}
	return test
}

type rangeFilter struct {
	of              types.Type
	least, greatest types.Value
}

// MayMatch implements exec.RuntimeFilter.
func (f rangeFilter) MayMatch(least, greatest types.Value) bool {
	ascend := func(a, b types.Value) bool { return a.IsNull() || b.IsNull() || f.of.Compare(a, b) <= 0 }
	return ascend(f.least, greatest) && ascend(least, f.greatest)
}

// Required implements exec.RuntimeFilter.
func (rangeFilter) Required() bool { return false }

// NewSieve implements exec.RuntimeFilter. It lets NULLs through, which is right for any filter.
func (f rangeFilter) NewSieve() (eval.Sieve, float64) {
	const cost = 8
	return func(v *vector.Vector, rows, out []int32) []int32 {
		if v.Encoding().IsInt() && f.of.IsInteger() && v.Nulls() == nil && !f.least.IsNull() && !f.greatest.IsNull() {
			return sift.Range(v, simd.Range{Lo: f.least.Int(), Hi: f.greatest.Int()}, rows, out)
		}
		kept := 0
		for _, row := range rows {
			value := v.Value(int(row))
			out[kept] = row
			kept += vector.Count(f.MayMatch(value, value))
		}
		return out[:kept]
	}, cost
}
