// Package pattern matches regular expressions as PostgreSQL does, which package regexp cannot: its
// classes and word boundaries are ASCII, it cannot start in the middle of a text, and it settles
// ambiguous groups as Perl does.
//
// Automata find where a match starts and ends. Groups are then found by dividing that span among the
// parts of the pattern, from left to right, each taking as much or as little as it prefers.
package pattern

import (
	"iter"
	"sync"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	root   *node
	groups int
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
	return &Pattern{root: root, groups: p.groups}, nil
}

// Groups returns the number of capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// Matcher matches one pattern for one goroutine, and gets faster with use.
type Matcher struct {
	pattern  *Pattern
	automata map[purpose]*automaton
	search   *automaton
	// starts marks the offsets at which a match starts.
	starts []bool
	bounds []int
	// shortened holds, for a bounded repeat, the same with one turn fewer.
	shortened map[*node]*node
}

// Matcher returns a matcher, which the caller may Release.
func (p *Pattern) Matcher() *Matcher {
	if m, ok := p.matchers.Get().(*Matcher); ok {
		return m
	}
	return &Matcher{pattern: p, automata: map[purpose]*automaton{}, shortened: map[*node]*node{}}
}

// Release gives the matcher back for reuse.
func (m *Matcher) Release() { m.pattern.matchers.Put(m) }

func (m *Matcher) automaton(of purpose) *automaton {
	if m.automata[of] == nil {
		m.automata[of] = newAutomaton(of)
	}
	return m.automata[of]
}

// Matches reports whether text has a match.
func (m *Matcher) Matches(text string) bool {
	if m.search == nil {
		m.search = newAutomaton(purpose{node: m.pattern.root, anywhere: true})
	}
	return m.search.accepts(text)
}

// All yields the matches that start at or after an offset and do not overlap. Each is the offsets at
// which it starts and ends, and withGroups those of each group, or -1 for one that took no part.
// The slice is reused. What comes before the offset still counts for ^ and for word boundaries.
func (m *Matcher) All(text string, offset int, withGroups bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		root := m.pattern.root
		m.starts = m.markStarts(m.starts, purpose{node: root, backward: true, anywhere: true}, text, offset, len(text))
		for start := offset; start <= len(text); start++ {
			if !m.starts[start-offset] {
				continue
			}
			end := m.pickEnd(root, text, start, len(text), func(int) bool { return true })
			m.bounds = append(m.bounds[:0], start, end)
			if withGroups {
				for range 2 * m.pattern.groups {
					m.bounds = append(m.bounds, -1)
				}
				m.findGroups(root, text, start, end)
			}
			if !yield(m.bounds) {
				return
			}
			// An empty match may follow another at once, but not itself.
			if end == start {
				_, size := utf8.DecodeRuneInString(text[end:])
				end += max(size, 1)
			}
			start = end - 1
		}
	}
}

// markStarts flags each offset from start to end, counted from start, at which a backward automaton accepts.
func (m *Matcher) markStarts(marks []bool, of purpose, text string, start, end int) []bool {
	marks = append(marks[:0], make([]bool, end-start+1)...)
	m.automaton(of).scanBackward(text, start, end, func(at int) { marks[at-start] = true })
	return marks
}

// pickEnd returns where a match of n from start ends, among the offsets up to limit that are allowed:
// the first if n prefers short matches, and else the last. It returns -1 if there is none.
func (m *Matcher) pickEnd(n *node, text string, start, limit int, allowed func(end int) bool) int {
	end := -1
	m.automaton(purpose{node: n}).scanForward(text, start, limit, func(at int) bool {
		if allowed(at) {
			end = at
		}
		return end < 0 || n.prefers != shorter
	})
	return end
}
