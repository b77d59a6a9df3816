package statistics

import (
	"math"
	"slices"

	"github.com/riffle/riffle/vector"
)

// kinds are the sets of keys that have the same level in every column.
//
// The loss of a set of keys is the variance of the square roots of their shares of a column's
// rows, summed over keys and columns. Roots keep the many light keys from being drowned by the few heavy.
type kinds struct {
	// keys counts the keys of each kind.
	keys    []float64
	columns []leveledColumn
}

type leveledColumn struct {
	counts []uint32
	// levels has the level of each kind, and roots the root of a key's share at each level.
	levels []uint8
	roots  [levels]float64
}

// addColumn adds a column unless its keys are evenly spread, and reports whether it did.
func (k *kinds) addColumn(c countedColumn, kindOf []int32) bool {
	var keys [levels]int
	if c.pairs*c.keys < (1+evenLoss)*c.rows*c.rows && c.keys >= (1-evenLoss)*float64(len(kindOf)) {
		return false
	}
	for position, kind := range kindOf {
		keys[level(c.counts[position])] += vector.Count(kind != 0)
	}
	added := leveledColumn{counts: c.counts}
	var count, sum, squares float64
	for level := range added.roots {
		root, n := levelRoot(level)/math.Sqrt(c.rows), float64(keys[level])
		added.roots[level], count, sum, squares = root, count+n, sum+n*root, squares+n*root*root
	}
	if count == 0 || squares-sum*sum/count < evenLoss*squares || squares == 0 {
		return false
	}
	k.columns = append(k.columns, added)
	return true
}

// leaf is a cell in the making, with the best way to cut it.
type leaf struct {
	kinds  []int32
	column *leveledColumn
	level  uint8
	gain   float64
}

// cut divides the kinds, always where that gains most.
func (k *kinds) cut() []leaf {
	var all []int32
	for kind := 1; kind < len(k.keys); kind++ {
		all = append(all, int32(kind))
	}
	if len(all) == 0 {
		return nil
	}
	leaves := []leaf{k.newLeaf(all)}
	for len(leaves) < mostSharedCells {
		best := 0
		for i := range leaves {
			if leaves[i].gain > leaves[best].gain {
				best = i
			}
		}
		l := leaves[best]
		if l.gain < leastGain {
			break
		}
		lower := 0
		for i, kind := range l.kinds {
			if l.column.levels[kind] <= l.level {
				l.kinds[i], l.kinds[lower] = l.kinds[lower], kind
				lower++
			}
		}
		leaves = slices.Replace(leaves, best, best+1, k.newLeaf(l.kinds[:lower]), k.newLeaf(l.kinds[lower:]))
	}
	return leaves
}

func (k *kinds) newLeaf(members []int32) leaf {
	best := leaf{kinds: members}
	for i := range k.columns {
		c := &k.columns[i]
		var keys [levels]float64
		for _, kind := range members {
			keys[c.levels[kind]] += k.keys[kind]
		}
		var count, sum, lowerCount, lowerSum float64
		for level, n := range keys {
			count, sum = count+n, sum+n*c.roots[level]
		}
		for level, n := range keys {
			lowerCount, lowerSum = lowerCount+n, lowerSum+n*c.roots[level]
			if n == 0 || lowerCount == count {
				continue
			}
			upperSum := sum - lowerSum
			if gain := lowerSum*lowerSum/lowerCount + upperSum*upperSum/(count-lowerCount) - sum*sum/count; gain > best.gain {
				best.column, best.level, best.gain = c, uint8(level), gain
			}
		}
	}
	return best
}
