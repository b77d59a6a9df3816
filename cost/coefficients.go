package cost

import (
	"math"

	"github.com/riffle/riffle/internal/tuning"
)

// coefficients are nanoseconds of processor time, for each row unless said otherwise.
//
// An operator's cost must be a sum of coefficients, each times a number that depends on the plan
// alone. Calibration finds those numbers by pricing a plan with one coefficient at a time. To add a
// coefficient, list it in named, give it a value in default.json, and have a trial in
// workbench/calibrate use it.
type coefficients struct {
	startup float64 // for each operator

	scanRow    float64 // for each stored row, whichever columns are read
	scanLine   float64 // for each cache line of a column
	selectWord float64 // for each 8 bytes that pass a filter
	sieveRow   float64 // for a runtime filter that is a bitmap
	bloomRow   float64 // for any other

	// These price a host's ordered indexes, which calibration cannot time.
	indexProbe float64 // for each request of an index
	indexStep  float64 // for each range, times the logarithm of the entries
	indexEntry float64
	indexFetch float64 // on top, times the same logarithm, for an entry whose row is fetched

	compare     float64 // for each comparison in a scalar
	compute     float64 // for each other operator
	compareText float64 // for one on strings that are not dictionary codes
	orBranch    float64 // for each argument of an OR
	likeRow     float64
	callRow     float64

	copyWord   float64 // for each 8 bytes that are stored
	spillWord  float64 // for each that are divided into parts, written to disk and read back
	passWord   float64 // for each 8 bytes that a join gives
	gatherMiss float64 // on top, for each that comes from outside the caches

	// The kinds of table: addressed directly, hashed on keys packed in a number, and hashed on any keys.
	dense, packed, general table
	extraKey               float64 // for each key but the first
	textKey                float64 // for each key that is a string

	linkRow     float64 // for a build row that does not arrive in key order
	linkMiss    float64 // on top, outside the caches
	joinRow     float64 // for each row that a join gives
	padRow      float64 // on top, if it may pad them
	matchRow    float64 // for each pair whose build row is read
	chainRow    float64 // on top, where keys repeat
	chainMiss   float64 // on top of that, outside the caches
	residualRow float64
	revisitRow  float64 // for a preserved row in a hash table
	mergeRow    float64
	loopPair    float64

	totalRow    float64 // for each aggregate without keys
	updateRow   float64 // for each with keys
	stateMiss   float64 // on top, outside the caches
	distinctRow float64 // on top, with DISTINCT
	newState    float64 // for each group and aggregate
	carryWord   float64 // for each group and key that is carried along
	streamRow   float64 // for each key
	streamGroup float64 // for each group and column

	sortStep  float64 // times the logarithm of the rows
	tieStep   float64 // on top, when the keys do not fit in a word
	topNRow   float64
	windowRow float64 // for each call
}

// table holds the costs of one kind of hash table while it is in the caches, and what an access
// costs on top once it is far larger.
type table struct{ build, probe, joinMiss, group, newGroup, groupMiss float64 }

func (c *coefficients) tableOf(kind tuning.Table) *table {
	return [...]*table{tuning.Dense: &c.dense, tuning.Packed: &c.packed, tuning.General: &c.general}[kind]
}

// named returns the coefficients by their names in a profile's file.
func (c *coefficients) named() map[string]*float64 {
	named := map[string]*float64{
		"startup":      &c.startup,
		"scan_row":     &c.scanRow,
		"index_probe":  &c.indexProbe,
		"index_step":   &c.indexStep,
		"index_entry":  &c.indexEntry,
		"index_fetch":  &c.indexFetch,
		"scan_line":    &c.scanLine,
		"select_word":  &c.selectWord,
		"sieve_row":    &c.sieveRow,
		"bloom_row":    &c.bloomRow,
		"compute":      &c.compute,
		"compare_text": &c.compareText,
		"like_row":     &c.likeRow,
		"call_row":     &c.callRow,
		"copy_word":    &c.copyWord,
		"spill_word":   &c.spillWord,
		"pass_word":    &c.passWord,
		"gather_miss":  &c.gatherMiss,
		"extra_key":    &c.extraKey,
		"text_key":     &c.textKey,
		"link_row":     &c.linkRow,
		"link_miss":    &c.linkMiss,
		"chain_miss":   &c.chainMiss,
		"or_branch":    &c.orBranch,
		"compare":      &c.compare,
		"join_row":     &c.joinRow,
		"pad_row":      &c.padRow,
		"total_row":    &c.totalRow,
		"match_row":    &c.matchRow,
		"chain_row":    &c.chainRow,
		"residual_row": &c.residualRow,
		"revisit_row":  &c.revisitRow,
		"merge_row":    &c.mergeRow,
		"loop_pair":    &c.loopPair,
		"update_row":   &c.updateRow,
		"state_miss":   &c.stateMiss,
		"distinct_row": &c.distinctRow,
		"new_state":    &c.newState,
		"carry_word":   &c.carryWord,
		"stream_row":   &c.streamRow,
		"stream_group": &c.streamGroup,
		"sort_step":    &c.sortStep,
		"tie_step":     &c.tieStep,
		"top_n_row":    &c.topNRow,
		"window_row":   &c.windowRow,
	}
	for kind, t := range map[string]*table{"dense": &c.dense, "packed": &c.packed, "general": &c.general} {
		named[kind+"_build"], named[kind+"_probe"], named[kind+"_join_miss"] = &t.build, &t.probe, &t.joinMiss
		named[kind+"_group"], named[kind+"_new_group"], named[kind+"_group_miss"] = &t.group, &t.newGroup, &t.groupMiss
	}
	return named
}

// A table of up to cachedEntries stays in the core's own caches, and one of uncachedEntries in none.
const cachedEntries, uncachedEntries, doublings = 1 << 16, 1 << 20, 20 - 16

// uncached returns how far, from 0 to 1, a table with some entries has outgrown the caches.
func uncached(entries float64) float64 {
	if entries <= cachedEntries {
		return 0
	}
	// The exponent and the mantissa give a logarithm that is close enough, monotonic and cheap.
	fraction, exponent := math.Frexp(min(entries, uncachedEntries) / cachedEntries)
	return (float64(exponent-2) + 2*fraction) / doublings
}
