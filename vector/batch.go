package vector

// BatchRows is the most rows that kernels take at a time.
const BatchRows = 2048

var sequence = func() (rows [BatchRows]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// Sequence returns 0, 1, ... n-1 for n up to BatchRows. It must not be changed.
func Sequence(n int) []int32 { return sequence[:n:n] }

// Batch is some rows of several columns, which are known by their slots. A column may stand for
// chosen rows of another batch's column, and is then gathered only if it is read. So a column that
// passes through filters and joins is copied once, for the rows that survive.
//
// A batch whose columns were all Set may be read concurrently. The zero value is empty.
type Batch struct {
	n        int
	columns  []column
	composed []composition
	// runs is set when the rows of every column are a selection that has few gaps.
	runs bool
}

type column struct {
	ready *Vector
	from  *Batch
	slot  int
	rows  []int32
	buf   *Buffer
}

// composition caches inner[outer[i]], which all the columns from one table share.
type composition struct {
	inner, outer *int32
	rows         []int32
}

// NewBatch returns the batch of the given columns, each with n rows.
func NewBatch(n int, columns ...*Vector) *Batch {
	b := &Batch{n: n, columns: make([]column, len(columns))}
	for slot, v := range columns {
		b.columns[slot].ready = v
	}
	return b
}

// Len returns the number of rows.
func (b *Batch) Len() int { return b.n }

// Width returns the number of columns.
func (b *Batch) Width() int { return len(b.columns) }

// BatchBytes is about the most text that a batch should hold. Batches of long values have fewer rows.
const BatchBytes = 8 << 20

// RowsThatFit returns how many rows of some columns are sure to hold no more than BatchBytes of text, and at least one.
func RowsThatFit(columns []*Vector) int {
	bytes := 1
	for _, v := range columns {
		bytes += v.Longest()
	}
	return max(BatchBytes/bytes, 1)
}

// Reset starts a batch of n rows. Each of its columns must then be given by Set or Take.
func (b *Batch) Reset(n, width int) {
	b.n, b.columns, b.composed, b.runs = n, Resize(b.columns, width), b.composed[:0], false
}

// Set gives a column.
func (b *Batch) Set(slot int, v *Vector) { b.columns[slot].ready = v }

// Take makes each column i for which slots[i] is not negative stand for the given rows of from's
// column slots[i], or for all of them when rows is nil. While b is in use, from and rows must not change.
func (b *Batch) Take(from *Batch, slots []int, rows []int32) {
	for i, slot := range slots {
		if slot >= 0 {
			c := &b.columns[i]
			c.ready, c.from, c.slot, c.rows = nil, from, slot, rows
		}
	}
}

// Pick makes b the given rows of every column of from, as Take does.
func (b *Batch) Pick(from *Batch, rows []int32) {
	b.Reset(len(rows), len(from.columns))
	for i := range b.columns {
		c := &b.columns[i]
		c.ready, c.from, c.slot, c.rows = nil, from, i, rows
	}
}

// Select is Pick for one or more rows that strictly ascend, from a batch whose columns were all Set.
func (b *Batch) Select(from *Batch, rows []int32) {
	b.Pick(from, rows)
	gaps := int(rows[len(rows)-1]-rows[0]) + 1 - len(rows)
	b.runs = gaps*runLength <= len(rows)
}

// Cut makes b a run of the rows of from, without copying them.
func (b *Batch) Cut(from *Batch, start, end int) {
	b.Reset(end-start, len(from.columns))
	for i := range b.columns {
		b.columns[i].ready = b.columns[i].buffer().Slice(from.Column(i), start, end)
	}
}

// Column returns a column, which is valid until the batch or one that it draws on is reset.
func (b *Batch) Column(slot int) *Vector {
	c := &b.columns[slot]
	switch {
	case c.ready != nil:
	case c.rows == nil:
		c.ready = c.from.Column(c.slot)
	default:
		base, rows := b.origin(slot)
		c.ready = c.buffer().gather(base, rows, b.runs)
	}
	return c.ready
}

// Retain returns a column that stays valid.
func (b *Batch) Retain(slot int) *Vector {
	base, rows := b.origin(slot)
	if rows == nil {
		return base.Retain()
	}
	return base.Gather(rows)
}

// origin returns a column without gathering it: as chosen rows of a vector, or all when rows is nil.
func (b *Batch) origin(slot int) (base *Vector, rows []int32) {
	c := &b.columns[slot]
	if c.ready != nil {
		return c.ready, nil
	}
	base, inner := c.from.origin(c.slot)
	switch {
	case c.rows == nil:
		return base, inner
	case inner == nil || len(c.rows) == 0:
		return base, c.rows
	}
	return base, b.compose(inner, c.rows)
}

func (b *Batch) compose(inner, outer []int32) []int32 {
	for i := range b.composed {
		if c := &b.composed[i]; c.inner == &inner[0] && c.outer == &outer[0] {
			return c.rows
		}
	}
	b.composed = grow(b.composed, len(b.composed)+1)
	c := &b.composed[len(b.composed)-1]
	c.inner, c.outer, c.rows = &inner[0], &outer[0], Resize(c.rows, len(outer))
	gather(c.rows, inner, outer)
	return c.rows
}

func (c *column) buffer() *Buffer {
	if c.buf == nil {
		c.buf = new(Buffer)
	}
	return c.buf
}
