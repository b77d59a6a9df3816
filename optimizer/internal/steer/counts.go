package steer

import (
	"math"

	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/search"
)

// counts injects row counts. Each is a factor on the estimator's figure for its set of tables, and
// on that for every larger set. So an estimate does not depend on the order that reached it.
type counts struct {
	*Steering
	hints    []*Hint
	byTables map[joinorder.Set]*Hint
	// bases holds what the estimator makes of each set that has a count, once that set has been met.
	bases map[joinorder.Set]base
	// estimated is the estimator's answer, before any count.
	estimated func(g *memo.Group) operators.Estimate

	// ordering is set while the sets that have counts are sized for the enumerator.
	ordering  bool
	factors   map[joinorder.Set]float64
	corrected map[*memo.Group]float64
}

type base struct {
	rows     float64
	reducers int
}

// Counts are kept within these, so that products of factors stay finite and above zero.
const fewestRows, mostRows = 1e-30, 1e100

func bounded(rows float64) float64 { return min(max(rows, fewestRows), mostRows) }

func newCounts(s *Steering) *counts {
	c := &counts{
		Steering: s, byTables: map[joinorder.Set]*Hint{}, bases: map[joinorder.Set]base{},
		factors: map[joinorder.Set]float64{}, corrected: map[*memo.Group]float64{},
	}
	for _, h := range s.all {
		if h.kind == rows && h.Problem == "" {
			c.hints, c.byTables[h.tables] = append(c.hints, h), h
		}
	}
	return c
}

func (c *counts) install(m *memo.Config, config *search.Config) {
	c.estimated = (*memo.Group).Uncorrected
	if earlier := m.Correct; earlier != nil {
		c.estimated = func(g *memo.Group) operators.Estimate { return earlier(g, g.Uncorrected()) }
	}
	m.Correct = func(g *memo.Group, _ operators.Estimate) operators.Estimate {
		return operators.Estimate{Rows: c.rowsOf(g), Detail: c.estimated(g).Detail}
	}
	m.Joins.Enumerator = c.enumerator(m.Joins.Enumerator)
	config.Normalized = func(root *memo.Group) { c.meetAll(root, map[*memo.Group]bool{}) }
}

// enumerator returns one that sizes each set of tables that has a count, and then leaves the block to next.
// A count bears also on orders that never join its tables alone.
func (c *counts) enumerator(next memo.Enumerator) memo.Enumerator {
	return func(block memo.JoinBlock) *joinorder.Plan {
		seen := map[*memo.Group]bool{}
		for _, g := range block.Relations {
			c.meetAll(g, seen)
		}
		c.ordering = true
		builder := joinorder.NewBuilder(block.Graph, block.Model)
		for _, h := range c.hints {
			_, met := c.bases[h.tables]
			if relations := c.relations(block, h.tables); relations.Len() > 1 && !met {
				inside, _ := partition(builder.Relations(), relations)
				shrink(builder, inside, 1)
			}
		}
		c.ordering = false
		if next == nil {
			return nil
		}
		return next(block)
	}
}

// meet notes the estimator's figure for a set of tables, if that has a count and no figure yet.
func (c *counts) meet(of content, rows func() float64) {
	if _, met := c.bases[of.tables]; !met && c.byTables[of.tables] != nil {
		c.bases[of.tables] = base{bounded(rows()), of.reducers}
		clear(c.factors)
		clear(c.corrected)
	}
}

// meetAll meets each join in a plan, and each table above its filters.
func (c *counts) meetAll(g *memo.Group, seen map[*memo.Group]bool) {
	if seen[g] {
		return
	}
	seen[g] = true
	if of := c.content(g); isJoin(g) || of.tables.Len() == 1 && of.reducers == 0 {
		c.meet(of, func() float64 { return c.estimated(g).Rows })
	}
	for _, input := range g.Normal().Inputs {
		c.meetAll(input, seen)
	}
}

func isJoin(g *memo.Group) bool {
	_, ok := g.Normal().Op.(operators.JoinLike)
	return ok
}

