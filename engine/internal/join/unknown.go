package join

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// A null-aware join must tell a false test from a NULL one. The test is NULL on a pair that has a
// NULL in some of its keys and agrees on all the others. So the build rows are put in classes by
// which keys are NULL, and a class is indexed on each subset of its keys that some probe leaves.

// nullSet has a bit for each key of the test that is NULL.
type nullSet uint64

type nullState struct {
	// For a join built on the right, the classes and their indexes are made when a probe first needs them.
	classes func() ([]*nullClass, error)
	indexes sync.Map

	// For one built on the left, these say what the right side has given.
	sawRow, sawNull atomic.Bool
}

type nullClass struct {
	nulls nullSet
	rows  []int32
}

// subset names the index of a class on the keys that are not ignored.
type subset struct {
	class   *nullClass
	ignored nullSet
}

// subsetFinder is one worker's way into a subset's index.
type subsetFinder struct {
	*index
	find finder
}

func hasNullFlags(v *vector.Vector) bool { return v.Nulls() != nil }

func (j *join) nullsIn(keys []*vector.Vector, row int) (set nullSet) {
	for i, v := range keys[j.firstUnknown:] {
		set |= nullSet(vector.Count(v.IsNull(row))) << i
	}
	return set
}

func (j *join) classify() ([]*nullClass, error) {
	var classes []*nullClass
	byNulls, last := map[nullSet]*nullClass{}, (*nullClass)(nil)
	err := j.account.Grow(8 * j.size)
	for row := 0; row < j.size && err == nil; row++ {
		if nulls := j.nullsIn(j.keys, row); last == nil || nulls != last.nulls {
			last = byNulls[nulls]
			if last == nil {
				last = &nullClass{nulls: nulls}
				byNulls[nulls], classes = last, append(classes, last)
			}
		}
		last.rows = append(last.rows, int32(row))
		if row%vector.BatchRows == 0 {
			err = j.x.Check()
		}
	}
	// The more NULLs a class has, the more probes it settles.
	slices.SortStableFunc(classes, func(a, b *nullClass) int {
		return bits.OnesCount64(uint64(b.nulls)) - bits.OnesCount64(uint64(a.nulls))
	})
	return classes, err
}

func (j *join) ignores(ignored nullSet, key int) bool {
	return key >= j.firstUnknown && ignored>>(key-j.firstUnknown)&1 == 1
}

func (j *join) indexSubset(of subset) (*index, error) {
	s := j.buildKeys()
	s.keys = nil
	s.nullsMatch = nil
	s.rows = len(of.class.rows)
	s.serial = true
	for i, v := range j.keys {
		if j.ignores(of.ignored, i) {
			continue
		}
		if err := j.account.Grow(s.rows * (v.Encoding().Width() + 1)); err != nil {
			return nil, err
		}
		s.keys = append(s.keys, v.Gather(of.class.rows))
		s.nullsMatch = append(s.nullsMatch, j.op.Keys[i].Nulls == physical.NullsMatch)
	}
	built, err := s.index()
	if err == nil {
		built.rows = of.class.rows
	}
	return built, err
}

func (p *prober) finderFor(of subset) (subsetFinder, error) {
	if f, ok := p.subsets[of]; ok {
		return f, nil
	}
	build, _ := p.nulls.indexes.LoadOrStore(of, sync.OnceValues(func() (*index, error) { return p.indexSubset(of) }))
	built, err := build.(func() (*index, error))()
	if err != nil {
		return subsetFinder{}, err
	}
	p.subsets[of] = subsetFinder{built, built.newFinder()}
	return p.subsets[of], nil
}

// findUnknown finds the unmatched rows whose test is NULL on some pair.
func (p *prober) findUnknown(columns []*vector.Vector) error {
	if !slices.ContainsFunc(columns[p.firstUnknown:], hasNullFlags) && !slices.ContainsFunc(p.keys[p.firstUnknown:], hasNullFlags) {
		return nil
	}
	classes, err := p.nulls.classes()
	p.kept = vector.Resize(p.kept, p.in.Len())
	open := simd.SelectRange(p.results, simd.Range{Lo: int64(unmatched), Hi: int64(unmatched)}, true, vector.Sequence(p.in.Len()), p.kept)
	for len(open) > 0 && err == nil {
		nulls, others := p.nullsIn(columns, int(open[0])), open[:0]
		p.alike = p.alike[:0]
		for _, row := range open {
			if p.nullsIn(columns, int(row)) == nulls {
				p.alike = append(p.alike, row)
			} else {
				others = append(others, row)
			}
		}
		for i := 0; i < len(classes) && len(p.alike) > 0 && err == nil; i++ {
			if ignored := nulls | classes[i].nulls; ignored != 0 {
				err = p.findAlike(subset{classes[i], ignored}, columns)
			}
		}
		open = others
	}
	return err
}

// findAlike looks up the rows in alike, and leaves there those that are still unmatched.
func (p *prober) findAlike(in subset, columns []*vector.Vector) error {
	f, err := p.finderFor(in)
	if err != nil {
		return err
	}
	p.keyBuffers = vector.Resize(p.keyBuffers, len(columns))
	var compared []*vector.Vector
	for i, v := range columns {
		if !p.ignores(in.ignored, i) {
			compared = append(compared, p.keyBuffers[i].Gather(v, p.alike))
		}
	}
	positions, heads := f.find(compared, len(p.alike), p.walksChains())
	p.padded.clear()
	for _, at := range positions {
		p.padded.probe = append(p.padded.probe, p.alike[at])
	}
	err = p.firstMatches(f.index, pairs{p.padded.probe, heads}, unknown)
	p.alike = slices.DeleteFunc(p.alike, func(row int32) bool { return p.results[row] != unmatched })
	return cmp.Or(err, p.x.Check())
}
