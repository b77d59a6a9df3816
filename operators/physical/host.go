package physical

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// Host says what a system's executor can run. A nil Host runs everything.
type Host struct {
	// Operators lists its physical operators, from this package or its own. Output is implied.
	Operators []*operators.Def
	// JoinKinds lists the kinds that its joins from this package can do. Nil stands for all.
	JoinKinds []operators.JoinKind
	// JoinMethods takes the place of JoinKinds for the operators that it has an entry for.
	JoinMethods map[*operators.Def]JoinMethod
	// Scalars reports whether it can compute a scalar from its arguments, which are asked about
	// separately. Columns, constants and parameters are never asked about. Nil accepts all.
	Scalars func(s *operators.Scalar) bool
	// Aggregates reports whether it has an aggregate function. Nil accepts all.
	Aggregates func(f *catalog.Aggregate) bool
	// FilteredScans allows a Scan to have Conds, and RuntimeFilters allows any operator to have Filters.
	FilteredScans, RuntimeFilters bool
	// OrderedLookups allows a LookupJoin to be Ordered.
	OrderedLookups bool
}

// JoinMethod says what one of a host's join operators can do.
type JoinMethod struct {
	// Kinds lists the kinds that it does with the right input as its build side, or its inner side.
	Kinds []operators.JoinKind
	// BuildLeft lists the kinds that a hash or range join does with the left input as its build side.
	BuildLeft []operators.JoinKind
	// EqualitiesOnly gives an IndexJoin one range, which is a value for each of the index's first columns.
	EqualitiesOnly bool
}

// Has reports whether the host has a physical operator.
func (h *Host) Has(def *operators.Def) bool {
	return h == nil || def == OutputDef || slices.Contains(h.Operators, def)
}

// Joins reports whether the host has a join operator that does a kind of join with a build side.
// That is Right for an operator that builds nothing.
func (h *Host) Joins(method *operators.Def, kind operators.JoinKind, build Side) bool {
	if h == nil || !h.Has(method) {
		return h == nil
	}
	declared, ok := h.JoinMethods[method]
	switch {
	case !ok:
		return h.JoinKinds == nil || kind == operators.Inner || slices.Contains(h.JoinKinds, kind)
	case build == Left:
		return slices.Contains(declared.BuildLeft, kind)
	}
	return slices.Contains(declared.Kinds, kind)
}

// HasAggregate reports whether the host has an aggregate function.
func (h *Host) HasAggregate(f *catalog.Aggregate) bool {
	return h == nil || h.Aggregates == nil || h.Aggregates(f)
}

// JoinOf returns the kind and the build side of any of this package's operators that join.
func JoinOf(op operators.Operator) (kind operators.JoinKind, build Side, ok bool) {
	switch op := op.(type) {
	case *HashJoin:
		return op.Join.Kind, op.Build, true
	case *GroupJoin:
		return op.Join.Kind, op.Build, true
	case *RangeJoin:
		return op.Join.Kind, op.Build, true
	case *IntersectJoin:
		return operators.Inner, Right, true
	case *LookupJoin:
		return op.Join.Kind, Right, true
	case *IndexJoin:
		return op.Join.Kind, Right, true
	case Join:
		return op.JoinFields().Kind, Right, true
	}
	return operators.Inner, Right, false
}
