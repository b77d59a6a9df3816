package statistics

import (
	"maps"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

const (
	// mostFixedRows is the size up to which a table that others refer to is taken for a fixed list, as of countries.
	mostFixedRows = 50
	// joinedGrowingShare is growingShare for a column that is joined with others, and so is likely an identifier.
	joinedGrowingShare = 0.01
	// mostScaledRows keeps the counts of cells finite.
	mostScaledRows = 1e18
)

// Scale returns the statistics that the tables would have with factor times as many rows. A table
// named in rows gets that many instead. Two kinds keep their size: a small table that another
// refers to, and a calendar, which has a row for each date.
//
// A column with mostly distinct values gains values as its table grows, and one that refers to
// another as that does. The others keep theirs. Ranges and samples stay, so a comparison with a
// constant selects the same share as before.
func (f *File) Scale(factor float64, rows map[string]float64) (*File, error) {
	if !(factor > 0) {
		return nil, types.Errorf(types.InvalidParameter, "the factor is %v, and must be positive", factor)
	}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		if t := f.table(name); t == nil {
			return nil, types.Errorf(types.UndefinedTable, "table %q does not exist", name)
		} else if !(rows[name] >= 1) || t.stats == nil || t.stats.Rows == 0 {
			return nil, types.Errorf(types.InvalidParameter, "table %q cannot be scaled to %v rows: it needs at least one, before and after", name, rows[name])
		}
	}
	s := scaler{file: f, factors: map[*Table]float64{}, domains: map[*catalog.KeyDomain]*catalog.KeyDomain{}}
	for _, t := range f.Tables {
		if t.stats == nil {
			continue
		}
		s.factors[t] = factor
		if rows[t.schema.Name] > 0 {
			s.factors[t] = rows[t.schema.Name] / t.stats.Rows
		} else if f.isFixed(t) {
			s.factors[t] = 1
		}
		if !(s.factors[t]*t.stats.Rows <= mostScaledRows) {
			return nil, types.Errorf(types.InvalidParameter, "table %q would have more than %g rows", t.schema.Name, mostScaledRows)
		}
	}
	s.scaleDomains()
	return f.mapStatistics(s.scale), nil
}

func (f *File) isFixed(t *Table) bool {
	for i, c := range t.stats.Columns {
		if t.schema.Columns[i].Type == types.Date && c.Distinct == t.stats.Rows && float64(c.Max.Int()-c.Min.Int()+1) == t.stats.Rows {
			return true
		}
	}
	return t.stats.Rows <= mostFixedRows && slices.ContainsFunc(f.Tables, func(child *Table) bool {
		return child.stats != nil && slices.ContainsFunc(child.stats.Columns, func(c catalog.ColumnStatistics) bool { return c.Parent.Table == t.schema.Name })
	})
}

type scaler struct {
	file    *File
	factors map[*Table]float64
	domains map[*catalog.KeyDomain]*catalog.KeyDomain
}

// growth returns the factor for the number of a column's values.
func (s scaler) growth(t *Table, ordinal int) float64 {
	for range s.file.Tables {
		name := t.stats.Columns[ordinal].Parent
		parent := s.file.table(name.Table)
		if parent == nil || parent.stats == nil || len(parent.stats.Columns) == 0 {
			break
		}
		if at, ok := parent.schema.Ordinal(name.Column); ok {
			t, ordinal = parent, at
		}
	}
	c, share := &t.stats.Columns[ordinal], growingShare
	if len(c.Keys) > 0 {
		share = joinedGrowingShare
	}
	if isKey(t.schema, ordinal) || c.Distinct > share*t.stats.Rows && t.schema.Columns[ordinal].Type != types.Date {
		return s.factors[t]
	}
	return 1
}

// scaleDomains lets each domain grow as its fastest column does.
func (s scaler) scaleDomains() {
	growths := map[*catalog.KeyDomain]float64{}
	for t := range s.factors {
		for ordinal, c := range t.stats.Columns {
			for _, k := range c.Keys {
				growths[k.Domain] = max(growths[k.Domain], s.growth(t, ordinal))
			}
		}
	}
	for domain, growth := range growths {
		s.domains[domain] = &catalog.KeyDomain{Keys: times(domain.Keys, growth)}
	}
}

func (s scaler) scale(t *Table, stats *catalog.Statistics) {
	if stats.Rows == 0 {
		return
	}
	stats.Rows = max(math.Round(stats.Rows*s.factors[t]), 1)
	factor := stats.Rows / t.stats.Rows
	stats.RecentRows, stats.Weights = stats.RecentRows*factor, times(stats.Weights, factor)
	for ordinal := range stats.Columns {
		c, growth := &stats.Columns[ordinal], s.growth(t, ordinal)
		c.Nulls *= factor
		c.Distinct = min(math.Ceil(c.Distinct*growth), stats.Rows)
		c.Common = mapped(c.Common, func(v catalog.CommonValue) catalog.CommonValue {
			return catalog.CommonValue{Value: v.Value, Fraction: v.Fraction / max(growth, 1)}
		})
		for _, k := range c.Keys {
			k.Domain, k.Rows, k.Distinct = s.domains[k.Domain], times(k.Rows, factor), times(k.Distinct, min(growth, factor))
			if k.Cells != nil {
				stats.SetCells(k, k.Cells)
			}
		}
	}
}

func times(counts []float32, factor float64) []float32 {
	return mapped(counts, func(n float32) float32 { return n * float32(factor) })
}
