package sorting

import (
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
	if err := account.Grow(n * bytesPerRow); err != nil {
		return nil, err
	}
	defer account.Release(n * (bytesPerRow - 4))
	if n < 2*bucketRows {
		return serialRows(list, n), nil
	}
	fields, o := normalize(list)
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
		o.sort(spare[start:end], entries[start:end], rows[start:end])
		return nil
	})
}

// serialRows is Rows on the calling goroutine.
func serialRows(list []Key, n int) []int32 {
	fields, o := normalize(list)
	entries, rows := make([]entry, 2*n), make([]int32, n)
	encode(fields, 0, entries[:n], make([]uint64, n))
	o.sort(entries[:n], entries[n:], rows)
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
		for i := part * n / parts; i < (part+1)*n/parts; i++ {
			if i%vector.BatchRows == 0 && x.Check() != nil {
				return x.Check()
			}
			bucket := o.bucket(splitters, entries[i])
			assigned[i] = uint16(bucket)
			count[bucket]++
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

// bucket returns the last splitter that is not after e, or 0. The splitters number a power of two.
func (o *order) bucket(splitters []entry, e entry) int {
	at := 0
	for step := len(splitters) / 2; step > 0; step /= 2 {
		splitter := splitters[at+step]
		after := vector.Count(splitter.word < e.word)
		if splitter.word == e.word {
			after = vector.Count(o.compare(splitter, e) <= 0)
		}
		at += step & -after
	}
	return at
}

// sort writes the rows of entries, which are in row order, sorted. Spare is scratch of the same length.
func (o *order) sort(entries, spare []entry, rows []int32) {
	radixSort(entries, spare)
	ties := tiedRuns{order: o}
	switch {
	case o.hasTails:
		eachTie(entries, spare, func(run, spare []entry) {
			for i := range run {
				run[i].word = uint64(run[i].tail)
			}
			radixSort(run, spare)
			if len(o.rest) > 0 {
				eachTie(run, spare, ties.add)
			}
		})
	case len(o.rest) > 0:
		eachTie(entries, spare, ties.add)
	}
	ties.sort()
	for i, e := range entries {
		rows[i] = e.row
	}
}
