package cost

import "math"

// Nanoseconds on one core, for each row unless said otherwise. They come from the engine's
// benchmarks: go test -bench . ./engine
const (
	startup = 2000 // for each operator

	scanRow     = 0.1
	compute     = 0.8 // for each operator in a scalar
	computeText = 10  // for each LIKE or function call
	copyWord    = 1.5 // for each 8 bytes that are stored
	passWord    = 0.2 // for each 8 bytes that go through a join, which gathers them only if they are read

	matchRow    = 3
	residualRow = 4
	mergeRow    = 8
	loopPair    = 1.2
	revisitRow  = 5 // for a preserved row in a hash table

	newGroup    = 20 // for each group
	streamRow   = 2.5
	streamGroup = 12  // for each group
	updateRow   = 0.8 // for each aggregate
	distinctRow = 25  // for each DISTINCT aggregate

	sortStep = 3.5 // times the logarithm of the rows
	topNRow  = 2.5
)

// table holds the costs of one kind of hash table while it is in the caches, and what an access
// costs on top once it is far larger.
type table struct{ build, probe, group, miss float64 }

// The kinds of table: addressed directly by small keys, hashed on numbers, and hashed on text.
var (
	denseTable  = table{build: 7, probe: 1.2, group: 2.5, miss: 16}
	numberTable = table{build: 16, probe: 10, group: 5, miss: 40}
	textTable   = table{build: 50, probe: 35, group: 25, miss: 90}
)

// A table of up to cachedEntries stays in the core's own caches, and one of uncachedEntries in none.
const cachedEntries, uncachedEntries = 1 << 15, 1 << 21

// slowdown returns the added cost of an access to a table with some entries.
func (t table) slowdown(entries float64) float64 {
	if entries <= cachedEntries {
		return 0
	}
	// The exponent and the mantissa give a logarithm that is close enough, monotonic and cheap.
	fraction, exponent := math.Frexp(entries / cachedEntries)
	return t.miss * min((float64(exponent-2)+2*fraction)/math.Log2(uncachedEntries/cachedEntries), 1)
}
