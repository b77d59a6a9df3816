package join

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// runtimeFilter holds the values of one key: exactly in a bitmap, or else roughly in a Bloom filter.
type runtimeFilter struct {
	// least and greatest are NULL when unknown.
	least, greatest types.Value
	exact           *bitmap
	bloom           []uint64
	required        bool
}

const (
	bloomBitsPerKey = 12
	// The costs of the sieves, relative to a comparison of integers.
	bitmapCost = 1.5
	bloomCost  = 5
)

// publish makes the filters for the scans below the probe side.
func (j *join) publish() error {
	for _, wanted := range j.op.Filters {
		one := j.buildKeys()
		one.keys = one.keys[wanted.Key : wanted.Key+1]
		one.nullsMatch = []bool{false}
		f, err := one.filter(j.index.members)
		if err != nil {
			return err
		}
		if j.index.members != nil {
			f.required = j.onlyFilters() && alwaysFiltered(j.probe, wanted.ID, j.op.Keys[0].Of(1-j.op.Build))
			j.filtered = f.required
		}
		j.x.Publish(wanted.ID, f)
	}
	return nil
}

// filter returns the runtime filter of one key. Members is its bitmap, if there is one already.
func (s *buildKeys) filter(members *bitmap) (f *runtimeFilter, err error) {
	f = &runtimeFilter{exact: members}
	frame := keys.NewProbeFrame(s.keys)
	switch {
	case members != nil:
	case s.table(frame) == tuning.Dense:
		f.exact, err = s.bitmap(frame)
	default:
		f.bloom, err = s.bloom()
	}
	if frame != nil {
		lo, hi := frame.Range(0)
		ends := vector.FromInts(s.keys[0].Type(), []int64{lo, hi}, nil)
		f.least, f.greatest = ends.Value(0), ends.Value(1)
	}
	return f, err
}

// onlyFilters reports whether the join does nothing but drop the probe rows whose key is not in the index.
func (j *join) onlyFilters() bool {
	givesBuild := slices.ContainsFunc(j.given.build, func(slot int) bool { return slot >= 0 })
	return (j.kind == operators.Inner && j.index.next == nil || j.kind == operators.Semi) &&
		!givesBuild && !j.keepsBuild && !j.walksChains() && j.folder == nil
}

// alwaysFiltered reports whether each of a node's rows has its key from a row that a scan gave under a filter.
// It stops at aggregates, above which the join has far fewer rows to test than the scan.
func alwaysFiltered(node *operators.PlanNode, id int, key *operators.Scalar) bool {
	if !node.Cols.Contains(key.AsColumn()) || key.Type.Kind == types.KindDecimal {
		return false
	}
	switch op := node.Op.(type) {
	case *physical.Scan:
		return slices.Contains(op.Filters, physical.RuntimeFilter{ID: id, Col: key.AsColumn()})
	case *physical.Filter, *physical.Project:
		return alwaysFiltered(node.Inputs[0], id, key)
	case *physical.HashJoin:
		return op.Join.Kind != operators.Full && alwaysFiltered(node.Inputs[0], id, key) ||
			op.Join.Kind == operators.Inner && alwaysFiltered(node.Inputs[1], id, key)
	}
	return false
}

func (s *buildKeys) bloom() ([]uint64, error) {
	words, err := allocate[uint64](s.account, 1<<bits.Len(uint(s.rows*bloomBitsPerKey/64)), 8)
	if err != nil {
		return nil, err
	}
	mask := uint64(len(words) - 1)
	return words, s.each(func(p *piece) {
		hashes := p.hasher.Hash(p.keys, p.n)
		for _, row := range p.live {
			atomic.OrUint64(&words[hashes[row]&mask], simd.BloomBits(hashes[row]))
		}
	})
}

// MayMatch implements exec.RuntimeFilter.
func (f *runtimeFilter) MayMatch(least, greatest types.Value) bool {
	return f.least.IsNull() ||
		(least.IsNull() || types.Compare(least, f.greatest) <= 0) && (greatest.IsNull() || types.Compare(greatest, f.least) >= 0)
}

// Required implements exec.RuntimeFilter.
func (f *runtimeFilter) Required() bool { return f.required }

// NewSieve implements exec.RuntimeFilter.
func (f *runtimeFilter) NewSieve() (eval.Sieve, float64) {
	if f.exact != nil {
		return func(v *vector.Vector, rows, out []int32) []int32 {
			if v.Encoding().IsInt() {
				rows = f.exact.selectValues(v, rows, out)
			}
			return vector.SelectNotNull(v, rows, out)
		}, bitmapCost
	}
	var hasher keys.Hasher
	var gathered vector.Buffer
	var column [1]*vector.Vector
	return func(v *vector.Vector, rows, out []int32) []int32 {
		column[0] = v
		if len(rows) < v.Len() {
			column[0] = gathered.Gather(v, rows)
		}
		return vector.SelectNotNull(v, simd.SelectBloom(f.bloom, hasher.Hash(column[:], len(rows)), rows, out), out)
	}, bloomCost
}
