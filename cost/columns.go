package cost

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// column is how the engine is expected to hold a column.
type column struct {
	// span counts the numbers or dictionary codes from its least value to its greatest. It is
	// infinite when the values are neither.
	span float64
	// text is set for any string, and plain for one that is not held as a code.
	text, plain bool
	// clustered is set when its table is stored in its order, so that equal values arrive together.
	clustered bool
}

const (
	// unknownSpan is taken for a computed number, which is mostly a year, a rank or a count.
	unknownSpan = 1 << 11
	// plainWords is the size of a string that is no code: its extent and some bytes.
	plainWords = 3
)

// column describes a column of g.
func (p *prices) column(g *memo.Group, id operators.ColID) column {
	if int(id) >= len(p.columns) {
		p.columns = append(p.columns, make([]column, p.query.ColumnCount()+1-len(p.columns))...)
	}
	if p.columns[id].span == 0 {
		p.columns[id] = p.describe(g, id)
	}
	return p.columns[id]
}

func (p *prices) describe(g *memo.Group, id operators.ColID) column {
	info := p.query.Column(id)
	c := column{span: unknownSpan, text: isString(info.Type)}
	if info.Table != nil {
		c.readStatistics(info)
	} else if from, source := origin(g, id); from != nil && source.AsColumn() != 0 {
		return p.column(from, source.AsColumn())
	} else if from != nil && c.text && !p.coded(from, source) {
		c.span = math.Inf(1)
	}
	c.plain = c.text && c.span > tuning.MaxDictionary
	if c.plain || info.Type.IsFloat() || info.Type == types.Numeric {
		c.span = math.Inf(1)
	}
	return c
}

func isString(t types.Type) bool { return t.Storage() == types.AsBytes }

func (c *column) readStatistics(info operators.ColumnInfo) {
	if ordered, ok := info.Table.Table.(catalog.Ordered); ok {
		c.clustered = slices.ContainsFunc(ordered.Orderings(), func(ordinals []int) bool { return ordinals[0] == info.Ordinal })
	}
	stats := info.Table.Table.Statistics()
	if stats == nil || info.Ordinal >= len(stats.Columns) || stats.Columns[info.Ordinal].Distinct == 0 {
		return
	}
	known := &stats.Columns[info.Ordinal]
	c.span = known.Distinct
	if (info.Type.IsInteger() || info.Type == types.Date) && !known.Min.IsNull() && !known.Max.IsNull() {
		c.span = max(float64(known.Max.Int())-float64(known.Min.Int())+1, 1)
	}
}

// origin returns the scalar that a column of g is made from, and the group that the scalar reads.
// The group is nil for a column that is made in some other way.
func origin(g *memo.Group, id operators.ColID) (*memo.Group, *operators.Scalar) {
	e, q := g.Normal(), g.Query()
	renamed := func(from *memo.Group, cols, sources operators.ColList) (*memo.Group, *operators.Scalar) {
		if at := slices.Index(cols, id); at >= 0 {
			return from, q.Col(sources[at])
		}
		return nil, nil
	}
	for _, input := range e.Inputs {
		if input.Cols().Contains(id) {
			return origin(input, id)
		}
	}
	switch op := e.Op.(type) {
	case *operators.Project:
		for _, item := range op.Items {
			if item.Col == id {
				return e.Inputs[0], item.Expr
			}
		}
	case *operators.UnionAll:
		if len(e.Inputs) > 0 {
			return renamed(e.Inputs[0], op.Cols, op.Sources[0])
		}
	case *operators.GroupingSets:
		return renamed(e.Inputs[0], op.Grouping.Keys, op.Grouping.Sources)
	case *operators.CTEConsumer:
		return renamed(g.Producer(op.ID), op.Cols, op.Sources)
	}
	return nil, nil
}

// coded reports whether a scalar is computed once for each entry of a dictionary, or just once.
func (p *prices) coded(g *memo.Group, s *operators.Scalar) bool {
	if cols := s.Cols(); cols.Len() != 1 {
		return cols.Empty()
	}
	c := p.column(g, s.Cols().First())
	return c.text && !c.plain
}

// words returns the size of some of g's columns, in words of 8 bytes.
func (p *prices) words(g *memo.Group, cols operators.ColSet) (words float64) {
	for id := range cols.All() {
		if isString(p.query.Column(id).Type) && p.column(g, id).plain {
			words += plainWords
		} else {
			words++
		}
	}
	return words
}

// findPayload collects the columns that something other than a filter or a join reads.
func (p *prices) findPayload(node *operators.Node) {
	for stack := []*operators.Node{node}; len(stack) > 0; {
		node = stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], node.Inputs...)
		if _, ok := node.Op.(operators.Loop); ok {
			p.hasLoop = true
		}
		switch node.Op.(type) {
		case *operators.Scan, *operators.Filter, *operators.DependentJoin, operators.JoinLike:
		default:
			p.payload = p.payload.Union(operators.UsageOf(node.Op).Reads)
		}
	}
	p.lastBound = operators.ColID(p.query.ColumnCount())
}

// Width implements memo.JoinCosts. It counts words of 8 bytes.
func (p *prices) Width(g *memo.Group) float64 {
	if known := p.group(g); known.width == 0 {
		var carried operators.ColSet
		for id := range g.Cols().All() {
			// Rules make columns in order to read them above, but a copy of a table is read as the table is.
			if p.payload.Contains(id) || id > p.lastBound && p.query.Column(id).Table == nil {
				carried = carried.Add(id)
			}
		}
		known.width = 1 + p.words(g, carried)
	}
	return p.group(g).width - 1
}
