package eval

import (
	"cmp"
	"errors"
	"slices"

	"github.com/riffle/riffle/internal/casts"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// A scalar of one column is computed once for each of that column's entries: the strings of its
// dictionary, or the integers within its bounds. An entry's code is its element less a base.

// entryColumn returns the column that is all that s depends on, if s is worth computing by entries, or nil.
func (sc *scope) entryColumn(s *operators.Scalar) *operators.Scalar {
	if sc.plain || s.Volatile() || s.Cols().Len() != 1 || s.AsColumn() != 0 {
		return nil
	}
	column := s
	for column.AsColumn() == 0 {
		column = column.Args[slices.IndexFunc(column.Args, func(arg *operators.Scalar) bool { return !arg.Cols().Empty() })]
	}
	switch vector.EncodingOf(column.Type) {
	case vector.Extents:
		return column
	case vector.Int64:
		if s.Size() <= maxInspected && isDear(s) {
			return column
		}
	default:
	}
	return nil
}

// maxInspected is the size of the largest scalar that is searched for a costly part.
const maxInspected = 256

// cheapestCached is the least cost of a function whose results are worth looking up.
const cheapestCached = 0.5

// isDear reports whether s does more to a column than arithmetic and comparisons.
func isDear(s *operators.Scalar) bool {
	if s.Cols().Empty() {
		return false
	}
	switch op := s.Op.(type) {
	case *operators.Call:
		if cmp.Or(op.Fn.Cost, 1) >= cheapestCached {
			return true
		}
	case *operators.Cast:
		if !casts.IsCheap(s.Args[0].Type, op.To) {
			return true
		}
	case *operators.Arith:
		if !s.Type.IsNumeric() && s.Type != types.Date || s.Type == types.Numeric && op.Op == types.Divide {
			return true
		}
	}
	return slices.ContainsFunc(s.Args, isDear)
}

const (
	// maxIntEntries is the widest range of integers whose results are kept.
	maxIntEntries = 1 << 18
	// After rowsPerEntry rows for each entry, computing them all is known to pay.
	rowsPerEntry = 2
)

// entryCache holds a scalar's results for the entries of one dictionary, or for the integers from base on.
type entryCache struct {
	s      *operators.Scalar
	of     types.Type
	scope  scope
	kernel kernel

	dict    *vector.Dictionary
	base    int64
	results *vector.Builder
	// slots holds, for each code, 1 + its position in results, or 0. So does nullSlot for NULL.
	slots    []int32
	nullSlot int32
	// complete counts the first codes, which all have results, and seen the rows that have come with these entries.
	complete, seen int
	// lazy is set when entries that no row uses must not be tried.
	lazy bool
	// tooLong is set for good once the results have proved too long to keep.
	tooLong bool

	missing, positions []int32
	entries, wide      vector.Buffer
}

func newEntryCache(s, column *operators.Scalar, in Input) *entryCache {
	in.Cols, in.Computed = operators.ColList{column.AsColumn()}, nil
	return &entryCache{s: s, of: column.Type, scope: scope{in: in, meter: &meter{}, plain: true}, lazy: !s.Safe()}
}

// takes reports whether that many rows of v should go through the cache.
func (c *entryCache) takes(v *vector.Vector, rows int) bool {
	if !v.Encoding().IsInt() || c.tooLong {
		return false
	}
	lo, hi := v.Bounds()
	coded := v.Dictionary() != nil
	if c.seen == 0 || c.dict != v.Dictionary() || lo < c.base {
		c.dict, c.base = v.Dictionary(), lo*int64(vector.Count(!coded))
		c.results, c.slots, c.nullSlot, c.complete, c.seen = nil, nil, 0, 0, 0
	}
	c.seen += rows
	return coded || uint64(hi-c.base) < uint64(min(maxIntEntries, c.seen/rowsPerEntry))
}

// cover readies the cache for v, which it takes, and reports whether it has results for every code that v
// may hold. It computes up to one for each row ahead of their use, if it will get through them all.
func (c *entryCache) cover(v *vector.Vector, rows int) bool {
	if c.kernel == nil {
		c.kernel = c.scope.compile(c.s)
	}
	if c.results == nil {
		c.results = vector.NewBuilder(c.s.Type)
	}
	_, hi := v.Bounds()
	size := int(hi-c.base) + 1
	if size > len(c.slots) {
		c.slots = append(c.slots, make([]int32, size-len(c.slots))...)
	}
	if size > c.complete && !c.lazy && (size-c.complete <= rows || c.seen >= rowsPerEntry*size) {
		c.missing = c.missing[:0]
		for code := c.complete; code < size && len(c.missing) < rows; code++ {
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
	err := c.compute(c.missingEntries())
	for i, code := range c.missing {
		c.slots[code] = (first + int32(i) + 1) * int32(vector.Count(err == nil))
	}
	return err
}

func (c *entryCache) missingEntries() *vector.Vector {
	if c.dict != nil {
		return c.entries.Gather(c.dict.Entries(), c.missing)
	}
	values := vector.Reserve[int64](&c.entries, c.of, vector.Int64, len(c.missing))
	for i, code := range c.missing {
		values[i] = c.base + int64(code)
	}
	return c.entries.Finish(nil)
}

func (c *entryCache) compute(values *vector.Vector) error {
	c.scope.start(vector.NewBatch(values.Len(), values))
	*c.scope.meter = meter{divisible: true, spent: len(c.results.View().Bytes())}
	v, err := c.kernel()
	if err == nil {
		err = c.scope.meter.spendOnCopy(v)
	}
	if err == nil {
		c.results.AppendVector(v)
	}
	c.tooLong = c.tooLong || errors.Is(err, errLong)
	return err
}

// locate returns the position in results for each of rows, computing those that are missing.
func (c *entryCache) locate(v *vector.Vector, rows []int32) ([]int32, error) {
	c.missing, c.positions = c.missing[:0], vector.Resize(c.positions, len(rows))
	elements, slots, base, positions := c.wide.Ints(v), c.slots, c.base, c.positions
	lacking := int32(0)
	for i, row := range rows {
		positions[i] = slots[elements[row]-base] - 1
		lacking |= positions[i]
	}
	if lacking >= 0 && v.Nulls() == nil {
		return positions, nil
	}
	const pending = -1
	anyNull := false
	for _, row := range rows {
		if code := elements[row] - base; v.IsNull(int(row)) {
			anyNull = true
		} else if slots[code] == 0 {
			slots[code], c.missing = pending, append(c.missing, int32(code))
		}
	}
	if err := c.computeMissing(); err != nil {
		return nil, err
	}
	if anyNull && c.nullSlot == 0 {
		if err := c.compute(vector.Repeat(c.of, types.Null, 1)); err != nil {
			return nil, err
		}
		c.nullSlot = int32(c.results.Len())
	}
	for i, row := range rows {
		positions[i] = slots[elements[row]-base] - 1
		if v.IsNull(int(row)) {
			positions[i] = c.nullSlot - 1
		}
	}
	return positions, nil
}
