package join

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/vector"
)

const (
	// Up to fewBuildRows build rows are each tested against the probe batch, if that is the larger.
	fewBuildRows = 256
	// A search for any match tries firstTries build rows in that way, which is quick where most rows match.
	firstTries = 16
)

// sweepForAll is eachMatch for a join without keys.
func (p *prober) sweepForAll(visit func(pairs) error) error {
	s := p.sweeper
	if err := s.start(p.in); err != nil {
		return err
	}
	s.matches.clear()
	if p.size <= min(fewBuildRows, p.in.Len()) {
		return p.sweepFewBuildRows(visit)
	}
	for row := range p.in.Len() {
		s.fix(s.values, row, min(p.size, vector.BatchRows))
		for block := range s.blocks {
			passed, err := p.matchesInBlock(block)
			if err == nil && s.matches.len()+len(passed) > vector.BatchRows {
				err = visit(s.matches)
				s.matches.clear()
			}
			if err != nil {
				return err
			}
			s.matches.probe, s.matches.build = appendRun(s.matches.probe, s.matches.build, int32(row), passed, int32(block*vector.BatchRows))
		}
	}
	return visit(s.matches)
}

// appendRun adds one row to ones for each of some others, which it shifts and adds to many.
func appendRun(ones, many []int32, one int32, others []int32, shift int32) ([]int32, []int32) {
	at, end := len(ones), len(ones)+len(others)
	ones = slices.Grow(ones, len(others))[:end]
	many = slices.Grow(many, len(others))[:end]
	for i := at; i < end; i++ {
		ones[i] = one
	}
	simd.Shift(many[at:], others, shift)
	return ones, many
}

func (p *prober) sweepFewBuildRows(visit func(pairs) error) error {
	s := p.sweeper
	for buildRow := range p.size {
		passed, err := p.matchesOfBuildRow(buildRow)
		if err != nil {
			return err
		}
		s.matches.build, s.matches.probe = appendRun(s.matches.build, s.matches.probe, int32(buildRow), passed, 0)
	}
	all := s.matches
	if p.size > 1 {
		all = s.byProbeRow(p.in.Len())
	}
	for start := 0; start < all.len(); start += vector.BatchRows {
		end := min(start+vector.BatchRows, all.len())
		if err := cmp.Or(p.x.Check(), visit(pairs{all.probe[start:end], all.build[start:end]})); err != nil {
			return err
		}
	}
	return nil
}

// byProbeRow sorts the matches of n probe rows.
func (s *sweeper) byProbeRow(n int) pairs {
	s.starts = vector.Resize(s.starts, n+1)
	clear(s.starts)
	for _, row := range s.matches.probe {
		s.starts[row+1]++
	}
	for row := range n {
		s.starts[row+1] += s.starts[row]
	}
	s.ordered = pairs{vector.Resize(s.ordered.probe, s.matches.len()), vector.Resize(s.ordered.build, s.matches.len())}
	for i, row := range s.matches.probe {
		s.ordered.probe[s.starts[row]] = row
		s.ordered.build[s.starts[row]] = s.matches.build[i]
		s.starts[row]++
	}
	return s.ordered
}

// sweepForFirsts is findMatches for a join without keys. Only the given rows can have a match.
func (p *prober) sweepForFirsts(rows []int32) error {
	s := p.sweeper
	if err := s.start(p.in); err != nil {
		return err
	}
	open, buildRow := len(rows), 0
	for ; buildRow < p.size && open > 0 && (buildRow < firstTries || p.size <= min(fewBuildRows, open)); buildRow++ {
		passed, err := p.matchesOfBuildRow(buildRow)
		if err != nil {
			return err
		}
		for _, row := range passed {
			open = open - vector.Count(p.results[row] != matched)
			p.results[row] = matched
		}
	}
	for i := 0; i < len(rows) && buildRow < p.size; i++ {
		for block, row := 0, rows[i]; block < len(s.blocks) && p.results[row] != matched; block++ {
			if block == 0 {
				s.fix(s.values, int(row), min(p.size, vector.BatchRows))
			}
			if passed, err := p.matchesInBlock(block); err != nil {
				return err
			} else if len(passed) > 0 {
				p.results[row] = matched
			}
		}
	}
	return nil
}
