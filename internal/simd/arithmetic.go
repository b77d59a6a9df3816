package simd

import "math"

// Widen copies values to out.
func Widen[T Integer](out []int64, values []T) {
	out = out[:len(values)]
	blocks := blocksIn(len(values))
	if blocks > 0 {
		widen(address(values), address(out), blocks, variantFor[T]())
	}
	for i := blocks * block; i < len(values); i++ {
		out[i] = int64(values[i])
	}
}

// Operation is one of + - and *.
type Operation uint8

// The operations.
const (
	Add Operation = iota
	Subtract
	Multiply
)

// Combine fills out with a op b, which wraps on overflow. Out is neither operand.
func Combine[A, B Integer](op Operation, out []int64, a []A, b []B) {
	a, b = a[:len(out)], b[:len(out)]
	if blocks := blocksIn(len(out)); blocks > 0 {
		left, wide := sameAs[int64](a)
		if !wide {
			left = out
			widen(address(a), address(left), blocks, variantFor[A]())
		}
		switch op {
		case Add:
			add(address(left), address(b), address(out), blocks, variantFor[B]())
		case Subtract:
			subtract(address(left), address(b), address(out), blocks, variantFor[B]())
		default:
			multiply(address(left), address(b), address(out), blocks, variantFor[B]())
		}
		out = out[blocks*block:]
		a, b = a[blocks*block:][:len(out)], b[blocks*block:][:len(out)]
	}
	switch op {
	case Add:
		for i := range out {
			out[i] = int64(a[i]) + int64(b[i])
		}
	case Subtract:
		for i := range out {
			out[i] = int64(a[i]) - int64(b[i])
		}
	default:
		for i := range out {
			out[i] = int64(a[i]) * int64(b[i])
		}
	}
}

// AddScaled adds (value - lo) * factor to each element of out.
func AddScaled[T Integer](out []uint64, values []T, lo int64, factor uint64) {
	values = values[:len(out)]
	blocks := blocksIn(len(out))
	if blocks > 0 {
		addScaled(address(values), address(out), blocks, lo, factor, variantFor[T]())
	}
	for i := blocks * block; i < len(out); i++ {
		out[i] += uint64(int64(values[i])-lo) * factor
	}
}

// Shift writes each value plus a constant to out.
func Shift(out, values []int32, by int32) {
	out = out[:len(values)]
	blocks := blocksIn(len(values))
	if blocks > 0 {
		shift(address(values), address(out), blocks, int(by), variantFor[int32]())
	}
	for i := blocks * block; i < len(values); i++ {
		out[i] = values[i] + by
	}
}

// maxLanes is how many integers of 64 bits the widest register holds.
const maxLanes = 8

// Sum returns the total of values, which wraps on overflow.
func Sum[T Integer](values []T) (total int64) {
	if blocks := blocksIn(len(values)); blocks > 0 {
		var totals [maxLanes]int64
		sum(address(values), address(totals[:]), blocks, variantFor[T]())
		total, values = Sum(totals[:]), values[blocks*block:]
	}
	for _, x := range values {
		total += int64(x)
	}
	return total
}

// Bounds returns the least and the greatest of values. With none, lo > hi.
func Bounds[T Integer](values []T) (lo, hi int64) {
	lo, hi = math.MaxInt64, math.MinInt64
	if blocks := blocksIn(len(values)); blocks > 0 {
		var least, greatest [maxLanes]int64
		for lane := range least {
			least[lane], greatest[lane] = lo, hi
		}
		bounds(address(values), address(least[:]), address(greatest[:]), blocks, variantFor[T]())
		for lane := range least {
			lo, hi = min(lo, least[lane]), max(hi, greatest[lane])
		}
		values = values[blocks*block:]
	}
	for _, x := range values {
		lo, hi = min(lo, int64(x)), max(hi, int64(x))
	}
	return lo, hi
}
