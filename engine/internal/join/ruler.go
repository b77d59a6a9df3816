package join

import (
	"math"
	"sort"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// farthest bounds the numbers of build values, so that one beyond, and its negation, still fit.
const farthest = math.MaxInt64 - 2

// ruler gives values numbers that compare with those of some build values exactly as the values do.
type ruler struct {
	// marks are the distinct build values, in order. It is nil when the values are their own numbers.
	marks *vector.Vector
}

// newRuler returns the ruler for some build values, and their numbers. That of a NULL is arbitrary.
func newRuler(x *exec.Context, account *exec.Account, values *vector.Vector) (r ruler, numbers []int64, err error) {
	if err := account.Grow(8 * values.Len()); err != nil {
		return r, nil, err
	}
	lo, hi := values.Bounds()
	if values.Type().IsFloat() || values.Encoding().IsInt() && values.Dictionary() == nil && lo >= -farthest && hi <= farthest {
		return r, r.measure(values, nil), nil
	}

	order, err := sorting.Rows(x, []sorting.Key{{Values: values}}, values.Len(), account)
	if err != nil {
		return r, nil, err
	}
	// The marks get the odd numbers, and any other value the even one between two.
	numbers = make([]int64, values.Len())
	distinct := order[:0]
	for _, row := range order {
		if values.IsNull(int(row)) {
			break
		}
		if len(distinct) == 0 || vector.Compare(values, int(distinct[len(distinct)-1]), values, int(row)) != 0 {
			distinct = append(distinct, row)
		}
		numbers[row] = int64(2*len(distinct) - 1)
	}
	r.marks = values.Gather(distinct)
	return r, numbers, account.Grow(r.marks.Size())
}

// measure returns the numbers of some values, in the memory of numbers if that will do.
func (r ruler) measure(v *vector.Vector, numbers []int64) []int64 {
	numbers = vector.Resize(numbers, v.Len())
	switch {
	case r.marks != nil:
		for i := range numbers {
			if v.IsNull(i) {
				continue
			}
			at, found := sort.Find(r.marks.Len(), func(mark int) int { return vector.Compare(v, i, r.marks, mark) })
			numbers[i] = int64(2*at + vector.Count(found))
		}
	case v.Type().IsFloat():
		for i, x := range vector.Data[float64](v) {
			numbers[i] = min(types.OrderedFloat(x), farthest)
		}
	case v.Encoding() == vector.Int128:
		for i, x := range vector.Data[types.Int128](v) {
			numbers[i] = int64(x.Sign()) * (farthest + 1)
			if x.IsInt64() {
				numbers[i] = withinReach(x.Int64())
			}
		}
	default:
		v.CopyInts(numbers)
		for i, x := range numbers {
			numbers[i] = withinReach(x)
		}
	}
	return numbers
}

func withinReach(x int64) int64 { return max(min(x, farthest+1), -farthest-1) }
