package cost

import "math"

// coefficients are nanoseconds on one core, for each row unless said otherwise.
//
// An operator's cost must be a sum of coefficients, each times a number that depends on the plan
// alone. Calibration finds those numbers by pricing a plan with one coefficient at a time. To add a
// coefficient, list it in named, give it a value in default.json, and have an experiment in
// workbench/calibrate use it.
type coefficients struct {
	startup float64 // for each operator

	scanRow     float64
	compute     float64 // for each operator in a scalar
	computeText float64 // for each LIKE or function call
	copyWord    float64 // for each 8 bytes that are stored
	passWord    float64 // for each 8 bytes that go through a join, which gathers them only if they are read

	// The kinds of table: addressed directly by small keys, hashed on numbers, and hashed on text.
	dense, number, text table

	matchRow    float64
	residualRow float64
	mergeRow    float64
	loopPair    float64
	revisitRow  float64 // for a preserved row in a hash table

	newGroup    float64 // for each group
	streamRow   float64
	streamGroup float64 // for each group
	updateRow   float64 // for each aggregate
	distinctRow float64 // for each DISTINCT aggregate

	sortStep float64 // times the logarithm of the rows
	topNRow  float64
}

// named returns the coefficients by their names in a profile's file.
func (c *coefficients) named() map[string]*float64 {
	named := map[string]*float64{
		"startup":      &c.startup,
		"scan_row":     &c.scanRow,
		"compute":      &c.compute,
		"compute_text": &c.computeText,
		"copy_word":    &c.copyWord,
		"pass_word":    &c.passWord,
		"match_row":    &c.matchRow,
		"residual_row": &c.residualRow,
		"merge_row":    &c.mergeRow,
		"loop_pair":    &c.loopPair,
		"revisit_row":  &c.revisitRow,
		"new_group":    &c.newGroup,
		"stream_row":   &c.streamRow,
		"stream_group": &c.streamGroup,
		"update_row":   &c.updateRow,
		"distinct_row": &c.distinctRow,
		"sort_step":    &c.sortStep,
		"top_n_row":    &c.topNRow,
	}
	for kind, t := range map[string]*table{"dense": &c.dense, "number": &c.number, "text": &c.text} {
		named[kind+"_build"], named[kind+"_probe"], named[kind+"_group"], named[kind+"_miss"] = &t.build, &t.probe, &t.group, &t.miss
	}
	return named
}

// table holds the costs of one kind of hash table while it is in the caches, and what an access
// costs on top once it is far larger.
type table struct{ build, probe, group, miss float64 }

// A table of up to cachedEntries stays in the core's own caches, and one of uncachedEntries in none.
const cachedEntries, uncachedEntries = 1 << 15, 1 << 21

// slowdown returns the added cost of an access to a table with some entries.
func (t *table) slowdown(entries float64) float64 {
	if entries <= cachedEntries {
		return 0
	}
	// The exponent and the mantissa give a logarithm that is close enough, monotonic and cheap.
	fraction, exponent := math.Frexp(entries / cachedEntries)
	return t.miss * min((float64(exponent-2)+2*fraction)/math.Log2(uncachedEntries/cachedEntries), 1)
}
