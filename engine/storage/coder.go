package storage

import (
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/vector"
)

// maxDictionaryEntries keeps codes within two bytes. A column with more values is stored plainly.
const maxDictionaryEntries = tuning.MaxDictionary

// coder chooses between codes and plain strings for one column of a load.
type coder struct {
	// dict is nil when the column takes no codes.
	dict *vector.Dictionary
	// fresh is set when no published segment uses dict, so that it can still be sorted.
	fresh    bool
	overflow atomic.Bool

	// final is the dictionary that the table keeps, and renumbered maps dict's codes to its own.
	final      *vector.Dictionary
	renumbered []int32
}

func newCoders(t *Table) []*coder {
	coders := make([]*coder, len(t.dictionaries))
	for ordinal, dict := range t.dictionaries {
		coders[ordinal] = &coder{dict: dict}
		if typ := t.schema.Columns[ordinal].Type; t.rows == 0 && vector.EncodingOf(typ) == vector.Extents {
			coders[ordinal] = &coder{dict: vector.NewDictionary(typ), fresh: true}
		}
	}
	return coders
}

// encode is called concurrently, for each batch.
func (c *coder) encode(v *vector.Vector) *vector.Vector {
	if c.dict != nil && !c.overflow.Load() {
		if coded, ok := c.codes(v); ok {
			return coded
		}
		c.overflow.Store(true)
	}
	return plain(v)
}

func (c *coder) codes(v *vector.Vector) (*vector.Vector, bool) {
	own := v.Dictionary()
	if own == nil || own == c.dict || own.Len() > v.Len() {
		return c.dict.Encode(v, maxDictionaryEntries)
	}
	// The batch has codes of its own: translate each that it uses once.
	unused := slices.Repeat([]bool{true}, own.Len())
	switch v.Encoding() {
	case vector.Int8:
		markUsed(unused, vector.Data[int8](v), v.Nulls())
	case vector.Int16:
		markUsed(unused, vector.Data[int16](v), v.Nulls())
	default:
		markUsed(unused, new(vector.Buffer).Ints(v), v.Nulls())
	}
	entries := own.Entries().Slice(0, len(unused))
	coded, ok := c.dict.Encode(new(vector.Buffer).Relabel(entries, v.Type(), unused), maxDictionaryEntries)
	if !ok || coded.Dictionary() == nil {
		return c.dict.Encode(v, maxDictionaryEntries)
	}
	mapping := make([]int32, coded.Len())
	for i := range mapping {
		mapping[i] = int32(coded.Int(i))
	}
	return recode(v, c.dict, mapping), true
}

func markUsed[T vector.Integer](unused []bool, codes []T, nulls []bool) {
	for row, code := range codes {
		if nulls == nil || !nulls[row] {
			unused[code] = false
		}
	}
}

// settle returns the column's dictionary once every batch is encoded. A fresh one is sorted, so that
// its codes do not depend on which thread came first.
func (c *coder) settle() *vector.Dictionary {
	if c.dict == nil || c.overflow.Load() {
		return nil
	}
	c.final = c.dict
	if c.fresh {
		entries := c.dict.Entries()
		texts := make([]string, entries.Len())
		for i := range texts {
			texts[i] = entries.Text(i)
		}
		if !slices.IsSorted(texts) {
			c.final = vector.NewDictionary(entries.Type())
			c.final.Intern(slices.Sorted(slices.Values(texts))...)
			c.renumbered = c.final.Intern(texts...)
		}
	}
	return c.final
}

// dictionaryBytes returns what the dictionaries' strings take. A dictionary is copied as it grows, and when it is sorted.
func dictionaryBytes(coders []*coder) (bytes int) {
	const copies = 2
	for _, c := range coders {
		if c.dict != nil {
			bytes += copies * len(c.dict.Entries().Bytes())
		}
	}
	return bytes
}

// growth returns the bytes of text that finish will give an encoded batch.
func (c *coder) growth(v *vector.Vector) int {
	if v.Dictionary() == nil || c.final != nil {
		return 0
	}
	return new(vector.Buffer).Decode(v).Size()
}

// finish gives an encoded batch the form that settle chose.
func (c *coder) finish(v *vector.Vector) *vector.Vector {
	switch {
	case v.Dictionary() == nil || v.Dictionary() == c.final:
		return v
	case c.final == nil:
		return plain(v)
	}
	return recode(v, c.final, c.renumbered)
}

func recode(v *vector.Vector, dict *vector.Dictionary, mapping []int32) *vector.Vector {
	codes := make([]int16, v.Len())
	switch v.Encoding() {
	case vector.Int8:
		translate(codes, vector.Data[int8](v), mapping)
	case vector.Int16:
		translate(codes, vector.Data[int16](v), mapping)
	default:
		translate(codes, new(vector.Buffer).Ints(v), mapping)
	}
	return vector.FromCodes(dict, codes, v.Nulls())
}

func translate[T vector.Integer](out []int16, codes []T, mapping []int32) {
	for row, code := range codes {
		out[row] = int16(mapping[code])
	}
}

// plain returns v without codes, and without bytes that none of its rows uses.
func plain(v *vector.Vector) *vector.Vector {
	if v.Dictionary() == nil && cap(v.Bytes()) <= v.Size() {
		return v
	}
	return vector.Concat(v.Type(), new(vector.Buffer).Decode(v))
}
