package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Count counts the rows whose argument is not NULL, or all rows when it has no argument.
var Count = newCount()

// CountRows counts the rows that have no NULL among any number of arguments. It serves
// count(DISTINCT (a, b)).
var CountRows = &catalog.Aggregate{
	Name: "count_rows",
	Resolve: func(args []types.Type) (catalog.Signature, bool) {
		return returns(types.Int64, slices.Clone(args)...), true
	},
	New:   Count.New,
	Empty: Count.Empty,
}

// CountMerge adds up partial counts. Unlike Sum, it gives 0 for no rows.
var CountMerge = newCountMerge()

func newCount() *catalog.Aggregate {
	count := &catalog.Aggregate{
		Name: "count",
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			if slices.Equal(args, []types.Type{types.Unknown}) {
				return returns(types.Int64, types.Text), true
			}
			return returns(types.Int64, slices.Clone(args)...), len(args) <= 1
		},
		New:       func(catalog.Signature) catalog.Accumulator { return &counter{} },
		Kernel:    func(catalog.Signature) catalog.Groups { return &counts{} },
		Spellings: everywhere("count"),
		Empty:     types.NewInt(0),
	}
	count.Split = splitInto(count, CountMerge)
	return count
}

func newCountMerge() *catalog.Aggregate {
	merge := &catalog.Aggregate{
		Name:    "count_merge",
		Resolve: Overloads(returns(types.Int64, types.Int64)),
		New:     func(catalog.Signature) catalog.Accumulator { return &counter{weighted: true} },
		Kernel:  sumKernel,
		Empty:   types.NewInt(0),
	}
	merge.Split = splitInto(merge, merge)
	return merge
}

// splitInto is the split with one partial result, of the final result's type.
func splitInto(partial, merge *catalog.Aggregate) func(catalog.Signature) catalog.Split {
	return func(signature catalog.Signature) catalog.Split {
		return catalog.Split{States: []catalog.State{{Func: partial, Result: signature.Result}}, Merge: merge}
	}
}

type counter struct {
	rows int64
	// weighted counters take the number of rows from their argument.
	weighted bool
}

func (c *counter) Add(args []types.Value) error {
	if c.weighted {
		c.rows += args[0].Int()
	} else {
		c.rows++
	}
	return nil
}

func (c *counter) Merge(other catalog.Accumulator) error {
	c.rows += other.(*counter).rows
	return nil
}

func (c *counter) Result() (types.Value, error) { return types.NewInt(c.rows), nil }
