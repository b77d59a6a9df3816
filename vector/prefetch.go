package vector

import "unsafe"

const cacheLine = 64

// Prefetch loads a word from each cache line of a vector that is about to be read in full. The loads
// depend on nothing, so their misses overlap, which those of a kernel's longer loop do not.
//
//go:noinline
func (v *Vector) Prefetch() (ignored byte) {
	data := unsafe.Slice((*byte)(v.data), v.n*v.enc.Width())
	for at := 0; at < len(data); at += cacheLine {
		ignored |= data[at]
	}
	return ignored
}

// PrefetchTexts is Prefetch for the first and last bytes of each string of the Extents encoding.
//
//go:noinline
func (v *Vector) PrefetchTexts() (ignored byte) {
	for _, e := range elements[Extent](v) {
		if at := e.Offset(); e.Len() > 0 {
			ignored |= v.bytes[at] | v.bytes[at+e.Len()-1]
		}
	}
	return ignored
}
