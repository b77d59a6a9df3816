package pattern

import "unicode/utf8"

var asciiContexts = func() (all [utf8.RuneSelf]context) {
	for c := range all {
		all[c] = contextOf(rune(c))
	}
	return all
}()

func contextBefore(text string, at int) context {
	if at == 0 {
		return edge
	} else if c := text[at-1]; c < utf8.RuneSelf {
		return asciiContexts[c]
	}
	r, _ := utf8.DecodeLastRuneInString(text[:at])
	return contextOf(r)
}

func contextAfter(text string, at int) context {
	if at == len(text) {
		return edge
	}
	r, _ := utf8.DecodeRuneInString(text[at:])
	return contextOf(r)
}

func (s *state) acceptsBefore(ahead context) bool { return s.accepts>>ahead&1 != 0 }

// read returns the state after a character.
func (a *automaton) read(s *state, r rune) *state {
	next := a.step(s, a.classOf(r))
	if r < utf8.RuneSelf {
		s.ascii[r] = next
	}
	return next
}

// scanForward reads from start to limit, and returns the first or the last offset at which it accepts, or -1.
// Unless allowed is nil, only the offsets that it flags count, by their distance from limit. It also returns where it stopped.
func (a *automaton) scanForward(text string, start, limit int, first bool, allowed []bool) (end, stopped int) {
	s, at := a.start(contextBefore(text, start)), start
	end = -1
	for at < limit {
		var next *state
		size := 1
		if c := text[at]; c < utf8.RuneSelf {
			next = s.ascii[c]
		}
		if next == nil {
			var r rune
			r, size = utf8.DecodeRuneInString(text[at:])
			next = a.read(s, r)
		}
		// While the state stays the same no load waits for another. Only the last offset can matter, unless there is a choice among them.
		if next == s && size == 1 && (s.accepts == 0 || !first && allowed == nil || !s.acceptsBefore(s.behind)) {
			for at+1 < limit && text[at+1] < utf8.RuneSelf && s.ascii[text[at+1]] == s {
				at++
			}
		}
		if s.accepts != 0 && s.acceptsBefore(next.behind) && (allowed == nil || allowed[limit-at]) {
			end = at
			if first {
				return end, at
			}
		}
		if len(next.reached) == 0 {
			return end, at
		}
		s, at = next, at+size
	}
	if s.acceptsBefore(contextAfter(text, limit)) && (allowed == nil || allowed[0]) {
		end = limit
	}
	return end, limit
}

// scanBackward reads from end to start, and flags each offset at which it accepts, by its distance from end.
func (a *automaton) scanBackward(marks []bool, text string, start, end int) []bool {
	marks = append(marks[:0], make([]bool, end-start+1)...)
	s := a.start(contextAfter(text, end))
	for at := end; at > start && len(s.reached) > 0; {
		var next *state
		size := 1
		if c := text[at-1]; c < utf8.RuneSelf {
			next = s.ascii[c]
		}
		if next == nil {
			var r rune
			r, size = utf8.DecodeLastRuneInString(text[:at])
			next = a.read(s, r)
		}
		accepts := s.acceptsBefore(next.behind)
		marks[end-at] = accepts
		for next == s && size == 1 && at-1 > start && text[at-2] < utf8.RuneSelf && s.ascii[text[at-2]] == s {
			at--
			marks[end-at] = accepts
		}
		s, at = next, at-size
	}
	marks[end-start] = s.acceptsBefore(contextBefore(text, start))
	return marks
}
