package operators

import (
	"math"

	"github.com/riffle/riffle/types"
)

// WindowFunc is a function that exists only over a window.
type WindowFunc uint8

// The window functions, with PostgreSQL's meanings. Lag and Lead take a value, a bigint offset
// and a default of the value's type. Ntile's argument and NthValue's second are bigints.
// WindowAggregate stands for an ordinary aggregate.
const (
	WindowAggregate WindowFunc = iota
	RowNumber
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile
	Lag
	Lead
	FirstValue
	LastValue
	NthValue
)

// String returns the function's SQL name.
func (f WindowFunc) String() string {
	return [...]string{
		"aggregate", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile",
		"lag", "lead", "first_value", "last_value", "nth_value",
	}[f]
}

// FrameUnit says what a frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// BoundKind says where a frame starts or ends.
type BoundKind uint8

// The bounds of a frame.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Offset is set for Preceding and Following, and reads no column. Under FrameRange the window
	// has one sort key, to which types.Arith can add the offset. Otherwise it is a bigint.
	Offset *Scalar
}

// Exclusion says which rows around the current one are left out of its frame.
type Exclusion uint8

// The exclusions. A row's group is it and its peers, and its ties are the peers alone.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// String returns the clause as SQL spells it after a frame, with a blank before it, or "" for the default.
func (e Exclusion) String() string {
	return [...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[e]
}

// Frame says which rows of its partition a call sees.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
	// Zone is where days and months are added to a sort key that is an instant. It is nil for UTC, and for any other key.
	Zone *types.Zone
}

// Edge returns the sort key at which a bound of FrameRange lies, for a row with the given key, which is
// not NULL. Op adds the offset or subtracts it. With beyond set, the edge is past every value instead.
func (f *Frame) Edge(key types.Value, of types.Type, op types.ArithOp, bound Bound, offset types.Value) (edge types.Value, beyond bool) {
	if of.IsFloat() && math.IsInf(offset.Float(), 1) && !math.IsNaN(key.Float()) {
		// An infinite offset reaches every number, even from the opposite infinity.
		if op == types.Subtract {
			return types.NewFloat64(math.Inf(-1)), false
		}
		return offset, false
	}
	if of == types.Time {
		// The edge does not wrap around midnight, and the offset's days and months do not count.
		micros, err := types.Arith(op, types.NewInt(key.Int()), types.NewInt(offset.Span().Micros), types.Int64)
		return types.NewTime(micros.Int()), err != nil
	}
	result, _ := types.ArithType(op, of, bound.Offset.Type)
	edge, err := f.Zone.Arith(op, key, offset, result)
	if err != nil && of.IsFloat() {
		return f.Edge(key, of, op, bound, types.NewFloat64(math.Inf(1)))
	}
	return edge, err != nil
}

// WindowCall defines a column as a function over a window.
type WindowCall struct {
	Func WindowFunc
	// Call holds the column and the arguments. Its other fields are set only for WindowAggregate.
	Call  AggCall
	Frame Frame
}

// WindowCalls is a list of calls over one window.
type WindowCalls = List[WindowCall]

// Hash implements Field.
func (w WindowCall) Hash(h Hash) Hash { return w.Call.Hash(h) }

// Equal implements Field.
func (w WindowCall) Equal(other WindowCall) bool {
	return w.Func == other.Func && w.Frame == other.Frame && w.Call.Equal(other.Call)
}

// Rewrite implements Field.
func (w WindowCall) Rewrite(r *Rewriter) WindowCall {
	w.Call = w.Call.Rewrite(r)
	w.Frame.Start.Offset, w.Frame.End.Offset = w.Frame.Start.Offset.Rewrite(r), w.Frame.End.Offset.Rewrite(r)
	return w
}

// Use implements Field.
func (w WindowCall) Use(u *Usage) {
	w.Call.Use(u)
	w.Frame.Start.Offset.Use(u)
	w.Frame.End.Offset.Use(u)
}

// Describe implements Field.
func (w WindowCall) Describe(q *Query) string {
	name := w.Func.String()
	if w.Func == WindowAggregate {
		name = w.Call.Func.Name
	}
	text := w.Call.describeAs(q, name)
	if w.Frame != (Frame{End: Bound{Kind: CurrentRow}}) {
		unit := [...]string{" RANGE ", " ROWS ", " GROUPS "}[w.Frame.Unit]
		text += unit + "BETWEEN " + w.Frame.Start.describe(q) + " AND " + w.Frame.End.describe(q) + w.Frame.Exclude.String()
	}
	return text
}

func (b Bound) describe(q *Query) string {
	return b.Offset.Describe(q) + [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind]
}
