package sorting

import (
	"math"
	"math/bits"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/vector"
)

const (
	// bytesPerRow is what a sort takes for each row: two entries, a bucket and the result.
	bytesPerRow = 2*16 + 2 + 4
	// A large sort is cut into buckets of about bucketRows, which fit in cache and are sorted in parallel.
	bucketRows       = 1 << 14
	maxBuckets       = 1 << 12
	samplesPerBucket = 8
	// partRows is about the most rows that one task puts in their buckets.
	partRows = 1 << 18
	// insertionRows is the most rows for which a radix pass does not pay.
	insertionRows = 24
)

// Rows returns the rows from 0 to n in the order of the keys. Equal rows keep their order.
func Rows(x *exec.Context, list []Key, n int, account *exec.Account) ([]int32, error) {
	fields, o := normalize(list)
	return o.rows(x, fields, n, account, nil)
}

// rows also fills in shared, unless that is nil, as sort does.
func (o *order) rows(x *exec.Context, fields []field, n int, account *exec.Account, shared []uint8) ([]int32, error) {
	if err := account.Grow(n * bytesPerRow); err != nil {
		return nil, err
	}
	defer account.Release(n * (bytesPerRow - 4))
	if n < 2*bucketRows {
		return o.serialRows(fields, n, shared), nil
	}
	entries, spare := make([]entry, n), make([]entry, n)
	codes := exec.NewLocal[[vector.BatchRows]uint64](x, nil)
	err := x.EachBatch(n, func(worker int, _ int64, start, end int) error {
		encode(fields, start, entries[start:end], codes.Get(worker)[:end-start])
		return nil
	})
	if err != nil {
		return nil, err
	}
	starts, err := o.distribute(x, entries, spare)
	if err != nil {
		return nil, err
	}
	rows := make([]int32, n)
	return rows, x.Parallel(len(starts)-1, func(_, bucket int) error {
		start, end := starts[bucket], starts[bucket+1]
		o.sort(spare[start:end], entries[start:end], rows[start:end], shared[min(start, len(shared)):min(end, len(shared))])
		return nil
	})
}

// serialRows is rows on the calling goroutine.
func (o *order) serialRows(fields []field, n int, shared []uint8) []int32 {
	entries, rows := make([]entry, 2*n), make([]int32, n)
	encode(fields, 0, entries[:n], make([]uint64, n))
	o.sort(entries[:n], entries[n:], rows, shared)
	return rows
}

// distribute copies entries to out in buckets that are in order, and returns where each starts.
// The splitters are whole entries, so the buckets are even however many words are equal.
func (o *order) distribute(x *exec.Context, entries, out []entry) ([]int, error) {
	n := len(entries)
	buckets := min(1<<bits.Len(uint(n/bucketRows)), maxBuckets)
	sample := make([]entry, buckets*samplesPerBucket)
	for i := range sample {
		sample[i] = entries[int(uint64(i+1)*0x9e3779b97f4a7c15>>32)%n]
	}
	slices.SortFunc(sample, o.compare)
	splitters := make([]entry, buckets)
	for i := range splitters {
		splitters[i] = sample[i*samplesPerBucket]
	}
	parts := max(min(x.Threads*4, buckets), n/partRows)
	assigned, counts := make([]uint16, n), make([]int, parts*buckets)
	err := x.Parallel(parts, func(_, part int) error {
		count := counts[part*buckets:][:buckets]
		const block = 256
		for start, end := part*n/parts, (part+1)*n/parts; start < end; start += block {
			if start%vector.BatchRows < block && x.Check() != nil {
				return x.Check()
			}
			found := assigned[start:min(start+block, end)]
			o.findBuckets(splitters, entries[start:], found)
			for _, bucket := range found {
				count[bucket]++
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	starts, at := make([]int, buckets+1), 0
	for bucket := range buckets {
		for part := range parts {
			count := &counts[part*buckets+bucket]
			*count, at = at, at+*count
		}
		starts[bucket+1] = at
	}
	return starts, x.Parallel(parts, func(_, part int) error {
		next := counts[part*buckets:][:buckets]
		for i := part * n / parts; i < (part+1)*n/parts; i++ {
			out[next[assigned[i]]] = entries[i]
			next[assigned[i]]++
		}
		return nil
	})
}

// findBuckets gives some entries the last splitter that is not after each, or 0. The splitters number a power of two.
// It takes each step of the search for all of them, so that no load waits for the one before.
func (o *order) findBuckets(splitters, entries []entry, buckets []uint16) {
	for step := uint16(len(splitters) / 2); step > 0; step /= 2 {
		for i, e := range entries[:len(buckets)] {
			splitter := &splitters[buckets[i]+step]
			after := vector.Count(splitter.word < e.word)
			if splitter.word == e.word {
				after = vector.Count(o.compare(*splitter, e) <= 0)
			}
			buckets[i] += step & -uint16(after)
		}
	}
}

// unknownBits stands for the bits that the first entry of a bucket shares with the one before.
const unknownBits = math.MaxUint8

// sort writes the rows of entries, which are in row order, sorted. Spare is scratch of the same length.
// Shared, unless empty, gets how many leading bits each entry has in common with the one before.
func (o *order) sort(entries, spare []entry, rows []int32, shared []uint8) {
	radixSort(entries, spare)
	if o.hasTails {
		eachTie(entries, spare, false, sortByTails)
	}
	for i := range shared {
		if i == 0 {
			shared[i] = unknownBits
		} else if differing := entries[i].word ^ entries[i-1].word; differing != 0 {
			shared[i] = uint8(bits.LeadingZeros64(differing))
		} else {
			shared[i] = uint8(64 + bits.LeadingZeros32(entries[i].tail^entries[i-1].tail))
		}
	}
	if len(o.rest) > 0 {
		ties := tiedRuns{order: o}
		eachTie(entries, spare, true, ties.add)
		ties.sort()
	}
	for i, e := range entries {
		rows[i] = e.row
	}
}

func sortByTails(run, spare []entry) {
	word := run[0].word
	for i := range run {
		run[i].word = uint64(run[i].tail)
	}
	radixSort(run, spare)
	for i := range run {
		run[i].word = word
	}
}
