//go:build !amd64 || purego

package simd

func detect() instructions { return plain }

// These stand in for the assembly. At the level plain there are no blocks, so none is called.

func flagOutside(_, _ *byte, _ int, _, _ int64, _ uint64, _ int)       {}
func flagLess(_, _, _ *byte, _ int, _ uint64, _ int)                   {}
func flagEqual(_, _, _ *byte, _ int, _ uint64, _ int)                  {}
func flagFewMembers(_, _, _ *byte, _ int, _, _ int64, _ uint64, _ int) {}
func flagMembers(_, _, _ *byte, _ int, _, _ int64, _ uint64, _ int)    {}
func flagBloom(_, _, _ *byte, _ int, _, _ uint64, _ int)               {}
func compress(_, _, _, _ *byte, _, _ int) int                          { return 0 }
func findTriples(_ *byte, _, _, _, _, _, _, _ int) (int, uint64)       { return 0, 0 }
func widen(_, _ *byte, _, _ int)                                       {}
func addScaled(_, _ *byte, _ int, _ int64, _ uint64, _ int)            {}
func add(_, _, _ *byte, _, _ int)                                      {}
func subtract(_, _, _ *byte, _, _ int)                                 {}
func multiply(_, _, _ *byte, _, _ int)                                 {}
func shift(_, _ *byte, _, _, _ int)                                    {}
func sum(_, _ *byte, _, _ int)                                         {}
func bounds(_, _, _ *byte, _, _ int)                                   {}
func mix(_, _ *byte, _ int, _ uint64, _ int)                           {}
