package simd

// Range is the integers from Lo to Hi, or with Outside set all the others.
type Range struct {
	Lo, Hi  int64
	Outside bool
}

// SelectRange selects the values in a range that is not empty, and whose ends T holds. Natural
// promises that neither the values nor the ends are negative.
func SelectRange[T Integer](values []T, r Range, natural bool, rows, out []int32) []int32 {
	n := 0
	if blocks := blocksToFlag(len(values), rows); blocks > 0 {
		var f flags
		flagOutside(address(values), address(f[:]), blocks, r.Lo, r.Hi, ones(!r.Outside), variantFor[T]())
		n, rows = f.keep(blocks, len(values), rows, out)
	} else if natural && lanesUsable(values, rows) {
		n, rows = lanesWithin(values, r, rows, out)
	}
	lo, width, flip := r.Lo, uint64(r.Hi-r.Lo), count(r.Outside)
	for _, row := range rows {
		out[n] = row
		n += count(uint64(int64(values[row])-lo) <= width) ^ flip
	}
	return out[:n]
}

// SelectLess selects the rows for which a < b is want. Natural promises that no value is negative.
func SelectLess[A, B Integer](a []A, b []B, want, natural bool, rows, out []int32) []int32 {
	b, n := b[:len(a)], 0
	if like, ok := sameAs[A](b); ok {
		if blocks := blocksToFlag(len(a), rows); blocks > 0 {
			var f flags
			flagLess(address(a), address(like), address(f[:]), blocks, ones(!want), variantFor[A]())
			n, rows = f.keep(blocks, len(a), rows, out)
		} else if natural && lanesUsable(a, rows) {
			n, rows = lanesLess(a, like, want, rows, out)
		}
	}
	for _, row := range rows {
		out[n] = row
		n += count(int64(a[row]) < int64(b[row]) == want)
	}
	return out[:n]
}

// SelectEqual selects the rows for which a == b is want.
func SelectEqual[A, B Integer](a []A, b []B, want bool, rows, out []int32) []int32 {
	b, n := b[:len(a)], 0
	if like, ok := sameAs[A](b); ok {
		if blocks := blocksToFlag(len(a), rows); blocks > 0 {
			var f flags
			flagEqual(address(a), address(like), address(f[:]), blocks, ones(!want), variantFor[A]())
			n, rows = f.keep(blocks, len(a), rows, out)
		}
	}
	for _, row := range rows {
		out[n] = row
		n += count(int64(a[row]) == int64(b[row]) == want)
	}
	return out[:n]
}

func sameAs[A, B Integer](b []B) ([]A, bool) {
	like, ok := any(b).([]A)
	return like, ok
}

// WorthWidening reports whether two vectors of n values are compared faster once they have one width.
func WorthWidening(n int, rows []int32) bool { return blocksToFlag(n, rows) > 0 }
