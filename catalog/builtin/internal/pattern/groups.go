package pattern

// findGroups records the bounds of the groups in n, which matches the text from start to end.
func (m *Matcher) findGroups(n *node, text string, start, end int) {
	if !n.captures {
		return
	}
	switch n.kind {
	case group:
		m.bounds[2*n.number], m.bounds[2*n.number+1] = start, end
		m.findGroups(n.parts[0], text, start, end)
	case choice:
		for _, part := range n.parts {
			if m.spans(part, text, start, end) {
				m.findGroups(part, text, start, end)
				return
			}
		}
	case sequence:
		m.divide(n, text, start, end)
	case repeat:
		m.findLastTurn(n, text, start, end)
	}
}

func (m *Matcher) spans(n *node, text string, start, end int) bool {
	return m.pickEnd(n, text, start, end, func(at int) bool { return at == end }) == end
}

// divide gives the first of a sequence's two parts what it prefers, of all that leaves the second a match.
func (m *Matcher) divide(n *node, text string, start, end int) {
	first, rest := n.parts[0], n.parts[1]
	restStarts := m.markStarts(nil, purpose{node: rest, backward: true}, text, start, end)
	middle := m.pickEnd(first, text, start, end, func(at int) bool { return restStarts[at-start] })
	m.findGroups(first, text, start, middle)
	m.findGroups(rest, text, middle, end)
}

// findLastTurn is for a repeat that may have no turn. Its groups are those of the last one.
func (m *Matcher) findLastTurn(n *node, text string, start, end int) {
	body := n.parts[0]
	if start == end {
		if body.prefers != shorter && m.spans(body, text, start, end) {
			m.findGroups(body, text, start, end)
		}
		return
	}
	var restStarts []bool
	for at := start; at >= 0; {
		if restStarts == nil || n.most != unbounded {
			n = m.oneTurnFewer(n)
			restStarts = m.markStarts(restStarts, purpose{node: n, backward: true}, text, start, end)
		}
		next := m.pickEnd(body, text, at, end, func(to int) bool { return to > at && restStarts[to-start] })
		if next == end {
			m.findGroups(body, text, at, end)
			return
		}
		at = next
	}
}

func (m *Matcher) oneTurnFewer(n *node) *node {
	if n.most == unbounded {
		return n
	}
	if m.shortened[n] == nil {
		m.shortened[n] = &node{kind: repeat, parts: n.parts, most: n.most - 1}
	}
	return m.shortened[n]
}
