package files

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/files/internal/parquetio"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// parquetTable is a version whose files are all Parquet. Each row group is a segment.
type parquetTable struct {
	schema   *catalog.Schema
	zone     *types.Zone
	rows     int
	groups   []*rowGroup
	segments []engine.Segment
	// columns makes each column when it is first needed, and made has those that have been.
	columns []func() *parquetColumn
	made    sync.Map
}

// parquetColumn is what is known of one column, with an entry in each list for each row group.
type parquetColumn struct {
	summaries []parquetio.Summary
	cached    []pool.Slot[vector.Vector]
	// dictionary is shared by the row groups until they have too many values.
	dictionary *vector.Dictionary
	overflowed atomic.Bool
	sampled    atomic.Pointer[sampledColumn]
}

// parquetPart is one file, and where it has each of the table's columns: at a position, or else as a constant.
type parquetPart struct {
	path      string
	file      *parquetio.File
	positions []int
	constants []types.Value
}

// rowGroup implements engine.StoredSegment.
type rowGroup struct {
	*parquetPart
	table *parquetTable
	// index is its place in the table, and number that in its file, where before rows come first.
	index, number int
	rows, before  int
}

func (t *Table) readFooters(ctx context.Context, v *version) (warnings []string, err error) {
	parts := make([]*part, len(v.files))
	err = parallel.Each(ctx, pool.From(ctx).Threads(), len(parts), func(i int) (err error) {
		path, info := v.files[i].path, v.infos[i]
		parts[i] = &part{listed: v.files[i], zone: t.zone}
		parts[i].reader, err = openParquet(&input{ReaderAt: closedFile{system{t.options.FS}, path, info}, path: path, size: info.Size()})
		return err
	})
	v.schema = t.declared
	if err == nil && t.declared == nil {
		v.schema, warnings, err = inferSchema(t.name, parts)
	}
	if err != nil {
		return nil, err
	} else if len(v.schema.Columns) == 0 {
		return nil, errNoColumns(v.files[0].path)
	}

	v.parquet = &parquetTable{schema: v.schema, zone: t.zone}
	optional := optionalColumns(parts, v.schema.Columns)
	for _, p := range parts {
		if err := v.parquet.add(p, optional); err != nil {
			return nil, err
		}
	}
	for ordinal := range v.schema.Columns {
		v.parquet.columns = append(v.parquet.columns, sync.OnceValue(func() *parquetColumn { return v.parquet.newColumn(ordinal) }))
	}
	return warnings, nil
}

func (t *parquetTable) add(p *part, optional []bool) error {
	own, ordinals, constants, err := p.sources(t.schema.Columns, optional)
	if err != nil {
		return err
	}
	positions, missing := matchColumns(p.names(), own)
	if missing != nil {
		return at(p.path, missing)
	}
	added := &parquetPart{path: p.path, file: p.reader.(*parquetFile).file, positions: slices.Repeat([]int{-1}, len(constants)), constants: constants}
	for i, ordinal := range ordinals {
		added.positions[ordinal] = positions[i]
	}
	before := 0
	for number, rows := range added.file.Groups() {
		if rows < 0 || rows >= math.MaxInt32 {
			return inFile(p.path, fmt.Errorf("row group %d claims %d rows", number+1, rows))
		} else if rows > 0 {
			g := &rowGroup{parquetPart: added, table: t, index: len(t.groups), number: number, rows: int(rows), before: before}
			t.groups, t.segments = append(t.groups, g), append(t.segments, g)
		}
		before += int(rows)
	}
	t.rows += before
	return nil
}

func (t *parquetTable) newColumn(ordinal int) *parquetColumn {
	column := &t.schema.Columns[ordinal]
	c := &parquetColumn{summaries: make([]parquetio.Summary, len(t.groups)), cached: make([]pool.Slot[vector.Vector], len(t.groups))}
	for i, g := range t.groups {
		if position := g.positions[ordinal]; position >= 0 {
			c.summaries[i] = converted(g.file.Summary(g.number, position), g.file.Columns[position].Type, column)
		} else {
			value := g.constants[ordinal]
			s := parquetio.Summary{Least: value, Greatest: value, Nulls: int64(g.rows * vector.Count(value.IsNull())), Bytes: 8 * g.rows}
			c.summaries[i] = converted(s, column.Type, column)
		}
	}
	if vector.EncodingOf(column.Type) == vector.Extents {
		c.dictionary = vector.NewDictionary(column.Type)
	}
	t.made.Store(ordinal, c)
	return c
}

