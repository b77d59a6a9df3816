package rewrite

import (
	"slices"

	"github.com/riffle/riffle/types"
)

// Shape says whose plan a statement has. As text it is best, planned or own.
type Shape uint8

const (
	// Best is Planned where that is expected to gain, and otherwise Own.
	Best Shape = iota
	// Planned spells out the order of the joins and the places of the aggregates that Riffle chose.
	Planned
	// Own keeps the query's joins and aggregates as they were written, for the system to plan.
	Own
)

var shapeNames = []string{Best: "best", Planned: "planned", Own: "own"}

// MarshalText implements encoding.TextMarshaler.
func (s Shape) MarshalText() ([]byte, error) {
	if int(s) >= len(shapeNames) {
		return nil, types.Errorf(types.InvalidParameter, "there is no shape %d", s)
	}
	return []byte(shapeNames[s]), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Shape) UnmarshalText(text []byte) error {
	at := slices.Index(shapeNames, string(text))
	if at < 0 {
		return types.Errorf(types.InvalidParameter, "a shape is best, planned or own, not %q", text)
	}
	*s = Shape(at)
	return nil
}
