package vector

import (
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/types"
)

// Dictionary numbers distinct strings from 0, in the order of their arrival. It only grows, so a
// code stays valid for good, and it may be read and extended concurrently.
type Dictionary struct {
	typ       types.Type
	published atomic.Pointer[entries]

	mu      sync.Mutex
	extents []Extent
	bytes   []byte
	hashes  []uint64
	longest int
	// slots is an open-addressed table of code + 1.
	slots []int32
}

type entries struct {
	values  Vector
	hashes  []uint64
	longest int
}

const minDictionarySlots = 16

// NewDictionary returns an empty dictionary of text, bytea or opaque values.
func NewDictionary(t types.Type) *Dictionary {
	d := &Dictionary{typ: t, slots: make([]int32, minDictionarySlots)}
	d.publish()
	return d
}

// Entries returns the strings so far, indexed by code.
func (d *Dictionary) Entries() *Vector { return &d.published.Load().values }

// Hashes returns HashText of the strings so far, indexed by code.
func (d *Dictionary) Hashes() []uint64 { return d.published.Load().hashes }

// Len returns the number of strings so far.
func (d *Dictionary) Len() int { return d.Entries().n }

// Intern returns the code of each string, copying in those that are new.
func (d *Dictionary) Intern(values ...string) []int32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	codes := make([]int32, len(values))
	for i, s := range values {
		codes[i] = d.intern(s)
	}
	return codes
}

// Encode returns v's strings as codes. It adds nothing and reports false when that would take the
// dictionary over limit entries.
func (d *Dictionary) Encode(v *Vector, limit int) (*Vector, bool) {
	if v.dict == d {
		return v, true
	}
	// Numbering the rows privately first keeps the lock for the distinct strings alone.
	local := &Dictionary{slots: make([]int32, minDictionarySlots)}
	codes := make([]int32, v.n)
	for i := range codes {
		if !v.IsNull(i) {
			codes[i] = local.intern(v.Text(i))
			if len(local.extents) > limit {
				return nil, false
			}
		}
	}
	shared, ok := d.absorb(local, limit)
	if !ok {
		return nil, false
	}
	if len(shared) > 0 {
		gather(codes, shared, codes)
	}
	return FromCodes(d, codes, v.nulls), true
}

// absorb adds the strings of another dictionary and returns their codes, unless they are too many.
func (d *Dictionary) absorb(other *Dictionary, limit int) ([]int32, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	added := 0
	for code, e := range other.extents {
		if *d.slot(e.In(other.bytes), other.hashes[code]) == 0 {
			added++
		}
	}
	if added > 0 && len(d.extents)+added > limit {
		return nil, false
	}
	codes := make([]int32, len(other.extents))
	for code, e := range other.extents {
		codes[code] = d.intern(e.In(other.bytes))
	}
	d.publish()
	return codes, true
}

func (d *Dictionary) slot(s string, hash uint64) *int32 {
	mask := uint64(len(d.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		code := d.slots[at] - 1
		if code < 0 || d.hashes[code] == hash && d.extents[code].In(d.bytes) == s {
			return &d.slots[at]
		}
	}
}

func (d *Dictionary) intern(s string) int32 {
	hash := HashText(s)
	slot := d.slot(s, hash)
	if *slot != 0 {
		return *slot - 1
	}
	d.extents = append(d.extents, NewExtent(len(d.bytes), len(s)))
	d.bytes = append(d.bytes, s...)
	d.hashes = append(d.hashes, hash)
	d.longest = max(d.longest, len(s))
	*slot = int32(len(d.extents))
	if 2*len(d.extents) > len(d.slots) {
		d.slots = make([]int32, 4*len(d.slots))
		for code, e := range d.extents {
			*d.slot(e.In(d.bytes), d.hashes[code]) = int32(code + 1)
		}
	}
	return int32(len(d.extents) - 1)
}

func (d *Dictionary) publish() {
	values := Vector{typ: d.typ, enc: Extents, n: len(d.extents), data: pointer(d.extents), bytes: d.bytes}
	d.published.Store(&entries{values: values, hashes: d.hashes, longest: d.longest})
}
