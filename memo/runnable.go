package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// addsUnrunnable reports whether a rewrite's result needs an operator that the host cannot run, and
// that the expression it would replace did without.
func (m *Memo) addsUnrunnable(e *Expr, result *Group) bool {
	before := m.unrunnableIn(e)
	return slices.ContainsFunc(m.unrunnableUnder(result), func(def *operators.Def) bool { return !slices.Contains(before, def) })
}

func (m *Memo) unrunnableUnder(g *Group) []*operators.Def {
	defs, known := m.unrunnable[g]
	if !known {
		if defs = m.unrunnableIn(g.Normal()); m.unrunnable == nil {
			m.unrunnable = map[*Group][]*operators.Def{}
		}
		m.unrunnable[g] = defs
	}
	return defs
}

func (m *Memo) unrunnableIn(e *Expr) (defs []*operators.Def) {
	if m.config.Unrunnable(e.Op) {
		defs = append(defs, e.Op.Def())
	}
	for _, input := range e.Inputs {
		for _, def := range m.unrunnableUnder(input) {
			if !slices.Contains(defs, def) {
				defs = append(defs, def)
			}
		}
	}
	return defs
}
