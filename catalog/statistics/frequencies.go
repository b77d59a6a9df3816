package statistics

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	maxCommonValues  = 100
	histogramBuckets = 100
	// commonRatio is how many times as frequent as the average of the rest a common value is.
	commonRatio = 1.25
	// chanceOdds is the odds against a column of evenly spread values seeming to have a common one.
	chanceOdds = 10
)

// frequencies holds distinct values in ascending order, with how often each was seen.
type frequencies struct {
	values *vector.Vector
	counts []int
	total  int
}

// countAll counts every row of a column with a small domain.
func (c *column) countAll(ctx context.Context, d domain) frequencies {
	counted := &keyCounts{index: &keyIndex{lo: d.lo, size: int(d.span) + 2}, counts: make([]uint32, d.span+2)}
	counts := counted.counts[1:]
	c.eachInts(ctx, func(values []int64) {
		for _, value := range values {
			counts[value-d.lo]++
		}
	})
	if c.typ.IsInteger() || c.typ == types.Date {
		c.counted = counted
	}
	present, distinct := make([]int64, len(counts)), 0
	for offset, count := range counts {
		present[distinct] = d.lo + int64(offset)
		distinct += int(min(count, 1))
	}
	present = present[:distinct]
	f := frequencies{counts: make([]int, 0, distinct)}
	if d.dict != nil {
		entries := d.dict.Entries()
		order := comparer(entries)
		slices.SortFunc(present, func(a, b int64) int { return order(int32(a), int32(b)) })
		f.values = vector.FromCodes(d.dict, present, nil)
	} else {
		f.values = vector.FromInts(c.typ, present, nil)
	}
	for _, value := range present {
		f.counts = append(f.counts, int(counts[value-d.lo]))
		f.total += int(counts[value-d.lo])
	}
	return f
}

func countSample(sample *vector.Vector) frequencies {
	rows := make([]int32, 0, sample.Len())
	for i := range sample.Len() {
		if !sample.IsNull(i) {
			rows = append(rows, int32(i))
		}
	}
	if sample.Encoding().IsInt() && sample.Dictionary() == nil {
		return countInts(sample, rows)
	}
	order := comparer(sample)
	slices.SortFunc(rows, order)
	f := frequencies{total: len(rows)}
	var firsts []int32
	for i, row := range rows {
		if i == 0 || order(rows[i-1], row) != 0 {
			firsts, f.counts = append(firsts, row), append(f.counts, 0)
		}
		f.counts[len(f.counts)-1]++
	}
	f.values = sample.Gather(firsts)
	return f
}

func countInts(sample *vector.Vector, rows []int32) frequencies {
	ints := make([]int64, len(rows))
	sample.Gather(rows).CopyInts(ints)
	radixSort(ints)
	f := frequencies{total: len(ints), counts: make([]int, 0, len(ints))}
	for i, value := range ints {
		if i == 0 || value != ints[i-1] {
			f.counts = append(f.counts, 0)
		}
		f.counts[len(f.counts)-1]++
	}
	f.values = vector.FromInts(sample.Type(), slices.Compact(ints), nil)
	return f
}

// radixSort is several times as fast as slices.Sort on a sample, which shows in the load of a small table.
func radixSort(ints []int64) {
	const digitBits = 11
	if len(ints) < 1<<digitBits/8 {
		slices.Sort(ints)
		return
	}
	lo, from, to := slices.Min(ints), ints, make([]int64, len(ints))
	for shift, width := 0, bits.Len64(uint64(slices.Max(ints)-lo)); shift < width; shift += digitBits {
		var starts [1<<digitBits + 1]int32
		for _, value := range from {
			starts[uint64(value-lo)>>shift%(1<<digitBits)+1]++
		}
		for i := 1; i < len(starts); i++ {
			starts[i] += starts[i-1]
		}
		for _, value := range from {
			at := &starts[uint64(value-lo)>>shift%(1<<digitBits)]
			to[*at] = value
			*at++
		}
		from, to = to, from
	}
	copy(ints, from)
}

// comparer orders the rows of a vector that are not NULL.
func comparer(v *vector.Vector) func(a, b int32) int {
	switch t := v.Type(); {
	case t.Storage() == types.AsBytes && t.Opaque == nil:
		return func(a, b int32) int { return strings.Compare(v.Text(int(a)), v.Text(int(b))) }
	case t.IsFloat():
		floats := vector.Data[float64](v)
		return func(a, b int32) int { return types.CompareFloats(floats[a], floats[b]) }
	default:
		return func(a, b int32) int { return t.Compare(v.Value(int(a)), v.Value(int(b))) }
	}
}

// common peels off the most frequent value for as long as it stands out from those that remain.
// present is the share of the table's rows that are not NULL.
func (f frequencies) common(distinct, present float64, exact bool) []catalog.CommonValue {
	var common []catalog.CommonValue
	rest, few := float64(f.total), exact && len(f.counts) <= maxCommonValues
	for _, i := range f.mostFrequent() {
		count := float64(f.counts[i])
		rest, distinct = rest-count, distinct-1
		average := rest / max(distinct, 1)
		if distinct < 1 || count <= commonRatio*average || !few && mayBeChance(count, average, distinct) {
			break
		}
		common = append(common, catalog.CommonValue{Value: f.values.Value(i), Fraction: present * count / float64(f.total)})
	}
	return common
}

// mostFrequent returns the positions of the most repeated values, commonest first.
func (f frequencies) mostFrequent() []int {
	var top []int
	least := 1
	for i, count := range f.counts {
		if count <= least {
			continue
		}
		at := sort.Search(len(top), func(j int) bool { return f.counts[top[j]] < count })
		top = slices.Insert(top, at, i)
		if len(top) > maxCommonValues {
			top = top[:maxCommonValues]
			least = f.counts[top[maxCommonValues-1]]
		}
	}
	return top
}

// mayBeChance applies Chernoff's bound on a Poisson count to the luckiest of that many values.
func mayBeChance(count, average, distinct float64) bool {
	return count*math.Log(count/average)-(count-average) < math.Log(chanceOdds*distinct)
}

func (f frequencies) histogram() []types.Value {
	if f.total < 2 {
		return nil
	}
	buckets := min(histogramBuckets, f.total-1)
	bounds := make([]types.Value, buckets+1)
	at, before := 0, 0
	for i := range bounds {
		for rank := i * (f.total - 1) / buckets; before+f.counts[at] <= rank; at++ {
			before += f.counts[at]
		}
		bounds[i] = f.values.Value(at)
	}
	return bounds
}
