package operators

import "slices"

// Trimmer works out, from the root of a plan down, which columns each operator has to give. It serves
// logical and physical plans in any representation. The zero value is ready for one plan.
type Trimmer struct {
	// shared holds the columns of shared subplans that the consumers met so far read.
	shared ColSet
}

// Trim returns op narrowed to the needed columns, or nil if its one input can stand for it.
// ColsOf gives the columns of each of its inputs. Visit is told which are needed, and must trim that input.
func (t *Trimmer) Trim(op Operator, needed ColSet, colsOf func(input int) ColSet, inputs int, visit func(input int, needed ColSet)) Operator {
	narrower, narrows := op.(Narrower)
	_, isJoin := op.(JoinLike)
	// A logical operator may depend on columns that it does not mention, as DISTINCT would.
	needsAll := !narrows && !isJoin && op.Def().Sort == LogicalSort
	if narrows {
		op = narrower.Narrow(needed)
	}
	if op == nil {
		visit(0, needed.Intersect(colsOf(0)))
		return nil
	}

	if consumer, ok := op.(Consumer); ok {
		_, _, sources := consumer.ConsumerFields()
		t.shared = t.shared.Union(sources.Set())
	}
	usage := UsageOf(op)
	needed = needed.Minus(usage.Defines).Union(usage.Reads)
	visitInput := func(input int, needed ColSet) {
		if needsAll {
			needed = colsOf(input)
		}
		visit(input, needed.Intersect(colsOf(input)))
	}

	if _, ok := op.(Anchor); ok {
		// The body goes first, since its consumers say what the producer must give.
		visitInput(1, needed)
		visitInput(0, needed.Union(t.shared))
		return op
	}
	for input := range inputs {
		visitInput(input, needed)
	}
	return op
}

// KeepNeeded returns the items that define a needed column. It reports whether it dropped any.
func KeepNeeded[T Field[T]](items List[T], needed ColSet, col func(T) ColID) (List[T], bool) {
	unneeded := func(item T) bool { return !needed.Contains(col(item)) }
	if !slices.ContainsFunc(items, unneeded) {
		return items, false
	}
	return slices.DeleteFunc(slices.Clone(items), unneeded), true
}
