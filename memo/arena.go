package memo

// arena hands out values from blocks that grow, so that small queries stay small.
type arena[T any] struct {
	free []T
	size int
}

const firstBlock, largestBlock = 4, 64

func (a *arena[T]) new() *T {
	if len(a.free) == 0 {
		a.size = min(max(firstBlock, a.size*2), largestBlock)
		a.free = make([]T, a.size)
	}
	item := &a.free[0]
	a.free = a.free[1:]
	return item
}