// within returns the product of the factors of the sets within tables that pass a test.
func (c *counts) within(tables joinorder.Set, test func(joinorder.Set) bool) float64 {
	product := 1.0
	for _, h := range c.hints {
		if h.tables.SubsetOf(tables) && test(h.tables) {
			product = bounded(product * c.factor(h.tables))
		}
	}
	return product
}

// expected returns the rows of a set that has been met, under the counts for its subsets.
func (c *counts) expected(tables joinorder.Set) float64 {
	return bounded(c.bases[tables].rows * c.within(tables, func(subset joinorder.Set) bool { return subset != tables }))
}

// wanted returns the rows that a set's count asks for.
func (c *counts) wanted(tables joinorder.Set) float64 {
	h := c.byTables[tables]
	rows := h.amount
	switch h.sign {
	case '+':
		rows += c.expected(tables)
	case '-':
		rows = c.expected(tables) - rows
	case '*':
		rows *= c.expected(tables)
	}
	if rows <= 0 {
		return 1
	}
	return bounded(rows)
}

func (c *counts) factor(tables joinorder.Set) float64 {
	if _, met := c.bases[tables]; !met {
		return 1
	}
	if c.factors[tables] == 0 {
		c.factors[tables] = c.wanted(tables) / c.expected(tables)
	}
	return c.factors[tables]
}

// side is an input of a join, with its rows before and after the counts.
type side struct {
	content
	estimated, rows float64
}

func (s side) ratio() float64 { return s.rows / bounded(s.estimated) }

// join corrects the estimate for a join.
func (c *counts) join(kind operators.JoinKind, left, right side, estimated float64) float64 {
	tables := left.tables.Union(right.tables)
	if b, met := c.bases[tables]; met && b.reducers == left.reducers+right.reducers {
		return c.wanted(tables)
	}
	rows := estimated * left.ratio() * c.within(tables, func(subset joinorder.Set) bool {
		return !subset.SubsetOf(left.tables) && !subset.SubsetOf(right.tables)
	})
	switch kind {
	case operators.Inner:
		rows *= right.ratio()
	case operators.Left, operators.Full:
		rows = max(rows*right.ratio(), left.rows)
	default:
		rows = min(rows, left.rows)
	}
	return bounded(rows)
}

func (c *counts) side(g *memo.Group) side {
	return side{c.content(g), c.estimated(g).Rows, c.rowsOf(g)}
}

func (c *counts) rowsOf(g *memo.Group) float64 {
	rows, known := c.corrected[g]
	if !known {
		rows = c.correct(g, c.estimated(g).Rows)
		c.corrected[g] = rows
	}
	return rows
}

func (c *counts) correct(g *memo.Group, estimated float64) float64 {
	e, of := g.Normal(), c.content(g)
	if join, ok := operators.JoinTypeOf(e.Op); ok {
		if of.reducers == 0 || c.ordering {
			c.meet(of, func() float64 { return estimated })
		}
		return c.join(join.Kind, c.side(e.Inputs[0]), c.side(e.Inputs[1]), estimated)
	}
	if b, met := c.bases[of.tables]; met && of.tables.Len() == 1 && of.reducers == 0 {
		return bounded(c.wanted(of.tables) * (estimated / b.rows))
	}
	inputs := e.Inputs
	switch op := e.Op.(type) {
	case *operators.CTEAnchor:
		inputs = inputs[1:]
	case *operators.CTEConsumer:
		inputs = []*memo.Group{g.Producer(op.ID)}
	}
	var read side
	for _, input := range inputs {
		read.estimated = read.estimated + c.estimated(input).Rows
		read.rows = read.rows + c.rowsOf(input)
	}
	if read.rows == read.estimated {
		return estimated
	}
	rows := estimated * read.ratio()
	switch e.Op.(type) {
	case operators.Grouped, *operators.GroupingSets, *operators.Limit:
		// More rows make more groups only as far as the groups are single rows.
		rows = min(estimated*math.Pow(read.ratio(), min(estimated/read.estimated, 1)), max(rows, read.rows))
	}
	if most := g.Props().MaxRows; most != operators.Unbounded {
		rows = min(rows, float64(most))
	}
	return bounded(rows)
}
