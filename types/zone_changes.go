package types

import (
	"math"
	"slices"
	"time"
)

// clockChanges lists a place's offsets over the years that most data is from. Package time would search
// for each instant's, or work it out from a rule.
type clockChanges struct {
	// offsets[i] holds until ends[i].
	ends    []int64
	offsets []int32
	// first has, for each stretch of time, the first change that ends in or after it.
	first [stretches]uint16
}

// The stretches are 102 days each, and run from 1898 to 2184.
const stretchBits, stretches, firstStretch = 43, 1024, -256

func newClockChanges(location *time.Location) *clockChanges {
	c := &clockChanges{}
	next := int64(firstStretch << stretchBits)
	for i := range c.first {
		start := int64(i+firstStretch) << stretchBits
		for next < start+1<<stretchBits {
			at := time.UnixMicro(next).In(location)
			_, offset := at.Zone()
			// Where a rule gives the offset, package time may report a year's end as a change, and too early.
			if _, end := at.ZoneBounds(); end.IsZero() {
				next = math.MaxInt64
			} else if end.After(at) {
				next = end.UnixMicro()
			} else {
				next += MicrosPerHour
			}
			c.ends, c.offsets = append(c.ends, next), append(c.offsets, int32(offset))
		}
		first, _ := slices.BinarySearch(c.ends, start)
		c.first[i] = uint16(first)
	}
	return c
}

func (z *Zone) placeOffset(instant int64) int {
	stretch := instant>>stretchBits - firstStretch
	if uint64(stretch) >= stretches {
		_, offset := z.lookUp(instant)
		return offset
	}
	c := z.changes.Load()
	if c == nil {
		c = newClockChanges(z.location)
		z.changes.Store(c)
	}
	at := int(c.first[stretch])
	for instant >= c.ends[at] {
		at++
	}
	return int(c.offsets[at])
}
