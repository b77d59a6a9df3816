package joinorder

// detectConflicts finds what a join that is not inner needs of its inputs: for each join beneath
// it that it cannot pass in some way, a rule that keeps it from doing so.
func (n *node) detectConflicts() {
	n.reads = n.needs(&n.Condition)
	n.left.eachJoin(func(lower *node) {
		if !associates(lower, n, lower.right.all) {
			n.rules = append(n.rules, lower.keepWithLeft())
		}
		if !exchangesLeft(lower, n, lower.left.all) {
			n.rules = append(n.rules, lower.keepWithRight())
		}
	})
	n.right.eachJoin(func(lower *node) {
		if !associates(n, lower, lower.left.all) {
			n.rules = append(n.rules, lower.keepWithRight())
		}
		if !exchangesRight(n, lower, lower.right.all) {
			n.rules = append(n.rules, lower.keepWithLeft())
		}
	})
	// A rule that always triggers is simply a need, and makes the join's edge more selective.
	needs := n.reads
	for before := (Set{}); needs != before; {
		before = needs
		for _, r := range n.rules {
			if r.trigger.Intersects(needs) {
				needs = needs.Union(r.needs)
			}
		}
	}
	n.needsLeft, n.needsRight = needs.Intersect(n.left.all), needs.Intersect(n.right.all)
}

func (n *node) eachJoin(visit func(*node)) {
	if n.left != nil {
		visit(n)
		n.left.eachJoin(visit)
		n.right.eachJoin(visit)
	}
}

// keepWithLeft says that this join's right relations come only with the left ones that it reads.
func (n *node) keepWithLeft() rule { return rule{n.right.all, n.reads.within(n.left.all)} }

func (n *node) keepWithRight() rule { return rule{n.left.all, n.reads.within(n.right.all)} }

func (n *node) rejects(relations Set) bool {
	return !n.Condition.Pinned && n.RejectsNull.Intersects(relations)
}

// associates reports whether (x a middle) b z = x a (middle b z).
func associates(a, b *node, middle Set) bool {
	switch {
	case a.Kind == Inner:
		return b.Kind != Full
	case a.Kind == Probe || a.Condition.Pinned:
		return false
	case b.Kind == Left:
		return b.rejects(middle)
	}
	return a.Kind == Full && b.Kind == Full && a.rejects(middle) && b.rejects(middle)
}

// exchangesLeft reports whether (shared a y) b z = (shared b z) a y.
func exchangesLeft(a, b *node, shared Set) bool {
	if a.Kind != Full && b.Kind != Full {
		return true
	}
	// A join can pass a full join only if it leaves alone the rows that the full join pads.
	passes := func(n, other *node) bool {
		return other.Kind != Full || (n.Kind == Left || n.Kind == Full) && n.rejects(shared) && !other.Condition.Pinned
	}
	return passes(a, b) && passes(b, a)
}

// exchangesRight reports whether x a (y b shared) = y b (x a shared), for an a that is not inner.
func exchangesRight(a, b *node, shared Set) bool {
	return a.Kind == Full && b.Kind == Full && a.rejects(shared) && b.rejects(shared)
}
