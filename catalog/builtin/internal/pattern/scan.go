package pattern

import "unicode/utf8"

func contextBefore(text string, at int) context {
	if at == 0 {
		return edge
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

// accepts reports whether a forward automaton accepts at any offset of a text.
func (a *automaton) accepts(text string) bool {
	s := a.start(edge)
	for at := 0; at < len(text); {
		// Most steps take a known way on an ASCII character, from a state that accepts nothing.
		if c := text[at]; c < utf8.RuneSelf && s.accepts == 0 {
			if number := a.ascii[c]; int(number) < len(s.next) && s.next[number] != nil {
				s, at = s.next[number], at+1
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		number := a.classOf(r)
		if s.acceptsBefore(a.classes[number].context) {
			return true
		}
		s, at = a.step(s, number), at+size
	}
	return s.acceptsBefore(edge)
}

// scanForward reads from start to end, and visits each offset at which it accepts, until visit returns false.
func (a *automaton) scanForward(text string, start, end int, visit func(at int) bool) {
	s := a.start(contextBefore(text, start))
	for at := start; at < end; {
		r, size := utf8.DecodeRuneInString(text[at:])
		number := a.classOf(r)
		if len(s.reached) == 0 || s.acceptsBefore(a.classes[number].context) && !visit(at) {
			return
		}
		s, at = a.step(s, number), at+size
	}
	if s.acceptsBefore(contextAfter(text, end)) {
		visit(end)
	}
}

// scanBackward reads from end to start, and visits each offset at which it accepts.
func (a *automaton) scanBackward(text string, start, end int, visit func(at int)) {
	s := a.start(contextAfter(text, end))
	for at := end; at > start && len(s.reached) > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:at])
		number := a.classOf(r)
		if s.acceptsBefore(a.classes[number].context) {
			visit(at)
		}
		s, at = a.step(s, number), at-size
	}
	if s.acceptsBefore(contextBefore(text, start)) {
		visit(start)
	}
}
