package vector

import "github.com/riffle/riffle/types"

// MinMax returns the least and greatest values, or two NULLs when every row is NULL.
// Opaque values are ordered by their bytes.
func (v *Vector) MinMax() (least, greatest types.Value) {
	switch {
	case v.dict != nil:
		return v.usedEntries().MinMax()
	case v.enc.IsInt():
		lo, hi := v.IntRange()
		if lo > hi {
			return types.Null, types.Null
		}
		ends := wrap(v.typ, Int64, []int64{lo, hi}, nil)
		return ends.Value(0), ends.Value(1)
	case v.enc == Extents:
		extents := elements[Extent](v)
		return v.extremes(func(i, j int) bool { return extents[i].In(v.bytes) < extents[j].In(v.bytes) })
	}
	return v.extremes(func(i, j int) bool { return types.Compare(v.Value(i), v.Value(j)) < 0 })
}

func (v *Vector) extremes(less func(i, j int) bool) (least, greatest types.Value) {
	lo, hi := -1, -1
	for i := range v.n {
		switch {
		case v.IsNull(i):
		case lo < 0:
			lo, hi = i, i
		case less(i, lo):
			lo = i
		case less(hi, i):
			hi = i
		}
	}
	if lo < 0 {
		return types.Null, types.Null
	}
	return v.Value(lo), v.Value(hi)
}

func (v *Vector) usedEntries() *Vector {
	seen := make([]bool, v.hi+1)
	var codes []int32
	for i := range v.n {
		if code := v.Int(i); !seen[code] && !v.IsNull(i) {
			seen[code] = true
			codes = append(codes, int32(code))
		}
	}
	return v.dict.Entries().Gather(codes)
}
