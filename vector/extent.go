package vector

import (
	"hash/maphash"
	"unsafe"

	"github.com/riffle/riffle/types"
)

// Extent places a string in a vector's bytes: an offset and a length. Unlike a list of offsets,
// extents can be gathered or narrowed without touching the bytes.
type Extent uint64

const lengthBits = 28

// MaxStringLength is the most bytes that one value holds. Given a longer one, the functions of this
// package panic with a *types.Error.
const MaxStringLength = 1<<lengthBits - 1

// NewExtent returns the extent of length bytes at an offset.
func NewExtent(offset, length int) Extent {
	if length > MaxStringLength {
		panic(errTooLong())
	}
	return Extent(offset)<<lengthBits | Extent(length)
}

//go:noinline
func errTooLong() error {
	return types.Errorf(types.LimitExceeded, "a string is longer than %d bytes", MaxStringLength)
}

// Offset returns where the string starts.
func (e Extent) Offset() int { return int(e >> lengthBits) }

// Len returns the string's length in bytes.
func (e Extent) Len() int { return int(e & MaxStringLength) }

// In returns the string, without copying it.
func (e Extent) In(bytes []byte) string {
	s := bytes[e.Offset():][:e.Len()]
	return *(*string)(unsafe.Pointer(&s))
}

var textSeed = maphash.MakeSeed()

// HashText hashes a string as dictionaries do. Hashes differ between processes.
func HashText(s string) uint64 { return maphash.String(textSeed, s) }

// TooLong returns the error for a result that would be over MaxStringLength.
func TooLong() error {
	return types.Errorf(types.LimitExceeded, "the result would be longer than the limit of %d bytes for one value", MaxStringLength)
}
