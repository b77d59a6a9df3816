package equiv

import (
	"math/bits"

	"github.com/riffle/riffle/engine/reference"
)

// mostExamined is how many rows, or pairs of rows, one site looks at closely in one evaluation.
const mostExamined = 48

// site is an operator of a plan, and what it was seen to do in one evaluation.
type site struct {
	inputs []*site
	// weight is its share in a database's reach. It is less in a subquery, whose rows may be unwanted.
	weight float64
	// condition is what its rows must pass, if anything, and others are the tests in its expressions.
	condition *predicate
	others    []*predicate
	atoms     []*predicate
	// pairs is set for a join whose inputs are evaluated one after the other.
	pairs bool

	observation
}

type observation struct {
	rows, examined int
	// closest is how near a row came to passing the condition, and unmatched is set if a left row matched none.
	closest   float64
	unmatched bool
	// sampled is the score of the row that the atoms hold as their sample.
	sampled float64
	left    []reference.Row
}

// blocked reports whether rows came to the site, and none passed its condition.
func (s *site) blocked() bool { return s.condition != nil && s.examined > 0 && s.progress() < 1 }

// progress says how near the site came to giving a row, from 0 to 1.
func (s *site) progress() float64 {
	if s.condition == nil || s.examined >= mostExamined && s.rows > 0 {
		return float64(min(s.rows, 1))
	}
	return (s.closest + float64(min(s.rows, 1))) / 2
}

// siteFeatures is how many features a site has: those of its size, three for each of two inputs, and one for an unmatched row.
const (
	sizeFeatures = 5
	siteFeatures = sizeFeatures + 2*3 + 1
)

// appendFeatures numbers the site's features from first.
func (s *site) appendFeatures(shown []feature, first feature) []feature {
	size := min(bits.Len(uint(s.rows)), sizeFeatures-1)
	shown = append(shown, first+feature(size))
	for i, input := range s.inputs[:min(2, len(s.inputs))] {
		// The operator dropped or merged rows, kept their number, or repeated some.
		growth := max(-1, min(s.rows-input.rows, 1))
		if s.rows > 0 {
			shown = append(shown, first+feature(sizeFeatures+3*i+1+growth))
		}
	}
	if s.unmatched {
		shown = append(shown, first+siteFeatures-1)
	}
	return shown
}
