// Package pattern matches regular expressions as PostgreSQL does, which package regexp cannot: its
// classes and word boundaries are ASCII, it cannot start in the middle of a text, and it settles
// ambiguous groups as Perl does.
//
// Automata find where a match starts and ends. Groups are then found by dividing that span among the
// parts of the pattern, from left to right, each taking as much or as little as it prefers.
package pattern

import (
	"sync"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	root   *node
	groups int
	filter prefilter
	// matchers holds automata that earlier calls have built in part.
	matchers sync.Pool
}

// Compile reads a regular expression. Flags are PostgreSQL's letters, other than g.
func Compile(text, flags string) (*Pattern, error) {
	p := &parser{source: text, rest: text}
	for _, flag := range flags {
		if err := p.setFlag(flag); err != nil {
			return nil, err
		}
	}
	root, err := p.parse()
	if err != nil {
		return nil, err
	}
	if root.size > maxSize {
		return nil, types.Errorf(types.LimitExceeded, "the regular expression %.60q is too complex", text)
	}
	return &Pattern{root: root, groups: p.groups, filter: newPrefilter(root)}, nil
}

// Groups returns the number of capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// Matcher matches one pattern for one goroutine, and gets faster with use.
type Matcher struct {
	pattern *Pattern
	// automata holds each node's forward and backward ones, for groups. Search and reverse find a match anywhere.
	automata               map[*node]*[2]*automaton
	match, search, reverse *automaton

	// text is being searched from the offset at. Wasted counts the bytes read by attempts that failed.
	text       string
	at, wasted int
	// starts marks the offsets at which a match starts, once attempts have wasted too much. Marks is for groups.
	starts, marks []bool
	bounds        []int
	// shortened holds, for a bounded repeat, the same with one turn fewer.
	shortened map[*node]*node
}

// Matcher returns a matcher, which the caller may Release.
func (p *Pattern) Matcher() *Matcher {
	if m, ok := p.matchers.Get().(*Matcher); ok {
		return m
	}
	return &Matcher{pattern: p, automata: map[*node]*[2]*automaton{}, match: newAutomaton(purpose{node: p.root}), shortened: map[*node]*node{}}
}

// Release gives the matcher back for reuse.
func (m *Matcher) Release() {
	m.text = ""
	m.pattern.matchers.Put(m)
}

func (m *Matcher) automaton(of purpose) *automaton {
	both := m.automata[of.node]
	if both == nil {
		both = new([2]*automaton)
		m.automata[of.node] = both
	}
	a := &both[0]
	if of.backward {
		a = &both[1]
	}
	if *a == nil {
		*a = newAutomaton(of)
	}
	return *a
}

// Matches reports whether text has a match.
func (m *Matcher) Matches(text string) bool {
	filter := &m.pattern.filter
	start := filter.candidate(text, 0)
	if start < 0 || filter.rulesOut(text) {
		return false
	}
	if m.search == nil {
		m.search = newAutomaton(purpose{node: m.pattern.root, anywhere: !filter.anchored})
	}
	end, _ := m.search.scanForward(text, start, len(text), true, nil)
	return end >= 0
}

// Start begins a search for the matches that start at or after an offset and do not overlap.
// What comes before the offset still counts for ^ and for word boundaries.
func (m *Matcher) Start(text string, offset int) {
	m.text, m.at, m.wasted, m.starts = text, offset, 0, m.starts[:0]
	if m.pattern.filter.rulesOut(text) {
		m.at = len(text) + 1
	}
}

// Next returns the offsets at which the next match starts and ends, and withGroups those of each group,
// or -1 for one that took no part. It returns nil after the last. The slice is reused.
func (m *Matcher) Next(withGroups bool) []int {
	root, text := m.pattern.root, m.text
	for start := m.nextStart(); start >= 0; start = m.nextStart() {
		end, stopped := m.match.scanForward(text, start, len(text), root.prefers == shorter, nil)
		// An empty match may follow another at once, but not itself.
		m.at = end
		if end <= start {
			_, size := utf8.DecodeRuneInString(text[start:])
			m.at = start + max(size, 1)
		}
		if end < 0 {
			m.wasted += stopped - start
			continue
		}
		m.bounds = append(m.bounds[:0], start, end)
		if withGroups {
			for range 2 * m.pattern.groups {
				m.bounds = append(m.bounds, -1)
			}
			m.findGroups(root, text, start, end)
		}
		return m.bounds
	}
	return nil
}

// nextStart returns the next offset to try, or -1. Trying every candidate could take quadratic time,
// so once that has wasted as much as the text is long, one backward scan finds the true starts.
func (m *Matcher) nextStart() int {
	if m.wasted <= len(m.text) || m.at > len(m.text) {
		return m.pattern.filter.candidate(m.text, m.at)
	}
	if len(m.starts) == 0 {
		if m.reverse == nil {
			m.reverse = newAutomaton(purpose{node: m.pattern.root, backward: true, anywhere: true})
		}
		m.starts = m.reverse.scanBackward(m.starts, m.text, m.at, len(m.text))
	}
	for at := m.at; at <= len(m.text); at++ {
		if m.starts[len(m.text)-at] {
			return at
		}
	}
	return -1
}
