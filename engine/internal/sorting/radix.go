package sorting

import (
	"math/bits"
	"slices"

	"github.com/riffle/riffle/vector"
)

// comparedRows is the most tied rows that are sorted by comparing them.
const comparedRows = 4

// eachTie visits the runs of entries that have equal words, and with byTails equal tails too.
func eachTie(entries, spare []entry, byTails bool, visit func(run, spare []entry)) {
	for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
		for end < len(entries) && entries[end].word == entries[start].word && (entries[end].tail == entries[start].tail || !byTails) {
			end++
		}
		if end-start > 1 {
			visit(entries[start:end], spare[start:end])
		}
	}
}

// tiedRuns gathers runs that only the rest of the keys can order, so that the cache misses on those overlap.
type tiedRuns struct {
	*order
	runs     [][2][]entry
	rows     []int32
	gathered vector.Buffer
}

func (t *tiedRuns) add(run, spare []entry) {
	t.runs = append(t.runs, [2][]entry{run, spare})
	for _, e := range run[:min(len(run), vector.BatchRows)] {
		t.rows = append(t.rows, e.row)
	}
	if len(t.rows) >= vector.BatchRows/2 {
		t.sort()
	}
}

func (t *tiedRuns) sort() {
	for i := 0; i < min(len(t.rest), 2) && len(t.rows) > 0; i++ {
		if v := t.gathered.Gather(t.rest[i].Values, t.rows); v.Encoding() == vector.Extents {
			v.PrefetchTexts()
		}
	}
	for _, run := range t.runs {
		t.sortTied(run[0], run[1], 0, 0)
	}
	t.runs, t.rows = t.runs[:0], t.rows[:0]
}

// breakTies sorts each run of equal words by the rest of the keys from one on.
func (o *order) breakTies(entries, spare []entry, key int) {
	if key < len(o.rest) {
		eachTie(entries, spare, false, func(run, spare []entry) { o.sortTied(run, spare, key, 0) })
	}
}

// maxTiedBytes is how far into text a sort goes by words, which bounds its recursion.
const maxTiedBytes = 256

// sortTied gives a run new words from a key where it can, since sorting those beats comparing values.
// If the key is text, the rows agree on its bytes up to an offset.
func (o *order) sortTied(run, spare []entry, key, offset int) {
	k := &o.rest[key]
	v, flip := k.Values, -uint64(vector.Count(k.Descending))
	isText := v.Type().Opaque == nil && vector.EncodingOf(v.Type()) == vector.Extents
	switch {
	case len(run) <= comparedRows || offset >= maxTiedBytes || v.Nulls() != nil && slices.ContainsFunc(run, func(e entry) bool { return v.IsNull(int(e.row)) }):
	case isText:
		// A word has seven bytes, and then how many of eight are there.
		for i, e := range run {
			text := v.Text(int(e.row))[offset:]
			run[i].word = (leadingBytes(text)&^0xff | uint64(min(len(text), 8))) ^ flip
		}
		radixSort(run, spare)
		eachTie(run, spare, false, func(run, spare []entry) {
			if uint8(run[0].word^flip) == 8 {
				o.sortTied(run, spare, key, offset+7)
			} else {
				o.breakTies(run, spare, key+1)
			}
		})
		return
	case v.Encoding().IsInt() && v.Dictionary() == nil:
		for i, e := range run {
			run[i].word = uint64(v.Int(int(e.row))) ^ 1<<63 ^ flip
		}
		radixSort(run, spare)
		o.breakTies(run, spare, key+1)
		return
	}
	slices.SortFunc(run, o.compare)
}

// radixSort is a stable sort by word. It splits on the highest byte in which the words differ, so it
// recurses at most eight times.
func radixSort(entries, spare []entry) {
	if len(entries) <= insertionRows {
		for i := 1; i < len(entries); i++ {
			e, j := entries[i], i
			for ; j > 0 && entries[j-1].word > e.word; j-- {
				entries[j] = entries[j-1]
			}
			entries[j] = e
		}
		return
	}
	lo, hi := entries[0].word, entries[0].word
	for _, e := range entries {
		lo, hi = min(lo, e.word), max(hi, e.word)
	}
	if lo == hi {
		return
	}
	shift := uint(max(bits.Len64(hi-lo)-8, 0))
	var next [256]int32
	for _, e := range entries {
		next[uint8((e.word-lo)>>shift)]++
	}
	at := int32(0)
	for digit, count := range next {
		next[digit], at = at, at+count
	}
	for _, e := range entries {
		digit := uint8((e.word - lo) >> shift)
		spare[next[digit]] = e
		next[digit]++
	}
	copy(entries, spare)
	for start, digit := int32(0), 0; digit < len(next) && shift > 0; digit++ {
		if end := next[digit]; end-start > 1 {
			radixSort(entries[start:end], spare[start:end])
		}
		start = next[digit]
	}
}
