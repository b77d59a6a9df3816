package memo

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// checkAgrees panics if a new member's properties contradict its group's. Either may know more than
// the other, since a derivation finds only some of what is true.
func (m *Memo) checkAgrees(e *Expr, own *operators.Props, g *Group) {
	var problem string
	switch {
	case own.Cols != g.props.Cols:
		problem = "has other columns than"
	case own.MinRows > g.props.MaxRows:
		problem = "has more rows than"
	case own.MaxRows < g.props.MinRows:
		problem = "has fewer rows than"
	case !own.Outer.SubsetOf(g.props.Outer):
		problem = "reads outer columns beyond those of"
	case own.Volatile && !g.props.Volatile:
		problem = "is volatile, unlike"
	default:
		return
	}
	panic(types.Errorf(types.InternalError, "the new %s %s its group's %s", e.Op.Def().Name, problem, g.Normal().Op.Def().Name))
}

// Check returns an error if the groups that root reaches are not as the package's comment describes.
// No rule may be running.
func (m *Memo) Check(root *Group) error {
	for _, g := range root.Reachable() {
		if !g.active {
			return fmt.Errorf("group %d can be reached, and is not active", g.id)
		}
		for i, e := range g.logical {
			if problem := m.problemWith(e, g, i == 0); problem != "" {
				return fmt.Errorf("the %s in G%d %s", e.Op.Def().Name, g.id, problem)
			}
		}
	}
	return nil
}

func (m *Memo) problemWith(e *Expr, g *Group, isNormalForm bool) string {
	if e.state != member || e.Group() != g {
		return "is not its member"
	}
	for _, input := range e.Inputs {
		switch {
		case input.mergedInto != nil:
			return "has an input that has merged"
		case !slices.Contains(input.parents, e):
			return "is not among its input's parents"
		case isNormalForm && input.id >= g.id:
			return "is the normal form, and has an input that is no older"
		}
	}
	if m.lookup(hashOf(e.Op, e.Inputs), e.Op, e.Inputs) != e {
		return "is not the expression that the table finds for it"
	}
	return ""
}
