package builtin

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// usefulTexts are arguments that some function reads as a name, a pattern or a template.
var usefulTexts = []string{
	"", "a", "1", "é", " a ", "hex", "base64", "%s", "%3L%%%1$-4s", "g", "[0-9]+", "a(1|2)*", `\1-\&`, "YYYY-MM-DD HH24 Mon", "999D9", "Europe/Oslo", "UTC", "+05:30",
	"year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "epoch", "dow", "doy", "julian", "century", "timezone_hour",
}

func randomConstant(random *rand.Rand, shape vectortest.Shape, of types.Type) types.Value {
	switch {
	case of == types.Text:
		return types.NewText(usefulTexts[random.IntN(len(usefulTexts))])
	case of.IsInteger():
		return types.NewInt(random.Int64N(9) - 3)
	}
	return fitted(shape.Value(random, of), of)
}

// fitted gives zero for a decimal with more digits than its type.
func fitted(v types.Value, of types.Type) types.Value {
	if _, err := types.Cast(v, of); err != nil {
		return of.Zero()
	}
	return v
}

// randomCall returns a call with its arguments, some of them constants, or false.
func randomCall(random *rand.Rand, f *catalog.Function, rows int) (catalog.Call, []*vector.Vector, bool) {
	choices := append(vectortest.Types(), types.Unknown, types.Unknown, types.Unknown, types.Unknown, types.Int32, types.Int32)
	var signature catalog.Signature
	ok := false
	for attempt := 0; !ok && attempt < 200; attempt++ {
		argTypes := slices.Repeat([]types.Type{types.Unknown}, 1+random.IntN(7))
		for range 2 {
			argTypes[random.IntN(len(argTypes))] = choices[random.IntN(len(choices))]
		}
		signature, ok = f.Resolve(argTypes)
	}
	if !ok || slices.Contains(signature.Params, types.Unknown) {
		return catalog.Call{}, nil, false
	}
	shape := vectortest.Shape{Distinct: []int64{4, 30, 3000}[random.IntN(3)], Stride: 1<<random.IntN(25)>>random.IntN(2) | 1, Positive: random.IntN(2) == 0}
	shape.Extremes = []float64{0, 0, 0.1}[random.IntN(3)]
	if f.Name == "repeat" || strings.HasSuffix(f.Name, "pad") || f.Name == "factorial" {
		shape.Stride, shape.Extremes = 1, 0 // the results would be huge
	}
	call := catalog.Call{Params: signature.Params, Result: signature.Result, Constants: make([]types.Value, len(signature.Params))}
	var args []*vector.Vector
	for i, of := range call.Params {
		if random.IntN(2) == 0 {
			call.Constants[i] = randomConstant(random, shape, of)
			args = append(args, vector.Repeat(of, call.Constants[i], rows))
			continue
		}
		varying := shape
		varying.Nulls = []float64{0, 0.2}[random.IntN(2)]
		values := varying.Values(random, of, rows)
		for row, v := range values {
			values[row] = fitted(v, of)
		}
		args = append(args, vectortest.Encode(random, of, values, []*vector.Dictionary{nil, vector.NewDictionary(of)}[random.IntN(2)]))
	}
	if signature.Zoned {
		zone := types.NewText([]string{"UTC", "America/New_York"}[random.IntN(2)])
		call.Params, call.Constants = append(slices.Clip(call.Params), types.Text), append(call.Constants, zone)
		args = append(args, vector.Repeat(types.Text, zone, rows))
	}
	var err error
	if f.Refine != nil {
		call.Result, err = f.Refine(call)
	}
	return call, args, err == nil
}

func evalRow(f *catalog.Function, args []*vector.Vector, row int, result types.Type) (types.Value, error) {
	values := make([]types.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value(row)
	}
	if !f.CalledOnNull && slices.ContainsFunc(values, types.Value.IsNull) {
		return types.Null, nil
	}
	return f.Eval(values, result)
}

func TestKernelsAgreeWithRowForms(t *testing.T) {
	set := Functions()
	functions := []*catalog.Function{Negate, Concatenate, Unpad}
	for _, name := range set.Names() {
		functions = append(functions, set.Scalar(name))
	}
	for _, f := range functions {
		if f == nil || f.Kernel == nil || f.Volatile {
			continue
		}
		random, computed := rand.New(rand.NewPCG(3, 4)), 0
		for attempt := range 600 {
			call, args, ok := randomCall(random, f, 1+random.IntN(8))
			if !ok || f.Kernel(call) == nil {
				continue
			}
			got := f.Kernel(call)(args)
			for row := 0; got != nil && row < got.Len(); row++ {
				want, err := evalRow(f, args, row, call.Result)
				require.NoError(t, err, "%s%v, attempt %d", f.Name, call.Params, attempt)
				require.Equal(t, call.Result, got.Type(), f.Name)
				require.Equal(t, want.String(), got.Value(row).String(), "%s%v of %s, attempt %d", f.Name, call.Params, args[0].Value(row), attempt)
				computed++
			}
		}
		assert.Positive(t, computed, "the kernel of %s never ran", f.Name)
	}
}

// Only a constant and the reading of the clock go without.
func TestFunctionsHaveKernels(t *testing.T) {
	set := Functions()
	var lacking []string
	for _, name := range set.Names() {
		if f := set.Scalar(name); f != nil && f.Kernel == nil {
			lacking = append(lacking, name)
		}
	}
	assert.Equal(t, []string{"clock_timestamp", "pi"}, lacking)
}
