package builtin

import "slices"

// interruptible is for an accumulator whose result takes a sort, which for one huge group is long.
type interruptible struct{ check func() error }

// SetCheck is called by the engine. An error from check ends Result.
func (i *interruptible) SetCheck(check func() error) { i.check = check }

// comparisonsPerCheck take about a millisecond.
const comparisonsPerCheck = 1 << 15

// checked returns compare, which from time to time panics with the *types.Error of a failed check.
// The engine returns that as the aggregate's error.
func checked[T any](i interruptible, items int, compare func(a, b T) int) func(a, b T) int {
	if i.check == nil || items < comparisonsPerCheck {
		return compare
	}
	count := 0
	return func(a, b T) int {
		count++
		if count%comparisonsPerCheck == 0 {
			i.stopIfFailed()
		}
		return compare(a, b)
	}
}

func (i interruptible) stopIfFailed() {
	if i.check != nil {
		if err := i.check(); err != nil {
			panic(err)
		}
	}
}

// sortNumbers halves a long list until its parts are quick to sort.
func (i interruptible) sortNumbers(numbers []int64) {
	const quick = 1 << 17
	if len(numbers) <= quick {
		slices.Sort(numbers)
		return
	}
	i.stopIfFailed()
	placeRank(numbers, len(numbers)/2)
	i.sortNumbers(numbers[:len(numbers)/2])
	i.sortNumbers(numbers[len(numbers)/2:])
}
