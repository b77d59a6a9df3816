// Package tuning holds the choices that the engine makes at run time and the cost model predicts.
// Each is one pure function or constant, which both import.
package tuning

import "math"

// MaxDictionary is the most distinct strings that a column stores as codes.
const MaxDictionary = math.MaxInt16

// WeakFilterShare is the share of its rows above which a runtime filter passes too many to be worth testing.
const WeakFilterShare = 0.75

// Table is a kind of table of keys.
type Table uint8

const (
	// Dense is addressed directly by the keys, packed into one number.
	Dense Table = iota
	// Packed hashes that number.
	Packed
	// General hashes and compares the key columns.
	General
)

const (
	// A join's bitmap must repay its clearing, through the rows that go in or those that are looked up.
	freeBits     = 1 << 12
	bitsPerRow   = 64
	bitsPerProbe = 16
	// Beyond cachedBits, one with over sparseBitsPerRow misses the cache where a hash table would not.
	cachedBits       = 1 << 23
	sparseBitsPerRow = 1024
	// MaxJoinSpan is the most keys that fit in a bitmap, or in the tag of a hash table's slot.
	MaxJoinSpan = math.MaxUint32
)

// JoinTable returns the table for a join's build rows. Span counts the keys from their least to their
// greatest, and probes the rows that will be looked up, by the join or by its runtime filters.
func JoinTable(span, rows, probes float64) Table {
	switch {
	case span > MaxJoinSpan:
		return General
	case span <= min(freeBits+bitsPerRow*rows+bitsPerProbe*probes, max(cachedBits, sparseBitsPerRow*rows)):
		return Dense
	}
	return Packed
}

const (
	// An array of groups is used for up to smallArray keys always, and up to cachedArray if the rows
	// repay clearing it. Beyond that it must also be filled well enough.
	smallArray    = 1 << 8
	cachedArray   = 1 << 16
	largestArray  = 1 << 26
	slotsPerRow   = 8
	slotsPerGroup = 32
	// Past largeArray keys, clearing an array and missing the caches in it cost more than hashing,
	// unless it is no larger than the hash table would be.
	largeArray         = 1 << 22
	largeSlotsPerGroup = 8
	// WordSpan is the most keys that can be packed into one word.
	WordSpan = 1 << 63
)

// GroupTable returns the table for grouping some rows into some groups. Span is as for JoinTable.
func GroupTable(span, rows, groups float64) Table {
	filled := max(cachedArray, min(slotsPerGroup*groups, largeArray), largeSlotsPerGroup*groups)
	switch {
	case span <= max(smallArray, min(slotsPerRow*rows, filled, largestArray)):
		return Dense
	case span <= WordSpan:
		return Packed
	}
	return General
}

// LongChain is the build rows for one key from which a join does better than to test them one by one.
const LongChain = 32

// SortsChains reports whether a hash join with bounds in its residual sorts its chains, of some length, to search them.
func SortsChains(rows, probes, chain float64) bool {
	const pairsPerSortedRow = 8
	return chain >= LongChain && probes*chain >= pairsPerSortedRow*rows
}

// SpillShare is the part of a memory limit that operators fill before they spill. The rest is for what cannot.
const SpillShare = 0.7
