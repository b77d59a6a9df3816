package builtin

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// ranking holds values, and finds the one of a given rank. Where the type allows, it holds them as
// integers in the same order, and then needs no sort.
type ranking struct {
	interruptible
	of      types.Type
	numbers []int64
	values  []types.Value
	text    int
	sorted  bool
}

// valueBytes is the size of a types.Value, without its text.
const valueBytes = int(unsafe.Sizeof(types.Value{}))

// Size returns the bytes held.
func (r *ranking) Size() int { return 8*cap(r.numbers) + valueBytes*cap(r.values) + r.text }

func (r *ranking) len() int { return len(r.numbers) + len(r.values) }

func (r *ranking) numeric() bool {
	return r.of.IsFloat() || vector.EncodingOf(r.of) == vector.Int64 && r.of.Precision <= types.WordDigits
}

// flipNegative turns the bits of a float into an integer in the same order, and back.
func flipNegative(x int64) int64 { return x ^ int64(uint64(x>>63)>>1) }

func floatNumber(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	return flipNegative(int64(math.Float64bits(x)))
}

func (r *ranking) add(v types.Value) {
	r.sorted = false
	// The smaller steps of append would copy too often.
	if r.numeric() && len(r.numbers) == cap(r.numbers) {
		r.numbers = slices.Grow(r.numbers, len(r.numbers))
	} else if !r.numeric() && len(r.values) == cap(r.values) {
		r.values = slices.Grow(r.values, len(r.values))
	}
	switch {
	case r.of.IsFloat():
		r.numbers = append(r.numbers, floatNumber(v.Float()))
	case r.numeric():
		r.numbers = append(r.numbers, v.Int())
	default:
		r.values, r.text = append(r.values, v), r.text+len(v.Text())
	}
}

// numbersOf returns the integers that stand for numeric values.
func numbersOf(v *vector.Vector, numbers []int64) []int64 {
	numbers = vector.Resize(numbers, v.Len())
	switch {
	case v.Encoding().IsInt():
		v.CopyInts(numbers)
	case v.Encoding() == vector.Float64:
		for i, x := range vector.Data[float64](v) {
			numbers[i] = floatNumber(x)
		}
	default:
		for i := range numbers {
			numbers[i] = v.Digits(i).Int64()
		}
	}
	return numbers
}

func (r *ranking) merge(other *ranking) {
	r.numbers, r.values, r.text, r.sorted = append(r.numbers, other.numbers...), append(r.values, other.values...), r.text+other.text, false
}

func (r *ranking) sort() {
	if !r.sorted {
		r.sortNumbers(r.numbers)
		slices.SortFunc(r.values, checked(r.interruptible, len(r.values), r.of.Compare))
	}
	r.sorted = true
}

// differsFromPrevious is for sorted values.
func (r *ranking) differsFromPrevious(rank int) bool {
	if r.numbers == nil {
		return r.of.Compare(r.values[rank-1], r.values[rank]) != 0
	}
	// The zeros of floats are -1 and 0.
	before, number := r.numbers[rank-1], r.numbers[rank]
	return before != number && (before != -1 || number != 0 || !r.of.IsFloat())
}

// ranked returns the value that would be at a position if all were in ascending order.
func (r *ranking) ranked(rank int) types.Value {
	if !r.numeric() {
		if !r.sorted {
			placeValue(r.values, rank, checked(r.interruptible, len(r.values), r.of.Compare))
		}
		return r.values[rank]
	}
	if !r.sorted {
		placeRank(r.numbers, rank)
	}
	if r.of.IsFloat() {
		return r.of.FromFloat(math.Float64frombits(uint64(flipNegative(r.numbers[rank]))))
	}
	return r.of.FromInt(r.numbers[rank])
}

// placeRank puts at a position the number that sorting would, by quickselect around random pivots.
func placeRank(numbers []int64, rank int) {
	for len(numbers) > 1 {
		pivot := numbers[rand.IntN(len(numbers))]
		less := moveToFront(numbers, pivot, 0)
		if rank < less {
			numbers = numbers[:less]
			continue
		}
		// Without setting aside the equal ones, a range of only those would never shrink.
		if less == 0 {
			less = moveToFront(numbers, pivot, 1)
			if rank < less {
				return
			}
		}
		numbers, rank = numbers[less:], rank-less
	}
}

// placeValue is placeRank for any values.
func placeValue(values []types.Value, rank int, compare func(a, b types.Value) int) {
	for len(values) > 1 {
		pivot, low, high := values[rand.IntN(len(values))], 0, len(values)-1
		for low <= high {
			for compare(values[low], pivot) < 0 {
				low++
			}
			for compare(values[high], pivot) > 0 {
				high--
			}
			if low <= high {
				values[low], values[high] = values[high], values[low]
				low, high = low+1, high-1
			}
		}
		switch {
		case rank <= high:
			values = values[:high+1]
		case rank >= low:
			values, rank = values[low:], rank-low
		default:
			return
		}
	}
}

// moveToFront returns how many numbers it moved: those below the pivot, and if orEqual is 1 those equal to it.
func moveToFront(numbers []int64, pivot int64, orEqual int) int {
	n := 0
	for i, x := range numbers {
		numbers[i], numbers[n] = numbers[n], x
		n += vector.Count(x < pivot) | vector.Count(x == pivot)&orEqual
	}
	return n
}
