package spark

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

const (
	// broadcastBytes is the most that is sent to every executor, as rows in memory. It is about what
	// Spark's own limit, 10 MB of compressed files, comes to.
	broadcastBytes = 64 << 20
	// wordBytes is a row's header, and the place of each column in it. unknownText is taken for text without statistics.
	wordBytes, unknownText = 8, 32
)

// fitsBroadcast is false for rows whose number is only a guess, since a broadcast that is too large fails the query.
func fitsBroadcast(g *memo.Group) bool {
	return g.Rows()*rowBytes(g.Query(), g.Cols()) <= broadcastBytes && (isCountedTable(g) || allSampled(g))
}

// isCountedTable reports whether a group has no more rows than one table, which has statistics.
func isCountedTable(g *memo.Group) bool {
	e := g.Normal()
	if scan, ok := e.Op.(*operators.Scan); ok {
		return scan.Table.Table.Statistics() != nil
	}
	return len(e.Inputs) == 1 && isCountedTable(e.Inputs[0])
}

var sampled memo.State[*bool]

// allSampled reports whether each table of a group's query has a sample. Without, a join's estimate can be a hundred times too low.
func allSampled(g *memo.Group) bool {
	known := sampled.Of(g)
	if *known == nil {
		*known = new(hasSamples(g.Query().Root))
	}
	return **known
}

func hasSamples(node *operators.Node) bool {
	if scan, ok := node.Op.(*operators.Scan); ok {
		stats := scan.Table.Table.Statistics()
		return stats != nil && (stats.Rows == 0 || stats.SampleRows() > 0)
	}
	return !slices.ContainsFunc(node.Inputs, func(input *operators.Node) bool { return !hasSamples(input) })
}

func rowBytes(q *operators.Query, cols operators.ColSet) float64 {
	bytes := float64(wordBytes)
	for col := range cols.All() {
		bytes += wordBytes
		if info := q.Column(col); info.Type == types.Text || info.Type == types.Bytes {
			bytes += textBytes(info)
		}
	}
	return bytes
}

// textBytes returns the mean length of the bounds of a column's histogram.
func textBytes(info operators.ColumnInfo) float64 {
	if info.Table == nil {
		return unknownText
	}
	stats := info.Table.Table.Statistics()
	if stats == nil || info.Ordinal >= len(stats.Columns) || len(stats.Columns[info.Ordinal].Histogram) == 0 {
		return unknownText
	}
	bounds, total := stats.Columns[info.Ordinal].Histogram, 0
	for _, bound := range bounds {
		total += len(bound.Text())
	}
	return float64(total) / float64(len(bounds))
}

const (
	// thresholdBytes is spark.sql.autoBroadcastJoinThreshold by default, and compression about what Parquet achieves.
	thresholdBytes, compression = 10 << 20, 4
)

// seenAsSmall reports whether Spark would broadcast a group with no hint. Without statistics it goes by the size
// of a table's columns, whatever its filter. It learns the size of anything else only by shuffling it.
func seenAsSmall(g *memo.Group) bool {
	e := g.Normal()
	switch op := e.Op.(type) {
	case *operators.Filter, *operators.Project:
		return seenAsSmall(e.Inputs[0])
	case *operators.Scan:
		stats := op.Table.Table.Statistics()
		return stats != nil && stats.Rows*rowBytes(g.Query(), op.Cols) <= thresholdBytes*compression
	}
	return g.Props().MaxRows <= 1
}
