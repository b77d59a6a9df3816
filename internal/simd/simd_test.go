package simd

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// atEachLevel runs a test with each set of instructions that the processor has.
func atEachLevel(run func()) {
	defer func(best instructions) { level = best }(level)
	for ; level >= plain; level-- {
		run()
	}
}

// eachShape visits every length up to a few blocks, and some up to over a batch, each at its own alignment.
// The short lengths that end a block, or nearly do, get every alignment.
func eachShape(visit func(r *rand.Rand, n, offset int)) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 3*block + 2 {
		visit(r, n, n*7%block)
	}
	for offset := range block {
		visit(r, 2*block-1+offset%3, offset)
	}
	for _, n := range []int{1000, maxFlags - 1, maxFlags, maxFlags, maxFlags, maxFlags + 1, 3000} {
		visit(r, n, r.IntN(block))
	}
}

// random returns n values of random magnitude, at an offset into their memory.
func random[T Integer | uint64](r *rand.Rand, n, offset int, natural bool) []T {
	bits := 8 * int(unsafe.Sizeof(T(0)))
	values, dropped := make([]T, offset+n)[offset:], 64-[]int{bits, 2, 1 + r.IntN(bits)}[r.IntN(3)]
	for i := range values {
		values[i] = T(int64(r.Uint64()) >> dropped)
		if natural && values[i] < 0 {
			values[i] = ^values[i]
		}
	}
	return values
}

// checkSelection requires a kernel to select the rows that pass, at each level, into other memory and in place.
func checkSelection(t *testing.T, r *rand.Rand, n int, passes func(row int32) bool, kernel func(rows, out []int32) []int32) {
	t.Helper()
	for _, share := range []float64{1, 0.9, 0.3, 0.05} {
		var rows []int32
		for row := range int32(n) {
			if r.Float64() < share {
				rows = append(rows, row)
			}
		}
		want := slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return !passes(row) })
		atEachLevel(func() {
			fenced, own := append(make([]int32, len(rows)), -1), slices.Clone(rows)
			if !slices.Equal(want, kernel(rows, fenced[:len(rows):len(rows)])) || fenced[len(rows)] != -1 || !slices.Equal(want, kernel(own, own)) {
				t.Fatalf("%s selects wrongly from %d of %d rows", Name(), len(rows), n)
			}
		})
	}
}

func checkSelections[T Integer](t *testing.T) {
	eachShape(func(r *rand.Rand, n, offset int) {
		natural, want := r.IntN(2) == 0, r.IntN(2) == 0
		a, b, wide := random[T](r, n+2, offset, natural), random[T](r, n, r.IntN(block), natural), random[int64](r, n, 0, natural)
		span := Range{int64(min(a[n], a[n+1])), int64(max(a[n], a[n+1])), want}
		set := Bitmap{random[uint64](r, []int{0, 1, 17, 32, 33, 500}[r.IntN(6)], 0, false), span.Lo - r.Int64N(3000), want}
		a = a[:n]
		checkSelection(t, r, n, func(i int32) bool { return (int64(a[i]) >= span.Lo && int64(a[i]) <= span.Hi) != want },
			func(rows, out []int32) []int32 { return SelectRange(a, span, natural, rows, out) })
		checkSelection(t, r, n, func(i int32) bool { return a[i] < b[i] == want },
			func(rows, out []int32) []int32 { return SelectLess(a, b, want, natural, rows, out) })
		checkSelection(t, r, n, func(i int32) bool { return int64(a[i]) < wide[i] == want },
			func(rows, out []int32) []int32 { return SelectLess(a, wide, want, natural, rows, out) })
		checkSelection(t, r, n, func(i int32) bool { return a[i] == b[i] == want },
			func(rows, out []int32) []int32 { return SelectEqual(a, b, want, rows, out) })
		checkSelection(t, r, n, func(i int32) bool {
			key := uint64(int64(a[i]) - set.Lo)
			return (key/64 < uint64(len(set.Words)) && set.Words[key/64]>>(key%64)&1 != 0) != want
		}, func(rows, out []int32) []int32 { return SelectMembers(a, set, natural, rows, out) })
	})
}

