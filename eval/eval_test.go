package eval_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func (g *generator) batch(dictionaries map[types.Type]*vector.Dictionary) *vector.Batch {
	n := oneOf(g, 1, 3, 20, 64)
	columns := make([]*vector.Vector, len(g.cols))
	for i, col := range g.cols {
		t, shape := g.q.Column(col).Type, g.shape
		shape.Nulls = oneOf(g, 0, 0, 0.2, 0.2, 1)
		if dictionaries[t] == nil || g.IntN(20) == 0 {
			dictionaries[t] = vector.NewDictionary(t)
		}
		columns[i] = vectortest.Encode(g.Rand, t, shape.Values(g.Rand, t, n), oneOf(g, nil, dictionaries[t], dictionaries[t]))
	}
	return vector.NewBatch(n, columns...)
}

// byRow evaluates s through package types, with each row's values as parameters.
func (g *generator) byRow(s *operators.Scalar, batch *vector.Batch) ([]types.Value, error) {
	s = g.q.Substitute(s, s.Cols(), func(id operators.ColID) *operators.Scalar {
		return g.q.Scalar(&operators.Param{Index: int(id), As: g.q.Column(id).Type})
	})
	values, params := make([]types.Value, batch.Len()), make([]types.Value, len(g.cols))
	for row := range values {
		for slot := range params {
			params[slot] = batch.Column(slot).Value(row)
		}
		var err error
		values[row], err = eval.Value(s, params)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func same(a, b types.Value) bool {
	isFloat := a.Kind() == types.KindFloat32 || a.Kind() == types.KindFloat64
	return a == b || isFloat && a.Kind() == b.Kind() && math.IsNaN(a.Float()) && math.IsNaN(b.Float())
}

func TestProgramAgreesWithSingleValues(t *testing.T) {
	for seed := range uint64(2000) {
		g, dictionaries := newGenerator(seed), map[types.Type]*vector.Dictionary{}
		s := g.scalar(oneOf(g, types.Bool, types.Int64, oneOf(g, g.types...), oneOf(g, g.types...)), 3)
		program := eval.NewProgram(eval.Input{Cols: g.cols}, s)
		for range 4 {
			batch := g.batch(dictionaries)
			want, wantErr := g.byRow(s, batch)
			got, err := program.Eval(batch)
			if wantErr != nil {
				// A condition within a CASE may skip what cannot change its outcome.
				assert.True(t, err != nil || hasCase(s), "seed %d: %s should fail with %v", seed, s.Describe(g.q), wantErr)
				continue
			}
			if err != nil && reordersOverflow(s, err) {
				continue
			}
			require.NoError(t, err, "seed %d: %s", seed, s.Describe(g.q))
			require.Equal(t, s.Type, got[0].Type())
			lo, hi := got[0].Bounds()
			for row := range want {
				if !same(want[row], got[0].Value(row)) || got[0].Encoding().IsInt() && (got[0].Int(row) < lo || got[0].Int(row) > hi) {
					require.Failf(t, "wrong value or bounds", "seed %d row %d: %s is %v, not %v", seed, row, s.Describe(g.q), got[0].Value(row), want[row])
				}
			}
		}
	}
}

func hasCase(s *operators.Scalar) bool {
	found := s.Op.Def() == operators.CaseDef
	for _, arg := range s.Args {
		found = found || hasCase(arg)
	}
	return found
}

func isOverflow(err error) bool {
	state := err.(*types.Error).State //nolint:errorlint // eval wraps nothing
	return state == types.NumericOutOfRange || state == types.DatetimeOverflow
}

// reordersOverflow reports whether err may come from safe conjuncts that ran in another order.
func reordersOverflow(s *operators.Scalar, err error) bool { return hasCase(s) && isOverflow(err) }

func TestFilterAgreesWithSingleValues(t *testing.T) {
	for seed := range uint64(1500) {
		g, dictionaries := newGenerator(seed), map[types.Type]*vector.Dictionary{}
		conds := operators.NewConds(g.list(1+g.IntN(2), func() *operators.Scalar { return g.scalar(types.Bool, 3) })...)
		filter, whole := eval.NewFilter(eval.Input{Cols: g.cols}, conds), g.q.And(conds...)
		for range 5 {
			batch := g.batch(dictionaries)
			values, wantErr := g.byRow(whole, batch)
			got, err := filter.Select(batch)
			if wantErr != nil || err != nil && isOverflow(err) {
				continue
			}
			require.NoError(t, err, "seed %d: %s", seed, whole.Describe(g.q))
			want := []int32{}
			for row, v := range values {
				if v.Bool() {
					want = append(want, int32(row))
				}
			}
			require.Equal(t, want, append([]int32{}, got...), "seed %d: %s", seed, whole.Describe(g.q))
		}
	}
}

func TestFunctionsRunOncePerEntryAndFallibleOnesOnlyOnLiveEntries(t *testing.T) {
	q, calls := operators.NewQuery(), 0
	text, guard := q.NewColumn("text", types.Text), q.NewColumn("guard", types.Bool)
	parse := &catalog.Function{Name: "parse", CanFail: true, Eval: func(args []types.Value, result types.Type) (types.Value, error) {
		calls++
		return types.Cast(args[0], result)
	}}
	conds := operators.NewConds(q.Col(guard), q.Scalar(&operators.Call{Fn: parse, Result: types.Bool}, q.Col(text)))
	d := vector.NewDictionary(types.Text)
	d.Intern("true", "false", "guarded", "unused")
	const n = 3 * vector.BatchRows
	codes, guards := make([]int8, n), make([]int8, n)
	for i := range codes {
		codes[i], guards[i] = int8(i%3), int8(vector.Count(i%3 < 2))
	}
	columns := map[operators.ColID]*vector.Vector{text: vector.FromCodes(d, codes, nil), guard: vector.FromInts(types.Bool, guards, nil)}
	rows, err := eval.Select(t.Context(), conds, func(id operators.ColID) *vector.Vector { return columns[id] }, n)
	require.NoError(t, err)
	assert.Len(t, rows, n/3)
	assert.Equal(t, int32(n-3), rows[len(rows)-1])
	assert.Equal(t, 2, calls)
}

func TestSharedPartsAreComputedOnce(t *testing.T) {
	q := operators.NewQuery()
	col := q.NewColumn("x", types.Int64)
	s := q.Col(col)
	for i := range int64(60) {
		// NULLIF(s, i), nested: as a tree it has 2^60 leaves.
		s = q.Scalar(&operators.Case{}, q.Compare(types.Equal, s, q.Const(types.NewInt(i), types.Int64)), q.Const(types.Null, types.Int64), s)
	}
	got, err := eval.NewProgram(eval.Input{Cols: operators.ColList{col}}, s).Eval(vector.NewBatch(2, vector.FromInts(types.Int64, []int64{7, 70}, nil)))
	require.NoError(t, err)
	assert.Equal(t, []types.Value{types.Null, types.NewInt(70)}, []types.Value{got[0].Value(0), got[0].Value(1)})
}
