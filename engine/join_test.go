package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// hashJoin takes the logical condition from the keys and the residual.
func (f *fixture) hashJoin(op *physical.HashJoin, left, right rel) (rel, operators.Conds) {
	on := op.Residual
	for _, key := range op.Keys {
		if key.Nulls != physical.NullsUnknown {
			on = on.With(f.q.Compare([]types.CompareOp{types.Equal, types.NotDistinct}[key.Nulls], key.Left, key.Right))
		}
	}
	cols := left.cols
	if op.Join.Kind.GivesRight() {
		cols = slices.Concat(cols, right.cols)
	} else if op.Join.Kind == operators.Mark {
		cols = append(slices.Clone(cols), op.Join.Mark)
	}
	return node(op, op.Join.On(on), cols, left, right), on
}

// randomJoin joins tables of a serial number, a small value and then the keys.
func (f *fixture) randomJoin(t *testing.T, leftRows, rightRows int, distinct int64) {
	t.Helper()
	shape := vectortest.Shape{Distinct: distinct, Stride: oneOf[int64](f, 1, 1, 1<<14, 1<<40), Extremes: oneOf(f, 0, 0, 0.05)}
	keyTypes := []types.Type{oneOf(f, types.Int64, oneOf(f, vectortest.Types()...)), oneOf(f, types.Bool, types.Int64)}[:1+f.IntN(2)]
	side := func(n int) rel {
		columns := []column{serial(n), f.column(types.Int32, n, vectortest.Shape{Distinct: 9, Nulls: 0.1})}
		for _, of := range keyTypes {
			shape.Nulls = oneOf(f, 0, 0.1*min(1, 100/float64(n+1)))
			columns = append(columns, f.column(of, n, shape))
		}
		return f.scan(columns...)
	}
	left, right := side(leftRows), side(rightRows)
	op := &physical.HashJoin{Join: operators.JoinType{Kind: operators.JoinKind(f.IntN(8))}, Build: physical.Side(f.IntN(2))}
	for i := range keyTypes {
		nulls := oneOf(f, physical.NullsDiffer, physical.NullsDiffer, physical.NullsMatch)
		op.Keys = append(op.Keys, physical.JoinKey{Left: f.q.Col(left.cols[2+i]), Right: f.q.Col(right.cols[2+i]), Nulls: nulls})
	}
	if f.IntN(2) == 0 {
		op.Residual = operators.NewConds(f.compare(oneOf(f, types.Less, types.Equal, types.NotEqual), left.cols[1], right.cols[1]))
	}
	f.addTest(op, left, right)
	kind, plain := op.Join.Kind, !slices.ContainsFunc(op.Keys, func(k physical.JoinKey) bool { return k.Nulls != physical.NullsDiffer })
	ordering := operators.Ascending(left.cols[0])
	var joined rel
	switch method := f.IntN(5); {
	case method == 0:
		var on operators.Conds
		joined, on = f.hashJoin(op, left, right)
		joined.plan.Op, op.Build = &physical.NestedLoopJoin{Join: op.Join, On: on}, physical.Right
	case method <= 2 && plain && kind != operators.Full && kind <= operators.Anti:
		ordering, op.Build = operators.Ascending(left.cols[2:]...), physical.Right
		joined, _ = f.hashJoin(op, sorted(left, ordering), sorted(right, operators.Ascending(right.cols[2:]...)))
		joined.plan.Op = &physical.MergeJoin{Join: op.Join, Keys: op.Keys, Residual: op.Residual}
	default:
		if probe := []rel{right, left}[op.Build]; plain && (kind == operators.Inner || kind == operators.Semi) {
			op.Filters = physical.RuntimeFilters{{Key: len(keyTypes) - 1}}
			probe.plan.Op.(*physical.Scan).Filters = physical.RuntimeFilters{{Col: probe.cols[len(probe.cols)-1]}}
		}
		joined, _ = f.hashJoin(op, left, right)
	}
	if op.Build == physical.Left || kind == operators.Full {
		ordering = nil
	}
	t.Log(joined.plan.Op.Def().Name, joined.plan.Op.Describe(f.q), keyTypes)
	f.check(t, joined, ordering)
}

