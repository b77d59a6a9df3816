package builtin

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/riffle/riffle/vector"
)

// automaton tells whether ASCII text has a match of a regular expression, in one lookup for each
// byte. Package regexp has no such deterministic form.
type automaton struct {
	// classes numbers the bytes, such that the pattern does not tell those of one number apart.
	classes [utf8.RuneSelf]uint8
	// next has a row for each state and a column for each class. A state is known by where its row starts.
	next []int32
	// ends tells, by state, whether text that ends there has a match.
	ends []bool
}

const (
	// settled is the state in which a match has been found.
	settled   = -1
	maxStates = 512
)

func (a *automaton) matches(text string) (matched, known bool) {
	state := int32(0)
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false, false
		}
		if state = a.next[state+int32(a.classes[text[i]])]; state == settled {
			return true, true
		}
	}
	return a.ends[state], text != ""
}

// newAutomaton returns nil for a pattern that needs too many states, or asserts anything but the ends of the text.
func newAutomaton(source string) *automaton {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(program.Inst) > maxStates || slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
	}) {
		return nil
	}
	a, start := &automaton{}, uint32(program.Start)
	examples := a.classify(program)
	// A state is the instructions that threads have reached. The first is apart, as ^ holds only there.
	states, numbers := [][]uint32{{start}}, map[string]int32{}
	for at := 0; at < len(states) && len(states) <= maxStates; at++ {
		holds := syntax.EmptyBeginText * syntax.EmptyOp(vector.Count(at == 0))
		waiting, matched := follow(program, states[at], holds)
		_, matchedAtEnd := follow(program, states[at], holds|syntax.EmptyEndText)
		for _, example := range examples {
			reached := []uint32{start}
			for _, pc := range waiting {
				if program.Inst[pc].MatchRune(example) {
					reached = append(reached, program.Inst[pc].Out)
				}
			}
			slices.Sort(reached)
			reached = slices.Compact(reached)
			name := fmt.Sprint(reached)
			if matched {
				a.next = append(a.next, settled)
			} else {
				if _, ok := numbers[name]; !ok {
					numbers[name], states = int32(len(states)*len(examples)), append(states, reached)
				}
				a.next = append(a.next, numbers[name])
			}
			a.ends = append(a.ends, matchedAtEnd)
		}
	}
	if len(states) > maxStates {
		return nil
	}
	return a
}

// classify sets the classes, and returns a character of each.
func (a *automaton) classify(program *syntax.Prog) (examples []rune) {
	known := map[string]uint8{}
	for r := range rune(utf8.RuneSelf) {
		takers := make([]byte, len(program.Inst))
		for pc := range program.Inst {
			takers[pc] = byte(vector.Count(program.Inst[pc].MatchRune(r)))
		}
		if _, ok := known[string(takers)]; !ok {
			known[string(takers)], examples = uint8(len(examples)), append(examples, r)
		}
		a.classes[r] = known[string(takers)]
	}
	return examples
}

// follow returns the instructions that wait for a character, and whether there is a match, after
// all the steps from some instructions that take none.
func follow(program *syntax.Prog, from []uint32, holds syntax.EmptyOp) (waiting []uint32, matched bool) {
	seen := make([]bool, len(program.Inst))
	for open := slices.Clone(from); len(open) > 0; open = open[1:] {
		pc := open[0]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			open = append(open, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			open = append(open, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				open = append(open, inst.Out)
			}
		case syntax.InstFail:
		default:
			waiting = append(waiting, pc)
		}
	}
	return waiting, matched
}
