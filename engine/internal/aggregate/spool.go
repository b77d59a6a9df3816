package aggregate

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/vector"
)

const (
	// A hash table of roundGroups stays in cache. One of mostGroups is still rebuilt too quickly to delay a cancellation.
	roundGroups = 1 << 16
	mostGroups  = 1 << 21
	sealedParts = 1 << 8
	// Hashing a round is worth while if it has over minRoundReduction rows for each group.
	minRoundReduction = 1.3
	// Small rounds are given up once they hold each key maxRepeats times, or cachedRepeats if the keys are at most cachedGroups.
	maxRepeats, cachedRepeats = 5, 2.5
	cachedGroups              = 1 << 18
	// Keys with more than wideKeyBytes of text cost more to copy than to fetch out of order.
	wideKeyBytes = 24
)

// spool is one worker's groups. Where keys hardly repeat, one large hash table would miss the cache
// on every row and then again in the merge. So the worker goes in rounds: it seals a small table's
// groups, sorted by the part of the merge that will take them, and starts another.
type spool struct {
	*groups
	forecast keys.Forecast
	sealed   []*groups
	// rows counts those of this round, and earlier the groups of those before.
	rows, earlier int
	limit         int
	seen          sample
	absorber
}

func (g *grouping) newSpool(forecast keys.Forecast) *spool {
	return &spool{groups: g.newGroups(forecast), forecast: forecast, limit: roundGroups}
}

// settle follows the taking in of some rows.
func (s *spool) settle(rows int) error {
	s.rows += rows
	if s.len() < s.limit || s.table.Direct() {
		return s.charge()
	}
	if s.seen == nil {
		s.seen = sample{}
	}
	full := s.groups
	s.groups, s.earlier = full.next(s.forecast), s.earlier+full.len()
	s.table.Reserve(full.table)
	s.totals.reserve(full.len())
	members, err := (&partitioner{parts: sealedParts}).split(full, s.seen)
	full.members = members
	if err != nil {
		return err
	}
	if s.limit == mostGroups {
		s.sealed = append(s.sealed, full)
		return full.charge()
	}
	distinct := s.seen.distinct()
	if repeats := float64(s.earlier) / distinct; repeats > maxRepeats || repeats > cachedRepeats && distinct <= cachedGroups {
		s.limit = mostGroups
	} else {
		s.appending = float64(s.rows) < minRoundReduction*float64(full.len())
	}
	s.rows = 0
	if slices.ContainsFunc(full.table.Keys(), func(v *vector.Vector) bool { return len(v.Bytes()) > wideKeyBytes*v.Len() }) {
		s.sealed = append(s.sealed, full)
		return full.charge()
	}
	return s.sealInOrder(full)
}

// sealInOrder copies groups part by part while they are in cache, so that the merge reads them in runs.
func (s *spool) sealInOrder(full *groups) error {
	defer full.release()
	sorted, numbers := full.newGroups(keys.Forecast{}), span(0, full.len())
	sorted.appending = true
	sorted.table.Reserve(full.table)
	sorted.totals.reserve(full.len())
	for _, ids := range full.members {
		sorted.members = append(sorted.members, numbers[:len(ids)])
		numbers = numbers[len(ids):]
	}
	s.sealed = append(s.sealed, sorted)
	return s.absorb(sorted, full.totals, full.table.Keys(), slices.Concat(full.members...), false)
}

// take merges in the listed groups of other, whose keys here are the listed columns.
func (s *spool) take(other *totals, keys []*vector.Vector, ids []int32) error {
	if err := s.absorb(s.groups, other, keys, ids, false); err != nil {
		return err
	}
	return s.settle(len(ids))
}

// drain hands over all the groups.
func (s *spool) drain() []*groups {
	all := append(s.sealed, s.groups)
	s.sealed, s.groups = nil, nil
	return all
}

// sample holds one in sampledShare of some hashes, to tell how many are distinct.
type sample map[uint64]struct{}

const sampledShare = 512

func (s sample) add(hashes []uint64) {
	for i := 0; i < len(hashes) && s != nil; i++ {
		if hashes[i]>>16%sampledShare == 0 {
			s[hashes[i]] = struct{}{}
		}
	}
}

func (s sample) distinct() float64 { return float64(len(s) * sampledShare) }
