package eval_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func TestFunctionsOfNarrowIntegersRunAboutOncePerValue(t *testing.T) {
	const batches, n = 60, 1000
	for _, modulus := range []int64{7, 900, 5000} {
		for _, canFail := range []bool{false, true} {
			r, q, calls := rand.New(rand.NewPCG(1, 2)), operators.NewQuery(), 0
			holds := func(x int64) bool { return (x+9000)%modulus < modulus/2 }
			fn := &catalog.Function{Name: "holds", CanFail: canFail, Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
				calls++
				assert.True(t, !canFail || args[0].Int()%2 == 0, "no row has %v", args[0])
				return types.NewBool(holds(args[0].Int())), nil
			}}
			col := q.NewColumn("x", types.Int32)
			s, in := q.Scalar(&operators.Call{Fn: fn, Result: types.Bool}, q.Col(col)), eval.Input{Cols: operators.ColList{col}}
			program, filter := eval.NewProgram(in, s), eval.NewFilter(in, operators.NewConds(s))
			for i := range batches {
				// The range grows upwards, and then once downwards.
				values, nulls, want := make([]int64, n), make([]bool, n), []int32{}
				lo := int64(-200 * vector.Count(i >= 20))
				for row := range values {
					values[row], nulls[row] = lo+2*r.Int64N(300+int64(10*i))*int64(min(row, 1)), i%3 == 0 && row%9 == 1
					if !nulls[row] && holds(values[row]) {
						want = append(want, int32(row))
					}
				}
				batch := vector.NewBatch(n, vector.FromInts(types.Int32, values, nulls))
				got, err := program.Eval(batch)
				require.NoError(t, err)
				for row, x := range values {
					require.True(t, got[0].IsNull(row) == nulls[row] && got[0].Value(row).Bool() == (!nulls[row] && holds(x)))
				}
				rows, err := filter.Select(batch)
				require.NoError(t, err)
				require.Equal(t, want, append([]int32{}, rows...))
			}
			assert.Less(t, calls, 2*batches*n/5)
		}
	}
}

func TestTextKernelsAgreeWithTheirFunctions(t *testing.T) {
	for _, texts := range [][]string{{"", "@AZ[`az{", "Mixed Case over a few words", "x"}, {"ascii first", "Éa ß", "ÀÉÎÕÜ and more"}} {
		q := operators.NewQuery()
		col := q.NewColumn("s", types.Text)
		for fn, args := range map[*catalog.Function]int{builtin.Lower: 1, builtin.Upper: 1, builtin.Length: 1, builtin.Concatenate: 2} {
			signature, _ := fn.Resolve([]types.Type{types.Text, types.Text}[:args])
			s := q.Scalar(&operators.Call{Fn: fn, Result: signature.Result}, []*operators.Scalar{q.Col(col), q.Col(col)}[:args]...)
			got, err := eval.NewProgram(eval.Input{Cols: operators.ColList{col}}, s).Eval(vector.NewBatch(len(texts), vector.FromStrings(types.Text, texts, nil)))
			require.NoError(t, err)
			for row, text := range texts {
				want, err := fn.Eval([]types.Value{types.NewText(text), types.NewText(text)}[:args], s.Type)
				require.NoError(t, err)
				assert.Equal(t, want, got[0].Value(row), fn.Name)
			}
		}
	}
}

func TestNumericKernelsAndUniformArgumentsAgreeWithSingleValues(t *testing.T) {
	for seed := range uint64(400) {
		g, dictionaries := newGenerator(seed), map[types.Type]*vector.Dictionary{}
		fn, of := oneOf(g, builtin.Abs, builtin.Functions().Scalar("sqrt"), builtin.Greatest, builtin.Least, builtin.Floor), oneOf(g, g.types...)
		argTypes := []types.Type{of, of}[:1+vector.Count(fn == builtin.Greatest || fn == builtin.Least)]
		signature, ok := fn.Resolve(argTypes)
		s := g.q.Scalar(&operators.Like{}, g.scalar(types.Text, 0), g.scalar(types.Text, 0))
		if ok {
			var args []*operators.Scalar
			for _, param := range signature.Params {
				args = append(args, g.q.Cast(g.scalar(of, 0), param))
			}
			s = g.q.Scalar(&operators.Call{Fn: fn, Result: signature.Result}, args...)
		}
		batch := g.batch(dictionaries)
		for slot := range batch.Width() {
			if g.IntN(2) == 0 {
				batch.Set(slot, new(vector.Buffer).Spread(batch.Column(slot), 0, batch.Len()))
			}
		}
		want, wantErr := g.byRow(s, batch)
		got, err := eval.NewProgram(eval.Input{Cols: g.cols}, s).Eval(batch)
		require.Equal(t, wantErr != nil, err != nil, "seed %d", seed)
		for row := range want {
			require.True(t, same(want[row], got[0].Value(row)), "seed %d: %s", seed, s.Describe(g.q))
		}
	}
}
