package cost

import "github.com/riffle/riffle/memo"

const wordBytes = 8

// The words that the engine needs for each row that it holds, beside the row's own.
const (
	joinRowWords  = 4
	groupRowWords = 8
	sortRowWords  = 5
)

// spilling prices the writing of some words, by an operator that would need to hold others. Estimates are
// rough and other operators hold memory too, so the price rises from half of the room up to all of it.
func (p *prices) spilling(held, written float64) float64 {
	if p.room == 0 {
		return 0
	}
	return min(max(2*held/p.room-1, 0), 1) * written * p.spillWord
}

// spillingJoin writes both sides, with their keys.
func (p *prices) spillingJoin(build, probe memo.Size) float64 {
	return p.spilling(build.Rows*(build.Width+joinRowWords), build.Rows*(1+build.Width)+probe.Rows*(1+probe.Width))
}
