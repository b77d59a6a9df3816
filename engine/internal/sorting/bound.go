package sorting

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// bound is the worst first key that a row can have and still be in a top-N. It only tightens.
type bound struct {
	operators.SortKey
	of types.Type
	// limit has one row, which is not NULL. It is nil until some worker has enough rows.
	limit atomic.Pointer[vector.Vector]
}

// tighten is told of a row that enough others are no worse than.
func (b *bound) tighten(v *vector.Vector, row int) {
	key := Key{v, b.Descending, b.NullsFirst}
	for !v.IsNull(row) {
		old := b.limit.Load()
		if old != nil && key.compareWith(row, old, 0) >= 0 || b.limit.CompareAndSwap(old, vector.FromValues(v.Type(), v.Value(row))) {
			return
		}
	}
}

// MayMatch implements exec.RuntimeFilter. Zones are tested before there is a bound, and say nothing
// of NULLs, so the sieve goes by each vector's own bounds instead.
func (b *bound) MayMatch(_, _ types.Value) bool { return true }

// Required implements exec.RuntimeFilter.
func (b *bound) Required() bool { return false }

// IsBound implements exec.Bound.
func (*bound) IsBound() {}

// The costs of the sieve, relative to a comparison of integers.
const numberBoundCost, otherBoundCost = 1, 4

// NewSieve implements exec.RuntimeFilter.
func (b *bound) NewSieve() (eval.Sieve, float64) {
	s := &boundSieve{bound: b}
	if b.of.IsFloat() || vector.EncodingOf(b.of) == vector.Int64 {
		return s.sift, numberBoundCost
	}
	return s.sift, otherBoundCost
}

type boundSieve struct {
	*bound
	// verdicts holds, for the codes of dict that have been compared with judgedBy, 1 + whether each passes.
	verdicts []uint8
	dict     *vector.Dictionary
	judgedBy *vector.Vector
}

// sift drops rows that are worse than the bound.
func (s *boundSieve) sift(v *vector.Vector, rows, out []int32) []int32 {
	limit := s.limit.Load()
	switch {
	case limit == nil:
		return rows
	case s.NullsFirst && slices.Contains(v.Nulls(), true):
	case v.Dictionary() != nil:
		return s.siftCodes(v, limit, rows, out)
	case v.Encoding().IsInt() && limit.Encoding().IsInt():
		return s.siftInts(v, limit.Int(0), rows, out)
	case v.Encoding() == vector.Float64:
		return notBeyond(vector.Data[float64](v), vector.Data[float64](limit)[0], s.Descending, rows, out)
	}
	key, n := Key{v, s.Descending, s.NullsFirst}, 0
	compare := key.comparer(limit)
	for _, row := range rows {
		out[n] = row
		n += vector.Count(compare(int(row), 0) <= 0)
	}
	return out[:n]
}

func (s *boundSieve) siftInts(v *vector.Vector, limit int64, rows, out []int32) []int32 {
	if s.Descending {
		return sift.Range(v, simd.Range{Lo: limit, Hi: math.MaxInt64}, rows, out)
	}
	return sift.Range(v, simd.Range{Lo: math.MinInt64, Hi: limit}, rows, out)
}

func (s *boundSieve) siftCodes(v, limit *vector.Vector, rows, out []int32) []int32 {
	if _, hi := v.Bounds(); s.dict != v.Dictionary() || s.judgedBy != limit || int(hi) >= len(s.verdicts) {
		s.dict, s.judgedBy, s.verdicts = v.Dictionary(), limit, vector.Resize(s.verdicts, v.Dictionary().Len())
		clear(s.verdicts)
	}
	entries, n := Key{s.dict.Entries(), s.Descending, s.NullsFirst}, 0
	for _, row := range rows {
		code := v.Int(int(row))
		if s.verdicts[code] == 0 {
			s.verdicts[code] = 1 + uint8(vector.Count(entries.compareWith(int(code), limit, 0) <= 0))
		}
		out[n] = row
		n += int(s.verdicts[code] - 1)
	}
	return out[:n]
}

// notBeyond keeps every NaN, for the full comparison to decide.
func notBeyond(values []float64, limit float64, descending bool, rows, out []int32) []int32 {
	n := 0
	for _, row := range rows {
		out[n] = row
		if descending {
			n += 1 - vector.Count(values[row] < limit)
		} else {
			n += 1 - vector.Count(values[row] > limit)
		}
	}
	return out[:n]
}

// watchGroups has a hash aggregate right below a top-N tighten the bound, if that is on a grouping key.
// The top-N gets no row until the aggregate's input has ended, but any wanted groups set a bound. It
// returns the function that ends this.
func (b *bound) watchGroups(x *exec.Context, node *operators.PlanNode, wanted int, account *exec.Account) func() {
	key := b.SortKey
	// A group that is ruled out midway has wrong results, which nothing that can fail may see.
	for ; node.Op.Def() == physical.ProjectDef && !operators.UsageOf(node.Op).CanFail; node = node.Inputs[0] {
		for _, item := range node.Op.(*physical.Project).Items {
			if item.Col == key.Col {
				key.Col = item.Expr.AsColumn()
			}
		}
	}
	const minSurplusFactor = 4
	if node.Op.Def() != physical.HashAggregateDef || !node.Inputs[0].Cols.Contains(key.Col) ||
		wanted > maxTrimmed || node.Rows < minSurplusFactor*float64(wanted) {
		return func() {}
	}
	locals := exec.NewLocal(x, func() *best {
		return newBest(x, account, operators.ColList{key.Col}, operators.Ordering{key}, wanted, b)
	})
	return x.Watch(node, &exec.GroupWatch{Col: key.Col, Filter: b, Add: func(worker int, keys *vector.Batch) error {
		return locals.Get(worker).add(keys)
	}})
}
