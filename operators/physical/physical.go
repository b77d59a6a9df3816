// Package physical declares the physical operators that the built-in implementation rules choose among.
package physical

import (
	"strconv"

	"github.com/riffle/riffle/operators"
)

// Side names an input of a join.
type Side uint8

// The sides, in the order of a join's inputs.
const (
	Left Side = iota
	Right
)

// String returns "left" or "right".
func (s Side) String() string { return [...]string{"left", "right"}[s] }

// NullMode says what a NULL in a join key does.
type NullMode uint8

const (
	// NullsDiffer is =: a NULL matches nothing.
	NullsDiffer NullMode = iota
	// NullsMatch is IS NOT DISTINCT FROM: a NULL matches a NULL.
	NullsMatch
	// NullsUnknown marks the keys whose conjunction is the Test of a mark or null-aware anti join,
	// where a NULL makes an equality NULL. They come last. A join built on the left can have only
	// one, with no other key and no residual.
	NullsUnknown
)

// MaxUnknownKeys is the most keys of one join that can have NullsUnknown.
const MaxUnknownKeys = 64

// JoinKey is an equality between a scalar of each input. Their types are ComparableWith each other.
type JoinKey struct {
	Left, Right *operators.Scalar
	Nulls       NullMode
}

// JoinKeys is the list of a join's keys.
type JoinKeys = operators.List[JoinKey]

// Of returns the key's scalar on one side.
func (k JoinKey) Of(side Side) *operators.Scalar {
	if side == Left {
		return k.Left
	}
	return k.Right
}

// Hash implements operators.Field.
func (k JoinKey) Hash(h operators.Hash) operators.Hash { return k.Right.Hash(k.Left.Hash(h)) }

// Equal implements operators.Field.
func (k JoinKey) Equal(other JoinKey) bool { return k == other }

// Rewrite implements operators.Field.
func (k JoinKey) Rewrite(r *operators.Rewriter) JoinKey {
	return JoinKey{Left: k.Left.Rewrite(r), Right: k.Right.Rewrite(r), Nulls: k.Nulls}
}

// Use implements operators.Field.
func (k JoinKey) Use(u *operators.Usage) {
	k.Left.Use(u)
	k.Right.Use(u)
}

// Describe implements operators.Field.
func (k JoinKey) Describe(q *operators.Query) string {
	return k.Left.Describe(q) + [...]string{" = ", " IS NOT DISTINCT FROM ", " IN "}[k.Nulls] + k.Right.Describe(q)
}

// RuntimeFilter is one end of a filter that a HashJoin makes from its build side's values of one
// key, for Scans anywhere below its probe side. The filter rejects NULL, and may reject any value
// that the build side lacks. Several scans may use one filter. A GroupJoin makes them likewise.
// A TopN makes one from its first sort key, which tightens as it runs and need not reject NULL.
type RuntimeFilter struct {
	// ID pairs a join's filter with its uses. IDs count from 0 within a plan.
	ID int
	// Key is set on the join: the index of its key.
	Key int
	// Col is set on the scan: the column to test, whose type is ComparableWith the key's.
	Col operators.ColID
}

// RuntimeFilters is a list of runtime filters.
type RuntimeFilters = operators.List[RuntimeFilter]

// Hash implements operators.Field.
func (f RuntimeFilter) Hash(h operators.Hash) operators.Hash { return h.Add(uint64(f.ID)) }

// Equal implements operators.Field.
func (f RuntimeFilter) Equal(other RuntimeFilter) bool { return f == other }

// Rewrite implements operators.Field.
func (f RuntimeFilter) Rewrite(r *operators.Rewriter) RuntimeFilter {
	f.Col = f.Col.Rewrite(r)
	return f
}

// Use implements operators.Field.
func (f RuntimeFilter) Use(u *operators.Usage) { f.Col.Use(u) }

// Describe implements operators.Field.
func (f RuntimeFilter) Describe(q *operators.Query) string {
	text := "rf" + strconv.Itoa(f.ID)
	if f.Col != 0 {
		text += "(" + f.Col.Describe(q) + ")"
	}
	return text
}

// DropsUnmatchedProbes reports whether a probing row with no match has no effect on the result.
func (op *HashJoin) DropsUnmatchedProbes() bool {
	if op.Build == Left {
		return op.Join.Kind != operators.Full
	}
	return op.Join.Kind == operators.Inner || op.Join.Kind == operators.Semi
}

// DropsUnmatchedBuilds reports whether a build row with no match has no effect on the result.
func (op *HashJoin) DropsUnmatchedBuilds() bool {
	if op.Build == Right {
		return op.Join.Kind != operators.Full
	}
	return op.Join.Kind == operators.Inner || op.Join.Kind == operators.Semi
}

// TableOf returns the table that one of this package's operators reads, or nil.
func TableOf(op operators.Operator) *operators.TableRef {
	switch op := op.(type) {
	case *Scan:
		return op.Table
	case *IndexScan:
		return op.Table
	case *IndexJoin:
		return op.Table
	case *PartitionScan:
		return op.Table
	}
	return SourceOf(op)
}

// SourceUsage implements operators.Source.
func (op *Scan) SourceUsage(fields operators.Usage) operators.Usage { return fields.Defining(op.Cols) }

// SourceUsage implements operators.Source.
func (op *Values) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols.Set())
}

// SourceUsage implements operators.Source.
func (op *UnionAll) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols.Set())
}

// SourceUsage implements operators.Source.
func (op *CTEConsumer) SourceUsage(operators.Usage) operators.Usage {
	return operators.Usage{Defines: op.Cols.Set()}
}

// Narrow implements operators.Narrower.
func (op *Project) Narrow(needed operators.ColSet) operators.Operator {
	items, _ := operators.KeepNeeded(op.Items, needed, func(item operators.Projection) operators.ColID { return item.Col })
	if items.Empty() {
		return nil
	}
	return &Project{Items: items}
}

// SourceUsage implements operators.Source.
func (op *Series) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols.Set())
}
