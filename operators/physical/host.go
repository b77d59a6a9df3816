package physical

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// Host says what a system's executor can run. A nil Host runs everything.
type Host struct {
	// Operators lists its physical operators, from this package or its own. Output is implied.
	Operators []*operators.Def
	// JoinKinds lists the kinds that its joins from this package can do. Nil stands for all.
	JoinKinds []operators.JoinKind
	// FilteredScans allows a Scan to have Conds, and RuntimeFilters allows any operator to have Filters.
	FilteredScans, RuntimeFilters bool
}

// Has reports whether the host has a physical operator.
func (h *Host) Has(def *operators.Def) bool {
	return h == nil || def == OutputDef || slices.Contains(h.Operators, def)
}

// Joins reports whether the host's joins can be of a kind.
func (h *Host) Joins(kind operators.JoinKind) bool {
	return h == nil || h.JoinKinds == nil || slices.Contains(h.JoinKinds, kind)
}