func checkArithmetic[T Integer](t *testing.T) {
	eachShape(func(r *rand.Rand, n, offset int) {
		a, wide, words := random[T](r, n, offset, false), random[int64](r, n, r.IntN(block), false), random[uint64](r, n, offset, false)
		lo, factor := r.Int64(), r.Uint64()
		var results [][]int64
		atEachLevel(func() {
			least, greatest := Bounds(a)
			all, out := []int64{Sum(a), least, greatest}, make([]int64, offset+n)[offset:]
			Widen(out, a)
			all = append(all, out...)
			for op := range Multiply + 1 {
				Combine(op, out, a, wide)
				all = append(all, out...)
				Combine(op, out, wide, a)
				all = append(all, out...)
			}
			scaled := slices.Clone(words)
			AddScaled(scaled, a, lo, factor)
			for _, x := range scaled {
				all = append(all, int64(x))
			}
			results = append(results, all)
		})
		for _, result := range results {
			require.True(t, slices.Equal(results[len(results)-1], result), "%d values at offset %d", n, offset)
		}
	})
}

func TestEveryWidthAgreesAtEveryLevel(t *testing.T) {
	for i, check := range []func(*testing.T){
		checkSelections[int8], checkSelections[int16], checkSelections[int32], checkSelections[int64],
		checkArithmetic[int8], checkArithmetic[int16], checkArithmetic[int32], checkArithmetic[int64],
	} {
		t.Run(fmt.Sprint(i), check)
	}
}

func TestMembersDoNotWrapAround(t *testing.T) {
	values, set := slices.Repeat([]int32{-1 << 31, 1<<31 - 1}, block), Bitmap{Words: slices.Repeat([]uint64{1<<64 - 1}, 40), Lo: 1<<31 - 5}
	checkSelection(t, rand.New(rand.NewPCG(1, 2)), len(values), func(row int32) bool { return row%2 == 1 },
		func(rows, out []int32) []int32 { return SelectMembers(values, set, false, rows, out) })
}

func TestHashesShiftsAndBloomFiltersAgreeAtEveryLevel(t *testing.T) {
	eachShape(func(r *rand.Rand, n, offset int) {
		start, values, rows := random[uint64](r, n, offset, false), random[uint64](r, n, r.IntN(block), false), random[int32](r, n, offset, false)
		var hashes []uint64
		atEachLevel(func() {
			got, shifted := slices.Clone(start), make([]int32, n)
			Mix(got, values)
			if hashes == nil {
				hashes = got
			}
			Shift(shifted, rows, -7)
			for i := range n {
				require.True(t, hashes[i] == got[i] && shifted[i] == rows[i]-7, Name())
			}
		})
		words := make([]uint64, 1<<r.IntN(8))
		for _, hash := range hashes[:n/2] {
			words[hash%uint64(len(words))] |= BloomBits(hash)
		}
		checkSelection(t, r, n, func(row int32) bool { return BloomBits(hashes[row])&^words[hashes[row]%uint64(len(words))] == 0 },
			func(rows, out []int32) []int32 {
				picked := make([]uint64, len(rows))
				for i, row := range rows {
					picked[i] = hashes[row]
				}
				return SelectBloom(words, picked, rows, out)
			})
	})
}

func TestSearchFindsEveryOccurrence(t *testing.T) {
	eachShape(func(r *rand.Rand, n, offset int) {
		size := 1 + r.IntN(9)
		text := make([]byte, offset+n+size)[offset:]
		for i := range text {
			text[i] = "ab\x00\xff"[r.IntN(2+n%3)]
		}
		text, literal := text[:n], text[n:]
		atEachLevel(func() {
			for at, want := 0, 0; want >= 0; at = want + 1 {
				want = bytes.Index(text[at:], literal)
				if want >= 0 {
					want += at
				}
				require.Equal(t, want, IndexFrom(text, at, string(literal)), Name())
			}
		})
	})
}