// converted returns a summary whose bounds hold once the values are those of a column.
func converted(s parquetio.Summary, from types.Type, to *catalog.Column) parquetio.Summary {
	convert := func(bound types.Value) types.Value {
		keepsOrder := from == to.Type || from.IsExact() && to.Type.IsExact()
		if bound.IsNull() || !keepsOrder || to.DroppedDigits > 0 {
			return types.Null
		} else if from == to.Type {
			return bound
		}
		cast, err := types.Cast(bound, to.Type)
		if err != nil {
			return types.Null
		}
		return cast
	}
	s.Least, s.Greatest = convert(s.Least), convert(s.Greatest)
	if !s.Least.IsNull() && to.Type == types.Text && (to.TextKind == catalog.Char || to.MaxLength > 0) {
		// Values may lose trailing blanks, but none falls below the least one's first word.
		if end := strings.IndexFunc(s.Least.Text(), func(r rune) bool { return r <= ' ' }); end >= 0 {
			s.Least = types.NewText(s.Least.Text()[:end])
		}
	}
	return s
}

// drop empties the cache of a version that is out of date. A nil one has nothing there.
func (t *parquetTable) drop(claim *pool.Claim) {
	for ordinal := 0; t != nil && ordinal < len(t.columns); ordinal++ {
		if made, ok := t.made.Load(ordinal); ok {
			for i := range t.groups {
				made.(*parquetColumn).cached[i].Drop(claim)
			}
		}
	}
}

// code is the column's parquetio.Coder.
func (c *parquetColumn) code(entries *vector.Vector) *vector.Vector {
	const mostBytes = 1 << 20
	if c.dictionary == nil || c.dictionary.Entries().Type() != entries.Type() || len(entries.Bytes()) > mostBytes || c.overflowed.Load() {
		return entries
	}
	coded, ok := c.dictionary.Encode(entries, tuning.MaxDictionary)
	if !ok {
		c.overflowed.Store(true)
		return entries
	}
	return coded
}

func (g *rowGroup) Rows() int { return g.rows }

func (g *rowGroup) summary(ordinal int) *parquetio.Summary {
	return &g.table.columns[ordinal]().summaries[g.index]
}

func (g *rowGroup) Zone(ordinal int) (least, greatest types.Value) {
	return g.summary(ordinal).Least, g.summary(ordinal).Greatest
}

func (g *rowGroup) ColumnBytes(ordinal int) int { return g.summary(ordinal).Bytes }

func (g *rowGroup) Column(ctx context.Context, ordinal int) (v *vector.Vector, err error) {
	c, column, claim := g.table.columns[ordinal](), &g.table.schema.Columns[ordinal], pool.From(ctx)
	if v := c.cached[g.index].Get(claim); v != nil {
		return v, nil
	}
	if position := g.positions[ordinal]; position < 0 {
		v = c.code(vector.FromValues(column.Type, g.constants[ordinal])).Gather(make([]int32, g.rows))
	} else {
		v, err = g.file.Read(ctx, g.number, position, c.code)
		if err == nil {
			v, err = prepare(v, column.Type)
		}
		if err != nil {
			return nil, inFile(fmt.Sprintf("%s, column %s", g.path, column.Name), err)
		}
	}
	v, err = storage.Conform(g.table.schema, ordinal, v, g.table.zone, g.place)
	if err != nil {
		return nil, err
	}
	// Writers give a small table no dictionaries, yet a join repeats its values, and codes are quicker to group by.
	if g.table.rows <= tuning.MaxDictionary && v.Encoding() == vector.Extents {
		v = c.code(v)
	}
	c.cached[g.index].Put(claim, v, v.Len()*v.Encoding().Width()+len(v.Nulls())+cap(v.Bytes()))
	return v, nil
}

func (g *rowGroup) place(row int) string { return fmt.Sprintf("%s, row %d", g.path, g.before+row+1) }
