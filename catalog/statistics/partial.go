package statistics

import (
	"context"
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Part is one column of a run of a table's rows.
type Part struct {
	Rows int
	// Least and Greatest bound its values, and are each NULL if unknown.
	Least, Greatest types.Value
	// Values is nil if it has not been read.
	Values *vector.Vector
}

// SummarizeParts returns a column's statistics and its sample, from one or more parts of which at least one has been read.
// The samples of columns whose parts have the same sizes are of the same rows.
//
// A part that has not been read is taken to be like the nearest that has, but within its own bounds.
// So a column that the table is sorted by keeps its whole range.
func SummarizeParts(ctx context.Context, t types.Type, unique bool, parts []Part) (catalog.ColumnStatistics, *vector.Vector) {
	read := &column{typ: t, unique: unique}
	var sizes, readSizes []int
	rows := 0
	for _, part := range parts {
		sizes, rows = append(sizes, part.Rows), rows+part.Rows
		if part.Values != nil {
			read.parts, readSizes, read.rows = append(read.parts, part.Values), append(readSizes, part.Rows), read.rows+part.Rows
		}
	}
	read.least, read.greatest = valueRange(bounded(t, parts), 0)
	sample := sampleParts(t, parts, locate(sizes, drawEvenly(0, rows, sampleRows)), read.isSortedIn(parts))

	var stats catalog.ColumnStatistics
	if read.rows == rows {
		stats = read.summarize(ctx, sample)
	} else {
		stats = read.extrapolate(ctx, sample, rows)
	}
	stats.RunLength = drawNeighbours(readSizes, read.rows).runLength(read)
	return stats, sample
}

// zone is a Segment of one column's bounds alone.
type zone struct{ Part }

func (z zone) Rows() int                              { return z.Part.Rows }
func (zone) Columns() []*vector.Vector                { return nil }
func (z zone) Zone(int) (least, greatest types.Value) { return z.Least, z.Greatest }

// bounded finds the bounds that are unknown from the values, where those have been read.
func bounded(t types.Type, parts []Part) []zone {
	zones := make([]zone, len(parts))
	for i, part := range parts {
		if part.Values != nil && t.Opaque == nil && (part.Least.IsNull() || part.Greatest.IsNull()) {
			part.Least, part.Greatest = part.Values.MinMax()
		}
		zones[i] = zone{part}
	}
	return zones
}

// isSortedIn reports whether the parts of a column of numbers or times each have little of its range.
func (c *column) isSortedIn(parts []Part) bool {
	if !vector.EncodingOf(c.typ).IsInt() || c.typ.Precision > types.WordDigits || c.least.IsNull() {
		return false
	}
	covered := 0.0
	for _, part := range parts {
		covered += spanOf(part.Least, part.Greatest)
	}
	return 2*covered < float64(len(parts))*spanOf(c.least, c.greatest)
}

func spanOf(least, greatest types.Value) float64 {
	if least.IsNull() || greatest.IsNull() {
		return 0
	}
	return float64(greatest.Int()) - float64(least.Int()) + 1
}

func sampleParts(t types.Type, parts []Part, drawn drawnRows, isSorted bool) *vector.Vector {
	var read []int
	for i, part := range parts {
		if part.Values != nil {
			read = append(read, i)
		}
	}
	var gathered []*vector.Vector
	readCount := len(read)
	// No row is drawn twice, which would make its values look less distinct than they are.
	taken := make(map[[2]int32]bool, sampleRows*min(len(parts)-readCount, 1))
	for i, rows := range drawn {
		for len(read) > 1 && read[1]-i < i-read[0] {
			read = read[1:]
		}
		if len(rows) == 0 {
			continue
		}
		part, like := parts[i], parts[read[0]]
		for k := 0; k < len(rows) && readCount < len(parts); k++ {
			place := [2]int32{int32(read[0]), int32(int64(rows[k]) * int64(like.Rows) / int64(part.Rows))}
			for taken[place] && int(place[1]) < like.Rows-1 {
				place[1]++
			}
			rows[k], taken[place] = place[1], true
		}
		values := like.Values.Gather(rows)
		if part.Values == nil {
			values = part.movedIn(values, like, isSorted)
		}
		gathered = append(gathered, values)
	}
	return vector.Concat(t, gathered...)
}

// movedIn brings values of another part within this one's bounds: in proportion if the column is sorted, and otherwise those that lie outside.
func (p Part) movedIn(values *vector.Vector, from Part, isSorted bool) *vector.Vector {
	t := values.Type()
	if p.Least.IsNull() || p.Greatest.IsNull() {
		return values
	} else if isSorted && !from.Least.IsNull() && !from.Greatest.IsNull() && values.Encoding().IsInt() {
		moved, stretch := make([]int64, values.Len()), spanOf(p.Least, p.Greatest)/spanOf(from.Least, from.Greatest)
		for row := range moved {
			moved[row] = p.Least.Int() + int64((float64(values.Int(row))-float64(from.Least.Int())+0.5)*stretch)
		}
		return vector.FromInts(t, moved, values.Nulls())
	} else if least, greatest := values.MinMax(); least.IsNull() || t.Compare(p.Least, least) <= 0 && t.Compare(greatest, p.Greatest) <= 0 {
		return values
	}
	moved := vector.NewBuilder(t)
	for row := range values.Len() {
		switch v := values.Value(row); {
		case !v.IsNull() && t.Compare(v, p.Least) < 0:
			moved.Append(p.Least)
		case !v.IsNull() && t.Compare(v, p.Greatest) > 0:
			moved.Append(p.Greatest)
		default:
			moved.Append(v)
		}
	}
	return moved.Finish()
}

// extrapolate returns the statistics of a table of that many rows, of which the column has some.
func (c *column) extrapolate(ctx context.Context, sample *vector.Vector, rows int) catalog.ColumnStatistics {
	present := float64(rows) * (1 - float64(countTrue(sample.Nulls()))/float64(sample.Len()))
	stats := catalog.ColumnStatistics{Nulls: float64(rows) - present, Min: c.least, Max: c.greatest, Distinct: present}
	if present == 0 {
		return stats
	}
	seen := countSample(sample)
	if !c.unique {
		stats.Distinct = min(max(c.grownDistinct(ctx, seen, rows), float64(len(seen.counts))), present)
	}
	if span := spanOf(c.least, c.greatest); span > 0 && (c.typ.IsInteger() || c.typ == types.Date) {
		stats.Distinct = min(stats.Distinct, span)
	}
	stats.Common, stats.Histogram = seen.common(stats.Distinct, present/float64(rows), false), seen.histogram()
	if last := len(stats.Histogram) - 1; last > 0 && !c.least.IsNull() {
		stats.Histogram[0], stats.Histogram[last] = c.least, c.greatest
	}
	return stats
}

// grownDistinct goes by how many more values all the parts that were read have than one of them. Where counting
// those would take long, it compares the sample with its half instead.
func (c *column) grownDistinct(ctx context.Context, seen frequencies, rows int) float64 {
	d, isInt := c.intDomain()
	if !isInt || len(c.parts) < 2 {
		half := 0.0
		for _, count := range seen.counts {
			half += 1 - math.Exp2(-float64(count))
		}
		return grow(half, float64(len(seen.counts)), 2, 2*float64(rows)/sampleRows)
	}
	count := func(of *column) float64 {
		if d.span/maxBitsPerRow < uint64(max(of.rows, maxCountedRange)) {
			return of.distinctInts(ctx, d)
		}
		return of.sketchDistinct(ctx)
	}
	first := &column{typ: c.typ, parts: c.parts[:1], rows: c.parts[0].Len()}
	return grow(count(first), count(c), float64(c.rows)/float64(first.rows), float64(rows)/float64(first.rows))
}

// grow returns the distinct values in wanted draws, given those in one and in some. Each draw is taken
// to hold the same share of all the values, at random: n draws then miss (1 - share)^n of them.
func grow(inOne, inSome, some, wanted float64) float64 {
	found := func(share, draws float64) float64 { return inOne / share * -math.Expm1(draws*math.Log1p(-share)) }
	const steps = 50
	lo, hi := 0.0, 1.0
	for range steps {
		if share := (lo + hi) / 2; found(share, some) > inSome {
			lo = share
		} else {
			hi = share
		}
	}
	return found((lo+hi)/2, wanted)
}
