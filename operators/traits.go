package operators

// An operator tells the optimizer's passes about itself through the traits in this file: optional
// methods on its struct. A pass asks the operator and does not name it, so an added operator is
// treated as a built-in one is. Without a trait, the pass stops at the operator, which is always safe.
//
//	trait         lets
//	Narrower      column pruning go through it
//	FilterPasser  runtime filters, lookup keys and a subquery's equalities go through it
//	Partitioner   a correlated subquery that holds it be unnested
//	Repeater      rules read it twice
//	Shorthand     plan-to-SQL, unnesting and the reference evaluator use built-in operators in its place
//
// Package physical has two more, for the ends of a runtime filter.

// Narrower is an operator that needs no column of its inputs but those that it mentions, and those
// that it passes on to a reader above.
type Narrower interface {
	// Narrow returns the operator without the work that the needed columns do not depend on. That may
	// be the operator itself, or nil if it is left with nothing to add to its one input.
	Narrow(needed ColSet) Operator
}

// ColumnFilter is a test of rows that some operator above applies, on its way down a plan.
type ColumnFilter struct {
	// Cols are the columns of which it can test any one.
	Cols ColSet
	// KeepsNulls is set if the test may pass a NULL.
	KeepsNulls bool
	// Fragile is set if an expression that can fail lies between here and the filter's origin.
	Fragile bool
}

// FilterPasser is an operator below which a filter can drop rows early.
//
// A scan may apply the filter to only some of its rows. The operator may then give rows that it
// otherwise would not, such as the total of half a group, provided that they fail the filter too.
// It must not do so for a Fragile filter.
type FilterPasser interface {
	// PassFilter returns the columns that the filter can test in an input's rows. The caller ignores
	// any that the input lacks.
	PassFilter(filter ColumnFilter, input int) ColSet
}

// PassFilter returns those of an input's columns, inputCols, that a filter above op can test.
func PassFilter(op Operator, filter ColumnFilter, input int, inputCols ColSet) ColSet {
	if passer, ok := op.(FilterPasser); ok {
		return passer.PassFilter(filter, input).Intersect(inputCols)
	}
	if join, ok := JoinTypeOf(op); ok && join.Kind.PassesFilter(filter, input) {
		return filter.Cols.Intersect(inputCols)
	}
	return ColSet{}
}

// Partitioner is a logical operator that can do its work for many outer rows at once.
//
// To unnest a subquery, each input gains the columns of a domain: the outer values that a row is for.
type Partitioner interface {
	// PerDomain returns the operator that treats the rows for each domain value as if they were the
	// only ones, and the columns in which it gives that value. Domains has the columns of each input.
	PerDomain(q *Query, domains []ColList) (op Operator, domain ColList)
}

// Repetition says how two runs of an operator on the same input compare.
type Repetition uint8

// The kinds of repetition, weakest first.
const (
	// MayDiffer is for an operator that may break ties either way, as a limit does.
	MayDiffer Repetition = iota
	// SameToRounding is for one that adds floats in any order.
	SameToRounding
	Same
)

// Repeater is a logical operator that says whether it gives the same rows each time. It need not
// allow for volatile scalars.
type Repeater interface {
	Repeats() Repetition
}

// RepetitionOf returns how two runs of a logical operator compare.
func RepetitionOf(op Operator) Repetition {
	switch op := op.(type) {
	case Repeater:
		return op.Repeats()
	case JoinLike:
		return Same
	}
	return MayDiffer
}

// Shorthand is an operator, logical or physical, that logical operators can stand for.
type Shorthand interface {
	// LogicalForm returns a plan that gives the operator's rows from the same inputs.
	LogicalForm(q *Query, inputs []*Node) *Node
}