// addTest gives a mark or null-aware anti join its test, in any of the forms that it may take.
func (f *fixture) addTest(op *physical.HashJoin, left, right rel) {
	if op.Join.Kind == operators.Mark {
		op.Join.Mark = f.q.NewColumn("mark", types.Bool)
	} else if op.Join.Kind != operators.NullAwareAnti {
		return
	}
	op.Join.Test = oneOf(f, f.q.Bool(true), f.compare(types.Greater, left.cols[1], right.cols[1]))
	if last := &op.Keys[len(op.Keys)-1]; f.IntN(3) > 0 && (op.Build == physical.Right || len(op.Keys) == 1 && op.Residual.Empty()) {
		last.Nulls, op.Join.Test = physical.NullsUnknown, f.q.Compare(types.Equal, last.Left, last.Right)
		if first := &op.Keys[0]; first != last && f.IntN(3) > 0 {
			first.Nulls, op.Join.Test = physical.NullsUnknown, f.q.And(f.q.Compare(types.Equal, first.Left, first.Right), op.Join.Test)
		}
	}
}

func TestSmallJoinsAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(2500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			f.randomJoin(t, oneOf(f, 0, 1, 8, 40), oneOf(f, 0, 1, 2, 8, 40), oneOf[int64](f, 2, 10, 80))
		})
	}
}

func TestJoinsAcrossBatchesAndMorselsAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(48) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			sizes := oneOf(f, [2]int{9000, 6}, [2]int{6, 9000}, [2]int{2049, 20}, [2]int{200, 200})
			f.randomJoin(t, sizes[0], sizes[1], oneOf[int64](f, 5, 20, 9000))
		})
	}
}

func TestParallelBuildFindsEveryPair(t *testing.T) {
	const n = 40_000
	for _, stride := range []int{1, 50_000, 1 << 40} {
		for _, copies := range []int{1, 4} {
			f := newFixture(0)
			left := f.scan(ints(n, func(i int) int { return i * stride }))
			right := f.scan(ints(n, func(i int) int { return i * 7919 % n / copies * stride }), serial(n))
			keys := physical.JoinKeys{{Left: f.q.Col(left.cols[0]), Right: f.q.Col(right.cols[0])}}
			joined, _ := f.hashJoin(&physical.HashJoin{Keys: keys, Build: physical.Right}, left, right)
			got, err := engine.Run(t.Context(), f.output(joined, nil), engine.Options{Threads: 4})
			require.NoError(t, err)
			seen := map[types.Value]bool{}
			for _, row := range got.Values() {
				seen[row[2]] = row[0] == row[1]
			}
			assert.Equal(t, n, got.Len())
			assert.Len(t, seen, n)
			assert.NotContains(t, fmt.Sprint(seen), "false")
		}
	}
}

func TestSemiJoinsDoNotExamineEveryDuplicate(t *testing.T) {
	const n = 30_000
	for _, build := range []physical.Side{physical.Left, physical.Right} {
		f, examined := newFixture(0), 0
		counted := &catalog.Function{Name: "counted", Eval: func([]types.Value, types.Type) (types.Value, error) {
			examined++
			return types.NewBool(true), nil
		}}
		left, right := f.scan(ints(n, func(i int) int { return i % 2 })), f.scan(ints(n, func(i int) int { return i % 2 }))
		a, b := f.q.Col(left.cols[0]), f.q.Col(right.cols[0])
		joined, _ := f.hashJoin(&physical.HashJoin{
			Join: operators.JoinType{Kind: operators.Semi}, Keys: physical.JoinKeys{{Left: a, Right: b}}, Build: build,
			Residual: operators.NewConds(f.q.Scalar(&operators.Call{Fn: counted, Result: types.Bool}, a, b)),
		}, left, right)
		got, err := engine.Run(t.Context(), f.output(joined, nil), engine.Options{Threads: 1})
		require.NoError(t, err)
		assert.Equal(t, n, got.Len())
		assert.Less(t, examined, n+n/5)
	}
}

func TestRuntimeFiltersAndEmptyBuildsSaveScanning(t *testing.T) {
	for _, held := range []int{0, 10} {
		f := newFixture(0)
		left, right := f.scan(serial(50_000)), f.scan(ints(held, func(i int) int { return 4000 * i }))
		left.plan.Op.(*physical.Scan).Filters = physical.RuntimeFilters{{Col: left.cols[0]}}
		keys := physical.JoinKeys{{Left: f.q.Col(left.cols[0]), Right: f.q.Col(right.cols[0])}}
		joined, _ := f.hashJoin(&physical.HashJoin{Keys: keys, Build: physical.Right, Filters: physical.RuntimeFilters{{}}}, left, right)
		got, err := engine.Run(t.Context(), f.output(joined, nil), engine.Options{Analyze: true})
		require.NoError(t, err)
		assert.EqualValues(t, held, got.ActualRows[left.plan])
		assert.EqualValues(t, held, got.ActualRows[joined.plan])
	}
}
