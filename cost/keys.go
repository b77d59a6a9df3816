package cost

import (
	"math"
	"slices"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// keyedJoin is what holds of a join on keys under any filters from above.
type keyedJoin struct {
	*physical.HashJoin
	// sizes are the rows of the inputs and the result that the rest was worked out for.
	sizes [3]float64

	table *table
	// keyWork is what a row pays for its keys, beyond one number.
	keyWork float64
	// pairs counts those whose keys match, and repeats the build rows for each key.
	pairs, repeats float64
	// bounds are the conjuncts by which it searches its chains, and withinBounds the share of the pairs that pass them.
	bounds       operators.Conds
	withinBounds float64
	// inOrder tells, for each side, whether its rows arrive in the order of the key.
	inOrder [2]bool
	// filters are the runtime filters that the join can make.
	filters []ownFilter
	routes  []route
}

var keyedArena memo.Arena[keyedJoin]

type ownFilter struct {
	col operators.ColID
	// share is the part of the probing rows that pass, and repeats the build rows for each value.
	share, repeats float64
}

// keyed returns what holds of an expression, or nil if it is no join on keys.
func (p *prices) keyed(e *memo.Expr) *keyedJoin {
	switch e.Op.(type) {
	case *physical.HashJoin, *physical.MergeJoin, *physical.GroupJoin:
	default:
		return nil
	}
	// A merge of groups can change an estimate.
	sizes := sizesOf(e)
	if k := p.joins[e]; k != nil && k.sizes == sizes {
		return k
	}
	k := keyedArena.New(e.Group())
	k.HashJoin, k.sizes = asHashJoin(e.Op), sizes
	p.chooseTable(k, e)
	p.countMatches(k, e)
	k.bounds = p.sortsChains(e, k)
	if !k.bounds.Empty() {
		k.withinBounds = share(e.Group(), k.bounds)
	}
	if p.joins == nil {
		p.joins = map[*memo.Expr]*keyedJoin{}
	}
	p.joins[e] = k
	return k
}

// sizesOf returns the rows of a join's inputs, and those that it joins them into.
func sizesOf(e *memo.Expr) [3]float64 {
	sizes := [3]float64{e.Inputs[0].Rows(), e.Inputs[1].Rows(), e.Group().Rows()}
	if fused, ok := e.Op.(*physical.GroupJoin); ok {
		sizes[2] = float64(fused.Pairs)
	}
	return sizes
}

func asHashJoin(op operators.Operator) *physical.HashJoin {
	switch op := op.(type) {
	case *physical.MergeJoin:
		return &physical.HashJoin{Join: op.Join, Keys: op.Keys, Residual: op.Residual, Build: physical.Right}
	case *physical.GroupJoin:
		return op.HashJoin()
	}
	return op.(*physical.HashJoin)
}

func (p *prices) chooseTable(k *keyedJoin, e *memo.Expr) {
	span := 1.0
	for _, key := range k.Keys {
		for side, input := range e.Inputs {
			c := column{span: unknownSpan}
			if col := key.Of(physical.Side(side)).AsColumn(); col != 0 {
				c = p.column(input, col)
			}
			k.inOrder[side] = k.inOrder[side] || c.clustered
			if physical.Side(side) == k.Build {
				span *= c.span
			}
		}
		// The two sides have dictionaries of their own, so codes are no help.
		if isString(key.Left.Type) {
			span = math.Inf(1)
			k.keyWork += p.textKey
		}
	}
	k.keyWork += p.extraKey * float64(len(k.Keys)-1)

	probe := e.Inputs[1-k.Build]
	kind := tuning.JoinTable(span, k.sizes[k.Build], max(probe.Rows(), access.TableRows(probe)))
	k.table = p.tableOf(kind)
	if kind != tuning.Dense {
		k.inOrder = [2]bool{}
	}
}

func distinct(g *memo.Group, cols operators.ColSet) float64 {
	if detail := g.Estimate().Detail; detail != nil {
		return max(min(detail.Distinct(cols), g.Rows()), 1)
	}
	return max(g.Rows(), 1)
}

func (p *prices) countMatches(k *keyedJoin, e *memo.Expr) {
	build, probe := e.Inputs[k.Build], e.Inputs[1-k.Build]
	built := max(build.Rows(), 1)
	probes := max(probe.Rows(), 1)
	rows := k.sizes[2]
	var cols operators.ColSet
	for _, key := range k.Keys {
		cols = cols.Union(key.Of(k.Build).Cols())
	}
	values := distinct(build, cols)
	k.repeats = built / values

	// matched is the share of probing rows that find their key. The estimate of the join is the best
	// guide to it, where that depends on the keys alone.
	matched, known := 1.0, true
	switch kind, detail := k.Join.Kind, e.Group().Estimate().Detail; {
	case kind == operators.Inner && k.Residual.Empty():
		matched = rows / k.repeats / probes
	case kind == operators.Inner && detail != nil && e.Op.Def() != physical.GroupJoinDef:
		matched = rows / max(detail.Selectivity(k.Residual), leastResidual) / k.repeats / probes
	case kind == operators.Semi && k.Build == physical.Right && k.Residual.Empty():
		matched = rows / probes
	default:
		known = false
	}

	var offers []physical.FilterOffer
	if source, ok := e.Op.(physical.FilterSource); ok && !p.entersInvariant(e, int(1-k.Build)) {
		offers = source.OfferFilters()
	}
	// A join on every column of a wide table has more keys than are worth judging one by one.
	const mostJudged = 64
	for i, key := range k.Keys[:min(len(k.Keys), mostJudged)] {
		own := ownFilter{col: key.Of(1 - k.Build).AsColumn(), share: matched, repeats: k.repeats}
		if own.col == 0 {
			continue
		}
		if !known || len(k.Keys) > 1 {
			keyValues := values
			if len(k.Keys) > 1 {
				keyValues = distinct(build, key.Of(k.Build).Cols())
			}
			own.share = keyValues * agreement(e, key, probe)
			own.repeats = built / keyValues
			if known {
				own.share = max(own.share, matched)
			} else {
				matched = min(matched, own.share)
			}
		}
		own.share = min(own.share, 1)
		offered := slices.ContainsFunc(offers, func(offer physical.FilterOffer) bool { return offer.Key == i })
		if offered && p.filterable(probe, own.col) {
			k.filters = append(k.filters, own)
		}
	}

	k.pairs = min(matched, 1) * probes * k.repeats
	if k.Join.Kind == operators.Inner {
		k.pairs = max(k.pairs, rows)
	}
}

// agreement returns the share of pairs of rows that agree on one key, whose probing side is a column.
func agreement(e *memo.Expr, key physical.JoinKey, probe *memo.Group) float64 {
	left, right := key.Left.Cols(), key.Right.Cols()
	detail := e.Group().Estimate().Detail
	if detail != nil && e.Op.Def() != physical.GroupJoinDef && key.Left.AsColumn() != 0 && key.Right.AsColumn() != 0 {
		return detail.Agreement(operators.Classes{left.Union(right)}, left, right)
	}
	// The build keys are taken to be among the probing ones, which errs towards a weak filter.
	return 1 / distinct(probe, left.Union(right).Intersect(probe.Cols()))
}

// leastResidual bounds how much of a join's selectivity is put down to its residual.
const leastResidual = 1e-6
