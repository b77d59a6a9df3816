package pattern

import "unicode/utf8"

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
	last, _ := m.automaton(purpose{node: n}).scanForward(text, start, end, false, nil)
	return last == end
}

// markStarts flags the offsets from which n matches up to end.
func (m *Matcher) markStarts(n *node, text string, start, end int) {
	m.marks = m.automaton(purpose{node: n, backward: true}).scanBackward(m.marks, text, start, end)
}

// pickEnd returns where a match of n from start ends, among the marked offsets: the first if n prefers
// short matches, and else the last. It returns -1 if there is none.
func (m *Matcher) pickEnd(n *node, text string, start, limit int) int {
	end, _ := m.automaton(purpose{node: n}).scanForward(text, start, limit, n.prefers == shorter, m.marks)
	return end
}

// divide gives the first of a sequence's two parts what it prefers, of all that leaves the second a match.
func (m *Matcher) divide(n *node, text string, start, end int) {
	first, rest := n.parts[0], n.parts[1]
	middle := start
	switch {
	case first.width != unbounded:
		for range first.width {
			_, size := utf8.DecodeRuneInString(text[middle:])
			middle += size
		}
	case rest.width != unbounded:
		middle = end
		for range rest.width {
			_, size := utf8.DecodeLastRuneInString(text[:middle])
			middle -= size
		}
	default:
		m.markStarts(rest, text, start, end)
		middle = m.pickEnd(first, text, start, end)
	}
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
	for at := start; at >= 0; {
		if at == start || n.most != unbounded {
			n = m.oneTurnFewer(n)
			m.markStarts(n, text, start, end)
		}
		m.marks[end-at] = false // a turn is not empty
		next := m.pickEnd(body, text, at, end)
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
