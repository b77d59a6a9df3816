package simd

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkKernels gives each kernel's nanoseconds for a value, at each level, on a batch that is in cache.
func BenchmarkKernels(b *testing.B) {
	const n = maxFlags
	r := rand.New(rand.NewPCG(1, 2))
	values, others, all, out := make([]int32, n), make([]int32, n), make([]int32, n), make([]int32, n)
	wide, product, hashes, mixed, words, text := make([]int64, n), make([]int64, n), make([]uint64, n), make([]uint64, n), make([]uint64, n), make([]byte, n)
	for i := range n {
		values[i], others[i], all[i], hashes[i], words[i], text[i] = r.Int32N(64*n), r.Int32N(n), int32(i), r.Uint64(), r.Uint64(), 'a'+byte(r.IntN(26))
	}
	half := SelectRange(others, Range{Hi: n / 2}, true, all, make([]int32, n))
	for _, kernel := range []struct {
		name string
		run  func()
	}{
		{"range", func() { SelectRange(values, Range{Hi: 32 * n}, true, all, out) }},
		{"range of half", func() { SelectRange(values, Range{Hi: 32 * n}, true, half, out) }},
		{"less", func() { SelectLess(values, others, true, true, all, out) }},
		{"small bitmap", func() { SelectMembers(others, Bitmap{Words: words[:32]}, true, all, out) }},
		{"large bitmap", func() { SelectMembers(values, Bitmap{Words: words}, true, all, out) }},
		{"large bitmap of half", func() { SelectMembers(values, Bitmap{Words: words}, true, half, out) }},
		{"bloom", func() { SelectBloom(words, hashes, all, out) }},
		{"hash", func() { Mix(mixed, hashes) }},
		{"multiply", func() { Combine(Multiply, product, wide, values) }},
		{"pack", func() { AddScaled(mixed, values, 1, 3) }},
		{"sum", func() { Sum(values) }},
		{"bounds", func() { Bounds(wide) }},
		{"search", func() { IndexFrom(text, 0, "absent") }},
	} {
		atEachLevel(func() {
			b.Run(kernel.name+"/"+Name(), func(b *testing.B) {
				for b.Loop() {
					kernel.run()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/value")
			})
		})
	}
}
