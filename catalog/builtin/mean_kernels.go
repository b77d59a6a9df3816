package builtin

import (
	"cmp"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// means divides sums by counts. A count is 0 only where the sum is NULL.
func means(buf *vector.Buffer, states []*vector.Vector) (_ *vector.Vector, err error) {
	sums, counts := states[0], states[1]
	rows := func(i int) int64 { return max(counts.Digits(i).Int64(), 1) }
	switch t := meanType(sums.Type()); t {
	case types.Float64:
		out := vector.Reserve[float64](buf, t, vector.Float64, sums.Len())
		for i, sum := range vector.Data[float64](sums) {
			out[i] = sum / float64(rows(i))
		}
		return buf.Finish(sums.Nulls()), nil
	case types.Numeric:
		out := vector.Reserve[types.Number](buf, t, vector.Numbers, sums.Len())
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = sums.Number(i).Arith(types.Divide, whole(rows(i)))
		}
		return buf.FinishNumbers(sums.Nulls()), err
	default:
		out := vector.NewBuilder(t)
		for i := 0; i < sums.Len() && err == nil; i++ {
			var v types.Value
			v, err = mean(sums.Value(i), rows(i), t)
			out.Append(v)
		}
		return out.View(), err
	}
}

// mergedMeans adds up partial sums and partial counts.
type mergedMeans [2]catalog.Groups

func newMergedMeans(signature catalog.Signature) catalog.Groups {
	sums := sumKernel(signature)
	if sums == nil {
		return nil
	}
	return &mergedMeans{sums, sumKernel(returns(types.Int64, types.Int64))}
}

func (m *mergedMeans) Resize(n int) {
	m[0].Resize(n)
	m[1].Resize(n)
}

func (m *mergedMeans) Size() int { return m[0].Size() + m[1].Size() }

func (m *mergedMeans) Add(ids []int32, args []*vector.Vector) error {
	return cmp.Or(m[0].Add(ids, args[:1]), m[1].Add(ids, args[1:]))
}

func (m *mergedMeans) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*mergedMeans)
	return cmp.Or(m[0].Merge(parts[0], from, to), m[1].Merge(parts[1], from, to))
}

func (m *mergedMeans) Result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error) {
	sums, sumsErr := m[0].Result(new(vector.Buffer), start, end, empty)
	counts, countsErr := m[1].Result(new(vector.Buffer), start, end, nil)
	if err := cmp.Or(sumsErr, countsErr); err != nil {
		return nil, err
	}
	return means(buf, []*vector.Vector{sums, counts})
}
