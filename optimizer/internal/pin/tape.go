package pin

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/search"
)

// Tape is what rules were told, in order.
type Tape struct {
	// Figures are estimates, and the answers of Context.Hinted as 0 and 1.
	Figures []float64
	// Orders has, for each block of joins, the number of alternatives, the best tree and then those. A tree is in prefix
	// order, with 0 for a join and a relation's index from 1.
	Orders []int
}

// Deck records a tape or plays one, through a memo's hooks.
type Deck struct {
	// Recorded is the tape so far. A deck that plays records it again.
	Recorded Tape
	// Memo is to be set once the memo exists.
	Memo *memo.Memo

	// playing is what is left to play, or nil.
	playing *Tape
	// enumerating is set inside an enumerator, whose result is taped in place of what it reads.
	enumerating bool
}

// Install returns a deck that plays a tape, or only records if that is nil. It goes after all other hooks.
func Install(config *memo.Config, play *Tape) *Deck {
	d := &Deck{}
	if play != nil {
		d.playing = new(*play)
		config.Joins.Batcher = nil
	}
	correct, hinted, enumerator := config.Correct, config.Hinted, config.Joins.Enumerator
	config.Correct = func(g *memo.Group, estimate operators.Estimate) operators.Estimate {
		if correct != nil {
			estimate = correct(g, estimate)
		}
		if !d.inRule() {
			return estimate
		}
		return operators.Estimate{Rows: d.figure(estimate.Rows), Detail: detail{estimate.Detail, d}}
	}
	config.Hinted = func(g *memo.Group) bool {
		if hinted != nil && hinted(g) {
			return d.figure(1) != 0
		}
		return d.figure(0) != 0
	}
	config.Joins.Enumerator = func(block memo.JoinBlock) *joinorder.Plan { return d.order(block, enumerator) }
	return d
}

// inRule reports whether a rule that may add to the memo is asking. Costs and enforcers also read estimates.
func (d *Deck) inRule() bool {
	rule := d.Memo.ActiveRule()
	return rule != nil && rule.Enforce == nil && !d.enumerating
}

// figure returns the next figure on the tape, or else own.
func (d *Deck) figure(own float64) float64 {
	if !d.inRule() {
		return own
	}
	if d.playing != nil && len(d.playing.Figures) > 0 {
		own = d.playing.Figures[0]
		d.playing.Figures = d.playing.Figures[1:]
	}
	d.Recorded.Figures = append(d.Recorded.Figures, own)
	return own
}

type detail struct {
	own  operators.EstimateDetail
	deck *Deck
}

// Distinct implements operators.EstimateDetail.
func (d detail) Distinct(cols operators.ColSet) float64 { return d.deck.figure(d.own.Distinct(cols)) }

// Selectivity implements operators.EstimateDetail.
func (d detail) Selectivity(conds operators.Conds) float64 {
	return d.deck.figure(d.own.Selectivity(conds))
}

// Agreement implements operators.EstimateDetail.
func (d detail) Agreement(classes operators.Classes, left, right operators.ColSet) float64 {
	return d.deck.figure(d.own.Agreement(classes, left, right))
}

func (d *Deck) order(block memo.JoinBlock, enumerator memo.Enumerator) (best *joinorder.Plan) {
	d.enumerating = true
	switch {
	case d.playing != nil:
		best = d.playOrder(joinorder.NewBuilder(block.Graph, block.Model))
	case enumerator != nil:
		best = enumerator(block)
	}
	if best == nil {
		best = block.Builtin()
	}
	d.enumerating = false

	d.Recorded.Orders = append(d.Recorded.Orders, len(best.Alternatives))
	d.recordTree(best)
	for _, other := range best.Alternatives {
		d.recordTree(other)
	}
	return best
}

func (d *Deck) recordTree(tree *joinorder.Plan) {
	if tree.Left == nil {
		d.Recorded.Orders = append(d.Recorded.Orders, tree.Relation+1)
		return
	}
	d.Recorded.Orders = append(d.Recorded.Orders, 0)
	d.recordTree(tree.Left)
	d.recordTree(tree.Right)
}

func (d *Deck) playOrder(builder joinorder.Builder) *joinorder.Plan {
	relations := builder.Relations()
	var tree func(depth int) *joinorder.Plan
	tree = func(depth int) *joinorder.Plan {
		relation := d.nextOrder()
		if relation > len(relations) || depth > len(relations) {
			panic(search.ErrDiverged)
		}
		if relation > 0 {
			return relations[relation-1]
		}
		left, right := tree(depth+1), tree(depth+1)
		join := builder.Join(left, right)
		// The builder orders an inner join's sides by their estimates.
		if join != nil && join.Join == nil {
			join.Left, join.Right = left, right
		}
		return join
	}
	trees := make([]*joinorder.Plan, 0, 1)
	for range 1 + d.nextOrder() {
		next := tree(0)
		if next == nil || next.Relations.Len() != len(relations) {
			panic(search.ErrDiverged)
		}
		trees = append(trees, next)
	}
	best := *trees[0]
	best.Alternatives = trees[1:]
	return &best
}

func (d *Deck) nextOrder() int {
	if len(d.playing.Orders) == 0 {
		panic(search.ErrDiverged)
	}
	next := d.playing.Orders[0]
	d.playing.Orders = d.playing.Orders[1:]
	return next
}
