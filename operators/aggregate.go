package operators

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// AggCall defines a column as an aggregate. The result's type is the column's.
type AggCall struct {
	Col  ColID
	Func *catalog.Aggregate
	// Args already have the parameters' types. count(*) is count with none.
	Args     List[*Scalar]
	Distinct bool
	// Filter, if set, picks the rows. Args are evaluated only on those.
	Filter *Scalar
}

// AggCalls is a list of aggregates.
type AggCalls = List[AggCall]

// Signature returns the types of the call's arguments and result.
func (a AggCall) Signature(q *Query) catalog.Signature {
	params := make([]types.Type, len(a.Args))
	for i, arg := range a.Args {
		params[i] = arg.Type
	}
	return catalog.Signature{Params: params, Result: q.Column(a.Col).Type}
}

// Hash implements Field.
func (a AggCall) Hash(h Hash) Hash { return a.Args.Hash(a.Col.Hash(h)) }

// Equal implements Field.
func (a AggCall) Equal(other AggCall) bool {
	return a.Col == other.Col && a.Func == other.Func && a.Distinct == other.Distinct &&
		a.Filter == other.Filter && slices.Equal(a.Args, other.Args)
}

// Rewrite implements Field.
func (a AggCall) Rewrite(r *Rewriter) AggCall {
	a.Col, a.Args, a.Filter = a.Col.Rewrite(r), a.Args.Rewrite(r), a.Filter.Rewrite(r)
	return a
}

// Use implements Field.
func (a AggCall) Use(u *Usage) {
	u.Defines = u.Defines.Add(a.Col)
	a.Args.Use(u)
	a.Filter.Use(u)
}

// Describe implements Field.
func (a AggCall) Describe(q *Query) string { return a.describeAs(q, a.Func.Name) }

func (a AggCall) describeAs(q *Query, name string) string {
	args := a.Args.Describe(q)
	switch {
	case a.Distinct:
		args = "DISTINCT " + args
	case args == "" && a.Func != nil:
		args = "*"
	}
	text := a.Col.Describe(q) + " := " + name + "(" + args + ")"
	if a.Filter != nil {
		text += " FILTER (" + a.Filter.Describe(q) + ")"
	}
	return text
}

// Grouping describes the keys of GROUPING SETS, ROLLUP or CUBE.
type Grouping struct {
	// Keys[i] is a new column. It holds the input's Sources[i] in the rows of a set that has it,
	// and NULL in the others.
	Keys, Sources ColList
	// Sets are subsets of Keys, and may repeat. An empty set gives one row even for no input.
	Sets List[ColSet]
	// SetIndex is a new integer column that holds each row's position in Sets, from 0.
	SetIndex ColID
}

// Hash implements Field.
func (g Grouping) Hash(h Hash) Hash { return g.Sets.Hash(g.Sources.Hash(g.SetIndex.Hash(h))) }

// Equal implements Field.
func (g Grouping) Equal(other Grouping) bool {
	return g.SetIndex == other.SetIndex && g.Keys.Equal(other.Keys) && g.Sources.Equal(other.Sources) && g.Sets.Equal(other.Sets)
}

// Rewrite implements Field.
func (g Grouping) Rewrite(r *Rewriter) Grouping {
	return Grouping{Keys: g.Keys.Rewrite(r), Sources: g.Sources.Rewrite(r), Sets: g.Sets.Rewrite(r), SetIndex: g.SetIndex.Rewrite(r)}
}

// Use implements Field.
func (g Grouping) Use(u *Usage) {
	g.Sources.Use(u)
	u.Defines = u.Defines.Union(g.Keys.Set()).Add(g.SetIndex)
}

// Describe implements Field.
func (g Grouping) Describe(q *Query) string { return g.Sets.Describe(q) }
