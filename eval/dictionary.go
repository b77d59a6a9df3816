package eval

import (
	"bytes"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// dictionaryColumn returns the column of strings that is all that s depends on, or nil. When that
// column holds codes, s is computed once for each entry.
func (sc *scope) dictionaryColumn(s *operators.Scalar) *operators.Scalar {
	if sc.plain || s.Volatile() || s.Cols().Len() != 1 || s.AsColumn() != 0 {
		return nil
	}
	for s.AsColumn() == 0 {
		s = s.Args[slices.IndexFunc(s.Args, func(arg *operators.Scalar) bool { return !arg.Cols().Empty() })]
	}
	if vector.EncodingOf(s.Type) != vector.Extents {
		return nil
	}
	return s
}

// entryCache holds a scalar's results for the entries of one dictionary.
type entryCache struct {
	s      *operators.Scalar
	scope  scope
	kernel kernel

	dict    *vector.Dictionary
	results *vector.Builder
	// slots holds, for each code, 1 + its position in results, or 0. So does nullSlot for NULL.
	slots    []int32
	nullSlot int32
	// complete counts the first codes, which all have results.
	complete int
	// lazy is set when entries that no row uses must not be tried.
	lazy bool

	missing, positions []int32
	entries            vector.Buffer
}

func newEntryCache(s, column *operators.Scalar, in Input) *entryCache {
	in.Cols = operators.ColList{column.AsColumn()}
	c := &entryCache{s: s, scope: scope{in: in, plain: true}, lazy: !s.Safe()}
	c.kernel = c.scope.compile(s)
	return c
}

// cover readies the cache for v, and reports whether it has results for every code that v may hold.
// It computes them all at once if that costs about as much as one pass over the rows.
func (c *entryCache) cover(v *vector.Vector, rows int) bool {
	if c.dict != v.Dictionary() {
		c.dict, c.results, c.slots, c.nullSlot, c.complete = v.Dictionary(), vector.NewBuilder(c.s.Type), nil, 0, 0
	}
	_, hi := v.Bounds()
	size := int(hi) + 1
	if size > len(c.slots) {
		c.slots = append(c.slots, make([]int32, size-len(c.slots))...)
	}
	if size > c.complete && !c.lazy && size-c.complete <= rows {
		c.missing = c.missing[:0]
		for code := c.complete; code < size; code++ {
			if c.slots[code] == 0 {
				c.missing = append(c.missing, int32(code))
			}
		}
		c.lazy = c.computeMissing() != nil
	}
	for c.complete < len(c.slots) && c.slots[c.complete] != 0 {
		c.complete++
	}
	return size <= c.complete
}

func (c *entryCache) computeMissing() error {
	if len(c.missing) == 0 {
		return nil
	}
	first := int32(c.results.Len())
	err := c.compute(c.entries.Gather(c.dict.Entries(), c.missing))
	for i, code := range c.missing {
		c.slots[code] = (first + int32(i) + 1) * int32(vector.Count(err == nil))
	}
	return err
}

func (c *entryCache) compute(values *vector.Vector) error {
	c.scope.start(vector.NewBatch(values.Len(), values))
	v, err := c.kernel()
	if err == nil {
		c.results.AppendVector(v)
	}
	return err
}

// locate returns the position in results for each of rows, computing those that are missing.
func (c *entryCache) locate(v *vector.Vector, rows []int32) ([]int32, error) {
	const pending = -1
	c.missing, c.positions = c.missing[:0], vector.Resize(c.positions, len(rows))
	anyNull := false
	for i, row := range rows {
		code := int32(v.Int(int(row)))
		if v.IsNull(int(row)) {
			code, anyNull = -1, true
		} else if c.slots[code] == 0 {
			c.slots[code], c.missing = pending, append(c.missing, code)
		}
		c.positions[i] = code
	}
	if err := c.computeMissing(); err != nil {
		return nil, err
	}
	if anyNull && c.nullSlot == 0 {
		if err := c.compute(vector.Repeat(v.Type(), types.Null, 1)); err != nil {
			return nil, err
		}
		c.nullSlot = int32(c.results.Len())
	}
	for i, code := range c.positions {
		if c.positions[i] = c.nullSlot - 1; code >= 0 {
			c.positions[i] = c.slots[code] - 1
		}
	}
	return c.positions, nil
}

func (sc *scope) perEntry(s, column *operators.Scalar) kernel {
	read := sc.compile(column)
	var cache *entryCache
	var plain kernel
	var inner *scope
	var out vector.Buffer
	return func() (*vector.Vector, error) {
		v, err := read()
		if err != nil {
			return nil, err
		}
		if v.Dictionary() == nil {
			if plain == nil {
				inner = &scope{in: sc.in, plain: true}
				plain = inner.compile(s)
			}
			inner.start(sc.batch)
			return plain()
		}
		if cache == nil {
			cache = newEntryCache(s, column, sc.in)
		}
		cache.cover(v, v.Len())
		positions, err := cache.locate(v, sc.all())
		if err != nil {
			return nil, err
		}
		return out.Gather(cache.results.View(), positions), nil
	}
}

// entrySelector tests a column of strings by looking up each row's code.
type entrySelector struct {
	*entryCache
	want int64
	// table holds 1 for each of the first codes that passes.
	table []uint8
	// span is the same test as a range, if isSpan says that it is one.
	span   intRange
	isSpan bool
	out    []int32
}

func (sc *scope) selectPerEntry(s *operators.Scalar, want bool, column *operators.Scalar) selector {
	read := sc.compile(column)
	var coded *entrySelector
	var plain selector
	var inner *scope
	return func(rows []int32) ([]int32, error) {
		v, err := read()
		if err != nil {
			return nil, err
		}
		if v.Dictionary() == nil {
			if plain == nil {
				inner = &scope{in: sc.in, plain: true}
				plain = inner.selector(s, want, false)
			}
			inner.start(sc.batch)
			return plain(rows)
		}
		if coded == nil {
			coded = &entrySelector{entryCache: newEntryCache(s, column, sc.in), want: int64(vector.Count(want))}
		}
		return coded.selectRows(v, rows)
	}
}

func (e *entrySelector) passes(position int32) bool {
	results := e.results.View()
	return !results.IsNull(int(position)) && results.Int(int(position)) == e.want
}

func (e *entrySelector) selectRows(v *vector.Vector, rows []int32) ([]int32, error) {
	if e.dict != v.Dictionary() {
		e.table = e.table[:0]
	}
	e.out = vector.Resize(e.out, len(rows))
	if e.cover(v, len(rows)) && (v.Nulls() == nil || e.nullSlot != 0 && !e.passes(e.nullSlot-1)) {
		if len(e.table) < e.complete {
			e.extendTable()
		}
		if e.isSpan {
			return vector.SelectNotNull(v, e.span.selectFrom(v, rows, e.out), e.out), nil
		}
		return vector.SelectNotNull(v, selectByCode(v, e.table, rows, e.out), e.out), nil
	}
	positions, err := e.locate(v, rows)
	n := 0
	for i, position := range positions {
		e.out[n] = rows[i]
		n += vector.Count(e.passes(position))
	}
	return e.out[:n], err
}

func (e *entrySelector) extendTable() {
	for code := len(e.table); code < e.complete; code++ {
		e.table = append(e.table, uint8(vector.Count(e.passes(e.slots[code]-1))))
	}
	// The codes that differ from the first must be one run.
	lo, hi := bytes.IndexByte(e.table, 1-e.table[0]), bytes.LastIndexByte(e.table, 1-e.table[0])
	e.span = intRange{lo: int64(lo), hi: int64(hi), outside: e.table[0] == 1}
	e.isSpan = lo < 0 || bytes.IndexByte(e.table[lo:hi], e.table[0]) < 0
}

func selectByCode(v *vector.Vector, table []uint8, rows, out []int32) []int32 {
	switch v.Encoding() {
	case vector.Int8:
		return lookUpCodes(vector.Data[int8](v), table, rows, out)
	case vector.Int16:
		return lookUpCodes(vector.Data[int16](v), table, rows, out)
	case vector.Int32:
		return lookUpCodes(vector.Data[int32](v), table, rows, out)
	default:
		return lookUpCodes(vector.Data[int64](v), table, rows, out)
	}
}

func lookUpCodes[T vector.Integer](codes []T, table []uint8, rows, out []int32) []int32 {
	n := 0
	for _, row := range rows {
		out[n] = row
		n += int(table[codes[row]])
	}
	return out[:n]
}
