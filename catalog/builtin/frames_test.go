package builtin

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// randomArguments gives an aggregate a column, and constants for the fraction and the direction of an ordered one.
func randomArguments(random *rand.Rand, a *catalog.Aggregate, rows int) (catalog.Signature, []*vector.Vector, bool) {
	of := vectortest.Types()[random.IntN(len(vectortest.Types()))]
	for _, list := range [][]types.Type{{of}, {of, types.Bool}, {of, types.Float64, types.Bool}, {of, of}} {
		signature, ok := a.Resolve(list)
		if !ok || of.Kind == types.KindCollated {
			continue
		}
		shape := vectortest.Shape{Distinct: []int64{3, 1000}[random.IntN(2)], Stride: 1}
		var args []*vector.Vector
		for i, param := range signature.Params {
			switch {
			case i > 0 && param == types.Bool:
				args = append(args, vector.Repeat(param, types.NewBool(random.IntN(2) == 0), rows))
			case i == 1 && len(list) == 3:
				args = append(args, vector.Repeat(param, types.NewFloat64(float64(random.IntN(9))/8), rows))
			default:
				args = append(args, vectortest.Encode(random, param, shape.Values(random, param, rows), nil))
			}
		}
		return signature, args, true
	}
	return catalog.Signature{}, nil, false
}

func assertAccumulates(t *testing.T, a *catalog.Aggregate, signature catalog.Signature, args []*vector.Vector, rows []int32, got types.Value) {
	state := a.New(signature)
	for _, row := range rows {
		values := make([]types.Value, len(args))
		for i, arg := range args {
			values[i] = arg.Value(int(row))
		}
		require.NoError(t, state.Add(values))
	}
	want, err := state.Result()
	require.NoError(t, err)
	require.Equal(t, want.IsNull(), got.IsNull(), "%s%v of %v", a.Name, signature.Params, rows)
	switch {
	case want.IsNull():
	case signature.Result.IsFloat():
		require.InDelta(t, want.Float(), got.Float(), 1e-6*(1+math.Abs(want.Float())), "%s%v of %v", a.Name, signature.Params, rows)
	default:
		require.Zero(t, signature.Result.Compare(want, got), "%s%v of %v is %s, not %s", a.Name, signature.Params, rows, got, want)
	}
}

func TestFramesAgreeWithAccumulators(t *testing.T) {
	const rows = 60
	set := Functions()
	for _, name := range set.Names() {
		a := set.Aggregate(name)
		if a == nil || a.OverFrames == nil {
			continue
		}
		random, computed := rand.New(rand.NewPCG(5, 6)), 0
		for range 150 {
			signature, args, ok := randomArguments(random, a, rows)
			if !ok {
				continue
			}
			frames := catalog.Frames{Signature: signature, Args: args, Check: t.Context().Err}
			for start, end := int32(0), int32(0); end <= rows; end = max(end+random.Int32N(4), start) {
				frames.Starts, frames.Ends = append(frames.Starts, start), append(frames.Ends, end)
				start += random.Int32N(2) * random.Int32N(6)
			}
			got, err := a.OverFrames(frames)
			require.NoError(t, err, name)
			for i := 0; got != nil && i < len(frames.Starts); i++ {
				assertAccumulates(t, a, signature, args, vector.Sequence(rows)[frames.Starts[i]:frames.Ends[i]], got.Value(i))
				computed++
			}
		}
		assert.Positive(t, computed, name)
	}
}

func TestGroupsAgreeWithAccumulators(t *testing.T) {
	const rows = 50
	set := Functions()
	for _, name := range set.Names() {
		a := set.Aggregate(name)
		random := rand.New(rand.NewPCG(7, 8))
		for attempt := 0; a != nil && a.Kernel != nil && attempt < 100; attempt++ {
			signature, args, ok := randomArguments(random, a, rows)
			if !ok || a.Kernel(signature) == nil {
				continue
			}
			count := 1 + 2*random.IntN(2)
			ids, members := make([]int32, rows), make([][]int32, count)
			for row := range ids {
				ids[row] = int32((row + random.IntN(2)*row/count) % count)
				members[ids[row]] = append(members[ids[row]], int32(row))
			}
			part, whole := a.Kernel(signature), a.Kernel(signature)
			part.Resize(count)
			whole.Resize(count)
			require.NoError(t, part.Add(ids, args))
			require.NoError(t, whole.Merge(part, vector.Sequence(count), vector.Sequence(count)))
			got, err := whole.Result(new(vector.Buffer), 0, count, nil)
			require.NoError(t, err)
			for id := range members {
				assertAccumulates(t, a, signature, args, members[id], got.Value(id))
			}
		}
	}
}
