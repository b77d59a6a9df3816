package window

import (
	"math"
	"slices"

	"github.com/riffle/riffle/vector"
)

// leaders keeps the least numbers so far of each partition, up to a count. A row whose number is
// greater than all of a full list has that many rows before it, and so a rank over the count.
type leaders struct {
	count int32
	// distinct counts a number once, for dense_rank.
	distinct bool
	// limits holds the greatest number of each full list, and otherwise the greatest that there is.
	limits []int64
	lists  []list
	store  []int64
}

// list is a place in the store, where its numbers ascend.
type list struct {
	start     int
	len, room int32
}

// firstRoom is a new list's room. It doubles from there, so that small partitions stay small under a large count.
const firstRoom = 4

func (l *leaders) size() int { return 8*cap(l.limits) + 16*cap(l.lists) + 8*cap(l.store) }

// admit takes in rows, and returns those that are within their partitions' limits so far. Out has room for all.
func (l *leaders) admit(ids []int32, numbers []int64, partitions int, out []int32) []int32 {
	for len(l.limits) < partitions {
		l.limits = append(l.limits, math.MaxInt64)
	}
	if l.count == 1 {
		// The limit is the whole list.
		for row, id := range ids {
			l.limits[id] = min(l.limits[id], numbers[row])
		}
		return l.within(ids, numbers, out)
	}
	l.lists = vector.Extend(l.lists, len(l.limits))
	n := 0
	for _, row := range l.within(ids, numbers, out) {
		if id := ids[row]; numbers[row] <= l.limits[id] {
			l.insert(id, numbers[row])
			out[n] = row
			n++
		}
	}
	return out[:n]
}

func (l *leaders) within(ids []int32, numbers []int64, out []int32) []int32 {
	n := 0
	for row, id := range ids {
		out[n] = int32(row)
		n += vector.Count(numbers[row] <= l.limits[id])
	}
	return out[:n]
}

func (l *leaders) insert(id int32, number int64) {
	own := &l.lists[id]
	at, found := slices.BinarySearch(l.store[own.start:][:own.len], number)
	if found && l.distinct {
		return
	}
	if own.len == own.room && own.room < l.count {
		start := len(l.store)
		own.room = min(max(2*own.room, firstRoom), l.count)
		l.store = append(l.store, make([]int64, own.room)...)
		copy(l.store[start:], l.store[own.start:][:own.len])
		own.start = start
	}
	own.len = min(own.len+1, l.count)
	numbers := l.store[own.start:][:own.len]
	copy(numbers[at+1:], numbers[at:])
	numbers[at] = number
	if own.len == l.count {
		l.limits[id] = numbers[own.len-1]
	}
}
