// Package simd has the loops that gain from vector instructions. Each has a plain Go twin, which
// also takes the elements that do not fill a block. The processor's best set of instructions is
// chosen at run time, and the purego build tag leaves out the assembly.
package simd

import "unsafe"

//go:generate go -C generator run . -out ../kernels_amd64.s -stubs ../kernels_amd64.gen.go -pkg simd

// Integer is an element of a kernel.
type Integer interface {
	int8 | int16 | int32 | int64
}

// instructions is a set of vector instructions. Each processor that has one has the earlier ones.
type instructions int

const (
	plain instructions = iota
	avx2
	avx512
)

// level changes only in tests.
var level = detect()

// Name returns the instructions in use: "AVX-512", "AVX2" or "plain Go".
func Name() string { return [...]string{"plain Go", "AVX2", "AVX-512"}[level] }

// block is how many elements the assembly takes in each turn.
const block = 64

// blocksIn returns how many blocks the assembly takes of n elements. It must not be called for none.
func blocksIn(n int) int {
	if level == plain {
		return 0
	}
	return n / block
}

// variantFor numbers a kernel's code for the instructions in use and the size of T.
func variantFor[T Integer | uint64]() int { return 16*int(level) + int(unsafe.Sizeof(T(0))) }

func address[T Integer | uint64 | byte](s []T) *byte {
	return (*byte)(unsafe.Pointer(unsafe.SliceData(s)))
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// ones returns all ones for true, and otherwise 0.
func ones(b bool) uint64 { return -uint64(count(b)) }
