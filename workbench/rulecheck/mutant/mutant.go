// Package mutant switches between the mutants of the rules at run time. Only the instrumented
// copy of the rules that workbench/rulecheck/internal/mutate builds calls it, on one goroutine.
package mutant

// None is the value of Live when the rules are as they were written.
const None = -1

var (
	// Live is the number of the mutant that is switched on.
	Live = None
	// Differs is called with each mutant, live or not, that would act otherwise at some condition.
	Differs = func(int) {}
	// Steps counts conditions. The caller resets it, so that a mutant which never returns is stopped.
	Steps int
)

const mostSteps = 500_000

// Condition returns a condition's value. Mutant first drops the condition, which then has the value
// neutral, and the next one negates it.
func Condition(first int, neutral, value bool) bool {
	Steps++
	if Steps > mostSteps {
		Steps = 0
		panic("the mutant does not return")
	}
	Differs(first + 1)
	if value != neutral {
		Differs(first)
	}
	switch Live {
	case first:
		return neutral
	case first + 1:
		return !value
	}
	return value
}

// Widens reports whether a list of operators takes one more. The mutants from first on each add one of others.
func Widens(first int, operator string, others ...string) bool {
	for i, other := range others {
		if other == operator {
			Differs(first + i)
			return Live == first+i
		}
	}
	return false
}
