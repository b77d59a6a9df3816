package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// numericSums adds numerics: as decimals for as long as all have one scale, and then one by one.
type numericSums struct {
	scaled exactSums
	// hasScale is set once scaled has had a row, and started flags the groups that have.
	hasScale bool
	started  []bool
	// mixed is in use instead when isMixed is set.
	mixed   []types.Number
	isMixed bool
	view    vector.Buffer
}

func (s *numericSums) Resize(n int) {
	if n == 0 {
		s.hasScale, s.isMixed = false, false
	}
	if s.isMixed {
		s.mixed = vector.Extend(s.mixed, n)
		return
	}
	s.scaled.Resize(n)
	s.started = vector.Extend(s.started, n)
}

func (s *numericSums) Size() int {
	return s.scaled.Size() + cap(s.started) + vector.Numbers.Width()*cap(s.mixed)
}

// takes reports whether decimals of a type can go to scaled. If not, the totals move to mixed.
func (s *numericSums) takes(t types.Type) bool {
	if !s.isMixed && t.Kind == types.KindDecimal && (!s.hasScale || t == s.scaled.of) {
		s.scaled.of, s.hasScale = t, true
		return true
	}
	if !s.isMixed {
		s.mixed = vector.Resize(s.mixed, len(s.started))
		for id := range s.mixed {
			s.mixed[id] = s.total(id)
		}
		s.isMixed = true
	}
	return false
}

// total is 0, with no places, for a group that has had no row.
func (s *numericSums) total(id int) types.Number {
	switch {
	case s.isMixed:
		return s.mixed[id]
	case s.started[id]:
		return types.Number{Digits: s.scaled.total(id), Scale: int32(s.scaled.of.Scale)}
	}
	return types.Number{}
}

func (s *numericSums) Add(ids []int32, args []*vector.Vector) (err error) {
	v := s.view.AsDecimal(args[0])
	if s.takes(v.Type()) {
		for _, id := range ids {
			s.started[id] = true
		}
		return s.scaled.Add(ids, []*vector.Vector{v})
	}
	for i := 0; i < len(ids) && err == nil; i++ {
		s.mixed[ids[i]], err = s.mixed[ids[i]].Arith(types.Add, v.Number(i))
	}
	return err
}

func (s *numericSums) Merge(other catalog.Groups, from, to []int32) (err error) {
	parts := other.(*numericSums)
	of := parts.scaled.of
	if parts.isMixed {
		of = types.Numeric
	} else if !parts.hasScale {
		return nil
	}
	if s.takes(of) {
		for i, id := range to {
			s.started[id] = s.started[id] || parts.started[from[i]]
		}
		return s.scaled.Merge(&parts.scaled, from, to)
	}
	for i := 0; i < len(to) && err == nil; i++ {
		s.mixed[to[i]], err = s.mixed[to[i]].Arith(types.Add, parts.total(int(from[i])))
	}
	return err
}

func (s *numericSums) Result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error) {
	out := vector.Reserve[types.Number](buf, types.Numeric, vector.Numbers, end-start)
	for i := range out {
		out[i] = s.total(start + i)
	}
	return buf.FinishNumbers(empty), nil
}
