package statistics

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/riffle/riffle/catalog"
)

const (
	// mostHotKeys have a cell each, and the other keys share mostSharedCells.
	mostHotKeys, mostSharedCells = 192, 63
	// hotRatio is how many times the rows of a column's average key a hot one has.
	hotRatio = 8
	// evenLoss is the loss below which a column's keys count as evenly spread.
	evenLoss = 0.02
	// leastGain is the least loss that a cut must remove.
	leastGain = 0.001
	// mostKinds bounds time and memory: once keys are of that many kinds, later columns do not divide them.
	mostKinds = 1 << 13
	// levels is the number of classes of counts, each about 1.4 times the one before.
	levels = 64
)

// cutIntoCells returns a cell for each key, given its rows in each column. The hottest keys get
// their own. The rest are cut up like a regression tree, so that within a cell each column's counts
// vary as little as they can. Cells that are alike get neighbouring numbers.
func cutIntoCells(counts [][]uint32) ([]uint16, *catalog.KeyDomain) {
	columns := make([]countedColumn, len(counts))
	for i := range columns {
		columns[i] = measure(counts[i])
	}
	hot := hotKeys(columns)
	kindOf, kinds := classify(columns, hot)
	leaves := kinds.cut()

	domain := &catalog.KeyDomain{Keys: make([]float32, 1+len(leaves)+len(hot))}
	cellOfKind := make([]uint16, len(kinds.keys))
	for i, leaf := range leaves {
		for _, kind := range leaf.kinds {
			cellOfKind[kind] = uint16(1 + i)
			domain.Keys[1+i] += float32(kinds.keys[kind])
		}
	}
	cells := make([]uint16, len(kindOf))
	for position, kind := range kindOf {
		cells[position] = cellOfKind[kind]
	}
	for i, position := range hot {
		cells[position], domain.Keys[1+len(leaves)+i] = uint16(1+len(leaves)+i), 1
	}
	return cells, domain
}

type countedColumn struct {
	counts            []uint32
	rows, keys, pairs float64
}

func measure(counts []uint32) countedColumn {
	var rows, keys, pairs uint64
	for _, count := range counts {
		rows, keys, pairs = rows+uint64(count), keys+uint64(min(count, 1)), pairs+uint64(count)*uint64(count)
	}
	return countedColumn{counts, float64(rows), float64(keys), float64(pairs)}
}

// hotKeys returns the keys that would weigh most in a join of some column with itself, hottest last.
func hotKeys(columns []countedColumn) []int {
	type key struct {
		position int
		heat     float64
	}
	var hot []key
	for _, c := range columns {
		// No more than mostHotKeys can matter, so the bar rises as they turn up.
		var own []key
		bar := uint32(min(hotRatio*c.rows/max(c.keys, 1), math.MaxUint32))
		for position, count := range c.counts {
			if count <= bar {
				continue
			}
			own = append(own, key{position, float64(count) * float64(count) / c.pairs})
			if len(own) == 4*mostHotKeys {
				slices.SortStableFunc(own, func(a, b key) int { return cmp.Compare(b.heat, a.heat) })
				own = own[:mostHotKeys]
				bar = c.counts[own[mostHotKeys-1].position]
			}
		}
		hot = append(hot, own...)
	}
	slices.SortFunc(hot, func(a, b key) int { return cmp.Or(cmp.Compare(b.heat, a.heat), a.position-b.position) })
	var positions []int
	for _, k := range hot {
		if len(positions) < mostHotKeys && !slices.Contains(positions, k.position) {
			positions = append(positions, k.position)
		}
	}
	slices.Reverse(positions)
	return positions
}

// level classes a count: 0, 1, 2, 3, 4 to 5, 6 to 7, 8 to 11 and so on.
func level(count uint32) uint8 {
	shift := max(bits.Len32(count), 2) - 2
	return uint8(2*shift) + uint8(count>>shift)
}

// levelRoot returns the square root of a level's middle count.
func levelRoot(level int) float64 {
	shift := max(level/2, 1) - 1
	return math.Sqrt(math.Ldexp(float64(level-2*shift)+0.5, shift) - 0.5)
}

// classify sorts keys into kinds by their level in every column. Kind 0 is for hot and absent keys.
func classify(columns []countedColumn, hot []int) ([]int32, *kinds) {
	kindOf := make([]int32, len(columns[0].counts))
	for _, c := range columns {
		for position, count := range c.counts {
			kindOf[position] |= int32(min(count, 1))
		}
	}
	for _, position := range hot {
		kindOf[position] = 0
	}
	k := &kinds{}
	examples := []int{0, slices.Index(kindOf, 1)}
	if examples[1] < 0 {
		examples = examples[:1]
	}
	for _, c := range columns {
		if len(examples) > mostKinds || !k.addColumn(c, kindOf) {
			continue
		}
		// Each kind so far is divided by the levels of this column.
		divided := make([]int32, len(examples)*levels)
		examples = examples[:1]
		for position, kind := range kindOf {
			if kind == 0 {
				continue
			}
			next := &divided[int(kind)*levels+int(level(c.counts[position]))]
			if *next == 0 {
				*next, examples = int32(len(examples)), append(examples, position)
			}
			kindOf[position] = *next
		}
	}
	k.keys = make([]float64, len(examples))
	keys := make([]int, len(examples))
	for _, kind := range kindOf {
		keys[kind]++
	}
	for kind, position := range examples {
		k.keys[kind] = float64(keys[kind])
		for i := range k.columns {
			k.columns[i].levels = append(k.columns[i].levels, level(k.columns[i].counts[position]))
		}
	}
	return kindOf, k
}
