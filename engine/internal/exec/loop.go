package exec

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// invariant is a part of a loop's body that gives the same rows in each iteration.
type invariant struct {
	account *Account
	// kept is what was made of it in the first iteration: its rows, or a join's table of them.
	kept any
}

// BeginLoop has some nodes run only once from now on, until the function that it returns is called.
func (x *Context) BeginLoop(invariants []*operators.PlanNode) (end func()) {
	if x.invariants == nil {
		x.invariants = map[*operators.PlanNode]*invariant{}
	}
	account := x.NewAccount("the constant inputs of a recursive query")
	// One that is constant in an outer loop too is kept for as long as that runs.
	own := slices.DeleteFunc(slices.Clone(invariants), func(node *operators.PlanNode) bool { return x.invariants[node] != nil })
	for _, node := range own {
		x.invariants[node] = &invariant{account: account}
	}
	x.loops++
	return func() {
		x.loops--
		account.Close()
		for _, node := range own {
			delete(x.invariants, node)
		}
	}
}

// Keep returns what build makes of a node's rows, charging it to account. If the node is constant
// within a running loop, build is called only once, and given the loop's account.
func Keep[T any](x *Context, node *operators.PlanNode, account *Account, build func(*Account) (T, error)) (T, error) {
	part := x.invariants[node]
	if part == nil || x.filteredFromAbove(node) {
		return build(account)
	}
	if kept, ok := part.kept.(T); ok {
		return kept, nil
	}
	// Build runs the node in the ordinary way.
	delete(x.invariants, node)
	built, err := build(part.account)
	x.invariants[node] = part
	if err == nil {
		part.kept = built
	}
	return built, err
}

// replay gives the rows of a loop's invariant, and reports whether the node is one.
func (x *Context) replay(node *operators.PlanNode, out Sink) (replayed bool, err error) {
	if x.invariants[node] == nil || x.filteredFromAbove(node) {
		return false, nil
	}
	rows, err := Keep(x, node, nil, func(account *Account) (*Relation, error) { return x.Shelve(node, account) })
	if err != nil {
		return true, err
	}
	return true, x.Emit(rows, out)
}

// filteredFromAbove reports whether a node that has not started would apply a runtime filter, which may
// be another in the next iteration. The built-in pass places no such filter.
func (x *Context) filteredFromAbove(node *operators.PlanNode) bool {
	return x.filtersBelow(node, nil) != nil
}
