// Package prune removes from a plan the columns that nothing above them reads.
package prune

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// To returns g without the work that the needed columns do not depend on. It may have more columns than those.
func To(c *memo.Context, g *memo.Group, needed operators.ColSet) *memo.Group {
	p := pruner{Context: c}
	return p.prune(g, needed.Intersect(g.Cols()))
}

type pruner struct {
	*memo.Context
	trimmer operators.Trimmer
}

func (p *pruner) prune(g *memo.Group, needed operators.ColSet) *memo.Group {
	g = p.offerTrim(g, needed)
	e := g.Normal()
	inputs := make([]*memo.Group, len(e.Inputs))
	op := p.trimmer.Trim(e.Op, needed, e.InputCols, len(inputs), func(i int, needed operators.ColSet) {
		inputs[i] = p.prune(e.Inputs[i], needed)
	})
	if op == nil {
		return inputs[0]
	}
	return plan.Rebuild(p.Context, g, op, inputs...)
}

// offerTrim lets the rules on Trim rewrite a join, knowing what is needed of it.
func (p *pruner) offerTrim(g *memo.Group, needed operators.ColSet) *memo.Group {
	for {
		if _, ok := g.Normal().Op.(operators.JoinLike); !ok || needed == g.Cols() {
			return g
		}
		result := p.Rewrite(&operators.Trim{Cols: needed}, g)
		if result == nil {
			return g
		}
		g = result
	}
}
