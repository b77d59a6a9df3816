package cardinality

import (
	"math/bits"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// tableColumns names some columns of a table.
type tableColumns struct {
	stats    *catalog.Statistics
	ordinals operators.ColSet
}

// containment returns the share of one table's combinations that are among the other's. It is 1 unless
// their samples would then have some in common, and have fewer.
func (x *estimation) containment(l *link) float64 {
	a, b := l.table(0), l.table(1)
	if a == nil || b == nil || a.stats == b.stats {
		return 1
	}
	const leastExpected = 4
	expected := float64(a.size()) * float64(b.size()) / max(a.stats.Rows, b.stats.Rows, 1)
	if expected < leastExpected || slices.ContainsFunc(l.pairs, func(pair [2]*column) bool { return !hashedAlike(pair) }) {
		return 1
	}
	key := [2]tableColumns{{a.stats, ordinalsOf(l.columns(0))}, {b.stats, ordinalsOf(l.columns(1))}}
	share, known := x.contained[key]
	if !known {
		shared := countShared(a.hashes(l.columns(0)), b.hashes(l.columns(1))) + 0.5
		share = min(believed(shared/expected, 1/shared), 1)
		if x.contained == nil {
			x.contained = map[[2]tableColumns]float64{}
		}
		x.contained[key], x.contained[[2]tableColumns{key[1], key[0]}] = share, share
	}
	return share
}

func hashedAlike(pair [2]*column) bool {
	a, b := pair[0].sample.stats.Sample[pair[0].ordinal].Type(), pair[1].sample.stats.Sample[pair[1].ordinal].Type()
	return a == b || a.IsInteger() && b.IsInteger()
}

// hashes returns those of some columns in each sampled row that has no NULL in them.
func (s *sample) hashes(columns []*column) []operators.Hash {
	rows := make([]int32, s.size())
	for row := range rows {
		rows[row] = int32(row)
	}
	for _, c := range columns {
		if nulls := s.stats.Sample[c.ordinal].Nulls(); nulls != nil {
			rows = slices.DeleteFunc(rows, func(row int32) bool { return nulls[row] })
		}
	}
	hashes := make([]operators.Hash, len(rows))
	for _, c := range columns {
		hashRows(s.stats.Sample[c.ordinal], rows, hashes)
	}
	return hashes
}

// countShared counts the hashes of one list that are in another.
func countShared(a, b []operators.Hash) (shared float64) {
	slots := make([]operators.Hash, 2<<bits.Len(uint(len(a))))
	find := func(h operators.Hash) *operators.Hash {
		at := int(h.Add(0)>>1) & (len(slots) - 1)
		for slots[at] != 0 && slots[at] != h {
			at = (at + 1) & (len(slots) - 1)
		}
		return &slots[at]
	}
	for _, h := range a {
		*find(h) = h
	}
	for _, h := range b {
		if *find(h) != 0 {
			shared++
		}
	}
	return shared
}
