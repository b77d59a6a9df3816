package gms

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// A table of up to sampleRows is read whole. Of a larger one, that many are read in sampleRuns places.
	sampleRows, sampleRuns = 1 << 17, 1 << 10
	// longestSampled is the bytes to which a sampled string is cut.
	longestSampled = 200
)

// sample is rows of a table, as a statistics.Segment.
type sample struct {
	domains  []domain
	builders []*vector.Builder
	vectors  []*vector.Vector
	rows     int
	whole    bool
	// spreadBy is the column over whose range the rows were read, or -1.
	spreadBy int
}

// Rows implements statistics.Segment.
func (s *sample) Rows() int { return s.rows }

// Columns implements statistics.Segment.
func (s *sample) Columns() []*vector.Vector { return s.vectors }

// Zone implements statistics.Segment.
func (s *sample) Zone(ordinal int) (least, greatest types.Value) {
	if s.domains[ordinal].as.Opaque != nil {
		return types.Null, types.Null
	}
	return s.vectors[ordinal].MinMax()
}

// sampleOf reads some of a table's rows. It gives none if reading fails, since the statement may not need those rows.
func (s *statement) sampleOf(in *input) *sample {
	// A table that cannot count its rows may be remote, or computed as it is read.
	table := in.stored.UnderlyingTable()
	if _, counted := table.(sql.StatisticsTable); !counted || isSystem(in.stored) {
		return &sample{}
	}
	drawn := &sample{spreadBy: -1}
	var names []string
	for _, c := range wholeSchema(s.ctx, in.stored) {
		d := domainOf(c.Type)
		names = append(names, c.Name)
		drawn.domains = append(drawn.domains, d)
		drawn.builders = append(drawn.builders, vector.NewBuilder(d.as))
	}
	var err error
	if projected, ok := table.(sql.ProjectedTable); ok && projected.Projections() != nil {
		table, err = projected.WithProjections(s.ctx, names)
	}
	if err != nil || drawn.read(s.ctx, in, table) != nil {
		return &sample{}
	}
	for _, builder := range drawn.builders {
		drawn.vectors = append(drawn.vectors, builder.Finish())
	}
	return drawn
}

func (s *sample) read(ctx *sql.Context, in *input, table sql.Table) error {
	at := slices.IndexFunc(in.indexes, func(index *catalog.Index) bool {
		first := index.Columns[0].Column
		return !index.ForwardOnly && in.schema.Columns[first].NotNull && s.domains[first].class == integers
	})
	indexed, ok := table.(sql.IndexAddressable)
	if ok && at >= 0 && in.statistics.Rows > sampleRows {
		s.spreadBy = in.indexes[at].Columns[0].Column
		return s.readRuns(ctx, indexed, in.hostIndexes[at])
	}
	partitions, err := table.Partitions(ctx)
	if err != nil {
		return err
	}
	err = eachRow(ctx, sql.NewTableRowIter(ctx, table, partitions), func(row sql.Row) bool {
		s.add(row)
		return s.rows <= sampleRows
	})
	s.whole = s.rows <= sampleRows && in.statistics.Rows <= sampleRows
	return err
}

// readRuns reads runs of rows at even steps through an index of integers. A table's first rows alone would all be old ones.
func (s *sample) readRuns(ctx *sql.Context, table sql.IndexAddressable, index sql.Index) error {
	from := func(start types.Value, reverse bool, visit func(key int64, row sql.Row) bool) error {
		var box sql.MySQLRange
		for _, c := range index.ColumnExpressionTypes(ctx) {
			box = append(box, sql.AllRangeColumnExpr(c.Type))
		}
		if key, ok := s.domains[s.spreadBy].hostValue(ctx, start, box[0].Typ); ok && key != nil {
			box[0] = sql.GreaterOrEqualRangeColumnExpr(key, box[0].Typ)
		}
		lookup := sql.NewIndexLookup(index, sql.MySQLRangeCollection{box}, false, false, false, reverse)
		access := table.IndexedAccess(ctx, lookup)
		partitions, err := access.LookupPartitions(ctx, lookup)
		if err != nil {
			return err
		}
		return eachRow(ctx, sql.NewTableRowIter(ctx, access, partitions), func(row sql.Row) bool {
			key, ok := asInt(row[s.spreadBy])
			return ok && visit(key, row)
		})
	}
	var ends [2]int64
	for i := range ends {
		err := from(types.Null, i == 1, func(key int64, _ sql.Row) bool {
			ends[i] = key
			return false
		})
		if err != nil {
			return err
		}
	}
	step := (float64(ends[1]) - float64(ends[0])) / sampleRuns
	next := ends[0]
	for run := 0; run < sampleRuns && next <= ends[1]; run++ {
		start := max(next, int64(float64(ends[0])+float64(run)*step))
		err := from(types.NewInt(start), false, func(key int64, row sql.Row) bool {
			s.add(row)
			next = key + 1
			return s.rows%(sampleRows/sampleRuns) != 0
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sample) add(row sql.Row) {
	for i, d := range s.domains {
		var v any
		// A row lacks its virtual columns.
		if i < len(row) {
			v = row[i]
		}
		switch long := v.(type) {
		case string:
			if len(long) > longestSampled {
				v = strings.ToValidUTF8(long[:longestSampled], "")
			}
		case []byte:
			v = long[:min(len(long), longestSampled)]
		}
		s.builders[i].Append(d.valueOf(v))
	}
	s.rows++
}

// eachRow gives visit the rows until it returns false, and then closes them.
func eachRow(ctx *sql.Context, rows sql.RowIter, visit func(sql.Row) bool) error {
	for {
		row, err := rows.Next(ctx)
		if err == nil && visit(row) {
			continue
		}
		closeErr := rows.Close(ctx)
		if err == nil || errors.Is(err, io.EOF) {
			return closeErr
		}
		return err
	}
}
