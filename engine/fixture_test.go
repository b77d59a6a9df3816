package engine_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

type table struct {
	schema   catalog.Schema
	segments []engine.Segment
}

func (t *table) Schema() *catalog.Schema         { return &t.schema }
func (t *table) Statistics() *catalog.Statistics { return nil }
func (t *table) Segments() []engine.Segment      { return t.segments }

// rel is a physical plan, and a logical one with the same meaning for the reference evaluator.
type rel struct {
	plan    *operators.PlanNode
	logical *operators.Node
	cols    operators.ColList
}

// fixture builds plans over random tables.
type fixture struct {
	*rand.Rand
	q            *operators.Query
	dictionaries map[types.Type]*vector.Dictionary
}

func newFixture(seed uint64) *fixture {
	return &fixture{Rand: rand.New(rand.NewPCG(seed, 7)), q: operators.NewQuery(), dictionaries: map[types.Type]*vector.Dictionary{}}
}

func oneOf[T any](f *fixture, choices ...T) T { return choices[f.IntN(len(choices))] }

type column struct {
	of     types.Type
	values []types.Value
}

func (f *fixture) column(t types.Type, n int, shape vectortest.Shape) column {
	return column{t, shape.Values(f.Rand, t, n)}
}

func ints(n int, value func(i int) int) column {
	values := make([]types.Value, n)
	for i := range values {
		values[i] = types.NewInt(int64(value(i)))
	}
	return column{types.Int64, values}
}

func serial(n int) column { return ints(n, func(i int) int { return i }) }

// scan reads a new table, whose segments have random sizes and encodings.
func (f *fixture) scan(columns ...column) rel {
	t, n, coded := &table{schema: catalog.Schema{Name: "t"}}, len(columns[0].values), oneOf(f, 0, 0.7, 1, 1)
	for _, c := range columns {
		t.schema.Columns = append(t.schema.Columns, catalog.Column{Name: "c", Type: c.of})
	}
	for start := 0; start < n; {
		end := min(start+1+n/8+f.IntN(n), n)
		var vectors []*vector.Vector
		for _, c := range columns {
			var dict *vector.Dictionary
			if f.Float64() < coded {
				if f.dictionaries[c.of] == nil {
					f.dictionaries[c.of] = vector.NewDictionary(c.of)
				}
				dict = f.dictionaries[c.of]
			}
			vectors = append(vectors, vectortest.Encode(f.Rand, c.of, c.values[start:end], dict))
		}
		t.segments, start = append(t.segments, engine.NewSegment(end-start, vectors)), end
	}
	return f.scanOf(t)
}

func (f *fixture) scanOf(t *table) rel {
	ref := f.q.NewTable(t, "t")
	var cols operators.ColList
	for i := range t.schema.Columns {
		cols = append(cols, ref.Column(i))
	}
	r := node(&physical.Scan{Table: ref, Cols: cols.Set()}, &operators.Scan{Table: ref, Cols: cols.Set()}, cols)
	for _, segment := range t.segments {
		r.plan.Rows += float64(segment.Rows())
	}
	return r
}

// node builds both plans. A nil logical operator changes nothing that the reference can see.
func node(op, logical operators.Operator, cols operators.ColList, inputs ...rel) rel {
	r := rel{plan: &operators.PlanNode{Op: op, Cols: cols.Set()}, logical: &operators.Node{Op: logical}, cols: cols}
	for _, input := range inputs {
		r.plan.Inputs, r.logical.Inputs = append(r.plan.Inputs, input.plan), append(r.logical.Inputs, input.logical)
	}
	if logical == nil {
		r.logical = inputs[0].logical
	}
	return r
}

// where adds conjuncts to a scan.
func where(scan rel, conds ...*operators.Scalar) rel {
	scan.plan.Op.(*physical.Scan).Conds = operators.NewConds(conds...)
	scan.logical = operators.NewNode(&operators.Filter{Conds: operators.NewConds(conds...)}, scan.logical)
	return scan
}

func sorted(input rel, ordering operators.Ordering) rel {
	return node(&physical.Sort{Ordering: ordering}, nil, input.cols, input)
}

func (f *fixture) integer(x int) *operators.Scalar {
	return f.q.Const(types.NewInt(int64(x)), types.Int64)
}

func (f *fixture) compare(op types.CompareOp, a, b operators.ColID) *operators.Scalar {
	return f.q.Compare(op, f.q.Col(a), f.q.Col(b))
}

func (f *fixture) ordering(cols ...operators.ColID) operators.Ordering {
	ordering := operators.Ascending(cols...)
	for i := range ordering {
		ordering[i].Descending, ordering[i].NullsFirst = f.IntN(2) == 0, f.IntN(2) == 0
	}
	return ordering
}

func (f *fixture) aggregate(fn *catalog.Aggregate, args ...operators.ColID) operators.AggCall {
	call := operators.AggCall{Func: fn}
	var argTypes []types.Type
	for _, arg := range args {
		argTypes = append(argTypes, f.q.Column(arg).Type)
	}
	signature, ok := fn.Resolve(argTypes)
	if !ok {
		panic("no signature of " + fn.Name)
	}
	for i, arg := range args {
		call.Args = append(call.Args, f.q.Cast(f.q.Col(arg), signature.Params[i]))
	}
	call.Col = f.q.NewColumn(fn.Name, signature.Result)
	return call
}

func withCalls(cols operators.ColList, calls operators.AggCalls) operators.ColList {
	return slices.Concat(cols, calls.Usage().Defines.List())
}

func (f *fixture) output(r rel, ordering operators.Ordering) *operators.Plan {
	root := node(&physical.Output{Cols: r.cols, Ordering: ordering}, &operators.Output{Cols: r.cols, Ordering: ordering}, r.cols, r)
	f.q.Root = root.logical
	return &operators.Plan{Query: f.q, Root: root.plan}
}

// check requires the engine to give what the reference does, in that ordering, on one thread and on several.
func (f *fixture) check(t *testing.T, r rel, ordering operators.Ordering) {
	t.Helper()
	plan := f.output(r, ordering)
	want, wantErr := reference.New().Evaluate(t.Context(), f.q, nil)
	for _, threads := range []int{1, 3} {
		got, err := engine.Run(t.Context(), plan, engine.Options{Threads: threads})
		if wantErr != nil {
			require.Error(t, err, "should fail with %v", wantErr)
			require.Equal(t, stateOf(t, wantErr), stateOf(t, err), err)
			continue
		}
		if err != nil {
			require.NoError(t, err, stateCause(err))
		}
		require.NoError(t, want.Check(got.Values()), "%d threads", threads)
	}
}

func stateOf(t *testing.T, err error) types.State {
	t.Helper()
	var stated *types.Error
	require.ErrorAs(t, err, &stated)
	return stated.State
}

func stateCause(err error) error {
	if stated, ok := err.(*types.Error); ok { //nolint:errorlint // the engine wraps nothing
		return stated.Cause
	}
	return nil
}
