package pattern

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// purpose says what an automaton accepts.
type purpose struct {
	node *node
	// backward ones read from the end of a match. With anywhere set, any text may come first.
	backward, anywhere bool
}

// instruction is a state of the nondeterministic automaton. That numbered 0 accepts.
type instruction struct {
	// of is the character or assertion to pass on the way to next. With none, other is a second way on.
	of          *node
	next, other int32
}

// automaton is deterministic, and makes its states as texts reach them.
type automaton struct {
	purpose
	program []instruction
	entry   int32
	// tellsContexts is set if an assertion looks at characters. Otherwise all have one context, and so share states.
	tellsContexts bool

	// Characters that no instruction tells apart share a class. Class 0 is for those not yet seen.
	ascii   [utf8.RuneSelf]uint32
	others  map[rune]uint32
	numbers map[string]uint32
	classes []class

	states map[string]*state
	starts [contexts]*state
	// held counts the instructions in states.
	held int
	seen []bool
}

type class struct {
	example rune
	context context
}

type state struct {
	// reached lists instructions, before any step that takes no character. Behind is what was last read.
	reached []int32
	behind  context
	// accepts has a bit for each context ahead before which a match ends.
	accepts uint8
	next    []*state
	// ascii repeats next by character, which saves a load on each step.
	ascii [utf8.RuneSelf]*state
}

// maxHeld bounds the memory of an automaton, which past it forgets its states.
const maxHeld = 1 << 20

func newAutomaton(of purpose) *automaton {
	a := &automaton{
		purpose: of, program: make([]instruction, 1), classes: make([]class, 1),
		others: map[rune]uint32{}, numbers: map[string]uint32{}, states: map[string]*state{},
	}
	a.entry = a.compile(of.node, 0)
	a.tellsContexts = slices.ContainsFunc(a.program, func(i instruction) bool { return i.of != nil && i.of.kind == assertion && i.of.holds > textEnd })
	a.seen = make([]bool, len(a.program))
	return a
}

func (a *automaton) emit(i instruction) int32 {
	a.program = append(a.program, i)
	return int32(len(a.program) - 1)
}

// compile returns the instruction from which n leads to next.
func (a *automaton) compile(n *node, next int32) int32 {
	switch n.kind {
	case character, assertion:
		return a.emit(instruction{of: n, next: next})
	case choice:
		entry := a.compile(n.parts[0], next)
		for _, part := range n.parts[1:] {
			entry = a.emit(instruction{next: entry, other: a.compile(part, next)})
		}
		return entry
	case repeat:
		return a.compileRepeat(n, next)
	}
	for i := range n.parts {
		if !a.backward {
			i = len(n.parts) - 1 - i
		}
		next = a.compile(n.parts[i], next)
	}
	return next
}

func (a *automaton) compileRepeat(n *node, next int32) int32 {
	body, entry := n.parts[0], next
	if n.most == unbounded {
		entry = a.emit(instruction{other: next})
		loop := a.compile(body, entry)
		a.program[entry].next = loop
	}
	for range n.most - n.least {
		entry = a.emit(instruction{next: a.compile(body, entry), other: next})
	}
	for range n.least {
		entry = a.compile(body, entry)
	}
	return entry
}

// follow returns the instructions that wait for a character, and whether one accepts, after all
// the steps from a state that take none.
func (a *automaton) follow(s *state, ahead context) (waiting []int32, accepts bool) {
	before, after := s.behind, ahead
	if a.backward {
		before, after = after, before
	}
	clear(a.seen)
	for open := slices.Clone(s.reached); len(open) > 0; open = open[1:] {
		at := open[0]
		if a.seen[at] {
			continue
		}
		a.seen[at] = true
		switch i := a.program[at]; {
		case at == 0:
			accepts = true
		case i.of == nil:
			open = append(open, i.next, i.other)
		case i.of.kind == character:
			waiting = append(waiting, at)
		case i.of.holds.between(before, after):
			open = append(open, i.next)
		}
	}
	return waiting, accepts
}

func (a *automaton) state(reached []int32, behind context) *state {
	slices.Sort(reached)
	reached = slices.Compact(reached)
	name := []byte{byte(behind)}
	for _, at := range reached {
		name = binary.AppendUvarint(name, uint64(at))
	}
	if known := a.states[string(name)]; known != nil {
		return known
	}
	const overhead = 32 + 2*utf8.RuneSelf
	a.held += overhead + len(reached)
	if a.held > maxHeld {
		a.states, a.starts, a.held = map[string]*state{}, [contexts]*state{}, 0
	}
	s := &state{reached: reached, behind: behind}
	for ahead := range contexts {
		if _, accepts := a.follow(s, ahead); accepts {
			s.accepts |= 1 << ahead
		}
	}
	a.states[string(name)] = s
	return s
}

func (a *automaton) start(behind context) *state {
	if a.starts[behind] == nil {
		first := a.state([]int32{a.entry}, behind)
		a.starts[behind] = first
	}
	return a.starts[behind]
}

// step returns the state after a character of a class.
func (a *automaton) step(s *state, number uint32) *state {
	if int(number) < len(s.next) && s.next[number] != nil {
		return s.next[number]
	}
	c := a.classes[number]
	waiting, _ := a.follow(s, c.context)
	var reached []int32
	for _, at := range waiting {
		if a.program[at].of.set.contains(c.example) {
			reached = append(reached, a.program[at].next)
		}
	}
	if a.anywhere {
		reached = append(reached, a.entry)
	}
	s.next = append(s.next, make([]*state, len(a.classes)-len(s.next))...)
	s.next[number] = a.state(reached, c.context)
	return s.next[number]
}

func (a *automaton) classOf(r rune) uint32 {
	if r < utf8.RuneSelf && a.ascii[r] != 0 {
		return a.ascii[r]
	}
	if number, ok := a.others[r]; ok {
		return number
	}
	c := class{example: r, context: otherCharacter}
	if a.tellsContexts {
		c.context = contextOf(r)
	}
	takers := []byte{byte(c.context)}
	for at, i := range a.program {
		if i.of != nil && i.of.set.contains(r) {
			takers = binary.AppendUvarint(takers, uint64(at))
		}
	}
	number, known := a.numbers[string(takers)]
	if !known {
		number = uint32(len(a.classes))
		a.numbers[string(takers)], a.classes = number, append(a.classes, c)
	}
	if r < utf8.RuneSelf {
		a.ascii[r] = number
	} else {
		a.others[r] = number
	}
	return number
}
