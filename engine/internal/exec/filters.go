package exec

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Publish makes a runtime filter known to the scans that start from now on.
func (x *Context) Publish(id int, filter RuntimeFilter) {
	if x.Filters == nil {
		x.Filters = map[int]RuntimeFilter{}
	}
	x.Filters[id] = filter
}

// GroupWatch is how the operator above an aggregate learns of its groups as they appear, and rules some out.
type GroupWatch struct {
	// Enough is, when there is no Filter, how many groups will do, even without all their rows.
	Enough int64
	// Col is an input column on which each group's rows agree.
	Col operators.ColID
	// Filter may drop input rows by Col.
	Filter RuntimeFilter
	// Add is given Col of groups that are new to a worker.
	Add func(worker int, keys *vector.Batch) error
}

// Watch sets the watch on an aggregate's node, until the function that it returns is called.
func (x *Context) Watch(node *operators.PlanNode, watch *GroupWatch) func() {
	if x.Watches == nil {
		x.Watches = map[*operators.PlanNode]*GroupWatch{}
	}
	x.Watches[node] = watch
	return func() { delete(x.Watches, node) }
}
