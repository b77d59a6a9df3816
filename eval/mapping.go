package eval

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// minMappedArms is the fewest arms of a CASE for which a lookup is quicker than testing each.
const minMappedArms = 4

// mapping is the first arms of a CASE, where each compares one scalar with constants.
type mapping struct {
	scope *scope
	key   kernel
	set   *lookup
	// arms gives the arm of each constant.
	arms []int32
	// fixed holds each arm's result if that is a constant. Branches compute the others, and have no kernel for those.
	fixed    *vector.Vector
	branches []branch

	positions, hits, hitArms []int32
	// rowsOf holds the rows of each arm in computed.
	rowsOf   [][]int32
	computed []int32
	gathered vector.Buffer
}

// mappingOf returns the mapping that a CASE starts with, or nil, and the arguments after it.
func (sc *scope) mappingOf(s *operators.Scalar) (*mapping, []*operators.Scalar) {
	var key *operators.Scalar
	var constants []types.Value
	m, count := &mapping{scope: sc}, 0
	for ; 2*count+1 < len(s.Args); count++ {
		tested, values := sc.testedConstants(s.Args[2*count])
		if tested == nil || key != nil && tested != key {
			break
		}
		key, constants = tested, append(constants, values...)
		m.arms = append(m.arms, slices.Repeat([]int32{int32(count)}, len(values))...)
	}
	if count < minMappedArms {
		return nil, s.Args
	}
	m.key, m.set = sc.compile(key), newLookup(key.Type, constants, &pacer{})
	m.branches, m.rowsOf = make([]branch, count), make([][]int32, count)
	results := make([]types.Value, count)
	for arm := range count {
		var isFixed bool
		results[arm], isFixed = sc.constantValue(s.Args[2*arm+1])
		if !isFixed {
			results[arm], m.branches[arm] = types.Null, sc.branch(s.Args[2*arm+1], false)
		}
	}
	m.fixed = vector.FromValues(s.Type, results...)
	return m, s.Args[2*count:]
}

// testedConstants reads a condition as a scalar being equal to one of some constants, or returns nil.
func (sc *scope) testedConstants(cond *operators.Scalar) (*operators.Scalar, []types.Value) {
	compare, isCompare := cond.Op.(*operators.Compare)
	_, isIn := cond.Op.(*operators.In)
	if !isIn && (!isCompare || compare.Op != types.Equal) || cond.Volatile() {
		return nil, nil
	}
	values := make([]types.Value, len(cond.Args)-1)
	for i := range values {
		var ok bool
		values[i], ok = sc.constantValue(cond.Args[i+1])
		if !ok {
			return nil, nil
		}
	}
	return cond.Args[0], values
}

// apply gives its arms' rows to an assembly, and returns the other rows in rest.
func (m *mapping) apply(whole *assembly, rest []int32) ([]int32, error) {
	v, err := m.key()
	if err != nil {
		return nil, err
	}
	m.positions = m.set.find(v, m.scope.all(), m.positions)
	for row, null := range v.Nulls() {
		m.positions[row] |= -int32(vector.Count(null))
	}
	hits, hitArms, n := vector.Resize(m.hits, v.Len()), vector.Resize(m.hitArms, v.Len()), 0
	for row, at := range m.positions {
		hits[n], hitArms[n], rest[row-n] = int32(row), m.arms[max(at, 0)], int32(row)
		n += vector.Count(at >= 0)
	}
	m.hits, m.hitArms = hits[:n], hitArms[:n]
	if n > 0 {
		if err := whole.add(m.gathered.Gather(m.fixed, m.hitArms), m.hits); err != nil {
			return nil, err
		}
	}
	if m.fixed.Nulls() != nil {
		err = m.compute(whole)
	}
	return rest[:v.Len()-n], err
}

// compute runs the arms whose results are not constants, in their order.
func (m *mapping) compute(whole *assembly) error {
	for _, arm := range m.computed {
		m.rowsOf[arm] = m.rowsOf[arm][:0]
	}
	m.computed = m.computed[:0]
	for i, arm := range m.hitArms {
		if m.branches[arm].kernel == nil {
			continue
		} else if len(m.rowsOf[arm]) == 0 {
			m.computed = append(m.computed, arm)
		}
		m.rowsOf[arm] = append(m.rowsOf[arm], m.hits[i])
	}
	slices.Sort(m.computed)
	for _, arm := range m.computed {
		v, err := m.branches[arm].eval(m.rowsOf[arm])
		if err != nil {
			return err
		}
		if err := whole.add(v, m.rowsOf[arm]); err != nil {
			return err
		}
	}
	return nil
}
