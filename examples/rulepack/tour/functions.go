package tour

import (
	"math/bits"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// onesFunction returns ones(n), the number of bits that are set in an integer.
func onesFunction() *catalog.Function {
	return &catalog.Function{
		Name: "ones",
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: []types.Type{types.Int64}, Result: types.Int32}, len(args) == 1 && args[0].IsInteger()
		},
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			return types.NewInt(int64(bits.OnesCount64(uint64(args[0].Int())))), nil
		},
		// The rest is optional.
		Kernel: onesKernel,
		Cost:   0.1,
		Spell: func(catalog.Call) types.Spellings {
			return types.Spellings{PostgreSQL: "CAST(bit_count(CAST({0} AS bit(64))) AS {type})", DuckDB: "CAST(bit_count({0}) AS {type})"}
		},
	}
}

// onesKernel counts for a vector at a time. Its buffers are reused from one batch to the next.
func onesKernel(call catalog.Call) catalog.Kernel {
	var in, out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		counts := vector.Reserve[int64](&out, call.Result, vector.Int64, args[0].Len())
		for row, n := range in.Ints(args[0]) {
			counts[row] = int64(bits.OnesCount64(uint64(n)))
		}
		return out.Finish(args[0].Nulls())
	}
}

// productAggregate returns multiply(x), the product of a group's numbers.
func productAggregate() *catalog.Aggregate {
	return &catalog.Aggregate{
		Name: "multiply",
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: []types.Type{types.Float64}, Result: types.Float64}, len(args) == 1 && args[0].IsNumeric()
		},
		New:   func(catalog.Signature) catalog.Accumulator { return new(product(1)) },
		Empty: types.NewFloat64(1),
	}
}

type product float64

func (p *product) Add(args []types.Value) error {
	*p *= product(args[0].Float())
	return nil
}

func (p *product) Merge(other catalog.Accumulator) error {
	*p *= *other.(*product)
	return nil
}

func (p *product) Result() (types.Value, error) { return types.NewFloat64(float64(*p)), nil }
