package cost

import (
	"cmp"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// prices is the Default model for one query.
type prices struct {
	*coefficients
	query *operators.Query
	// registered holds the costs from Setup.
	registered map[*operators.Def]Func
	unfiltered bool
	// room is the words that an operator can hold before it spills, or 0.
	room float64
	host *physical.Host
	// hasLoop is set if the query has an operators.Loop.
	hasLoop bool

	// payload holds the columns that are carried through joins, as opposed to used up by a filter or
	// a join. It knows of the columns up to lastBound, the last that the query had before any rule ran.
	payload   operators.ColSet
	lastBound operators.ColID

	// These remember what was worked out, the first three by ID.
	groups  []*groupFacts
	columns []column
	scalars []float64
	joins   map[*memo.Expr]*keyedJoin
	placed  placedJoin
}

func newPrices(q *operators.Query, setup Setup) *prices {
	profile := cmp.Or(setup.Profile, DefaultProfile())
	p := &prices{coefficients: &profile.values, query: q, registered: setup.Operators, unfiltered: setup.NoRuntimeFilters, host: setup.Host}
	p.room = tuning.SpillShare * float64(setup.MemoryLimit) / wordBytes
	p.findPayload(q.Root)
	return p
}

type groupFacts struct {
	// width is 1 more than Width, or 0.
	width float64
	// filterable holds those of the traced columns from which a runtime filter can reach a scan.
	traced, filterable operators.ColSet
}

var factsArena memo.Arena[groupFacts]

func (p *prices) group(g *memo.Group) *groupFacts {
	id := g.ID()
	if grow := id + 1 - len(p.groups); grow > 0 {
		p.groups = append(p.groups, make([]*groupFacts, grow+32)...)
	}
	if p.groups[id] == nil {
		p.groups[id] = factsArena.New(g)
	}
	return p.groups[id]
}

// Cost implements Prices. If the search is pricing e, it does so in e's situation.
func (p *prices) Cost(e *memo.Expr) operators.Cost { return p.CostIn(e, Of(e).pack()) }

// CostIn implements memo.SituatedCosts.
func (p *prices) CostIn(e *memo.Expr, at memo.Situation) operators.Cost {
	pricing := Pricing{p, e, unpack(at)}
	*current.Of(e.Group()) = pricing
	if price, ok := p.registered[e.Op.Def()]; ok {
		return price(e)
	}
	if price, ok := builtinCosts[e.Op.Def()]; ok {
		return price(e)
	}
	return operators.Cost(p.startup + pricing.passing())
}
