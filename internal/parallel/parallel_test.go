package parallel

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachReturnsTheFirstError(t *testing.T) {
	for range 100 {
		err := Each(t.Context(), 8, 100, func(i int) error {
			if i >= 40 {
				return fmt.Errorf("task %d", i)
			}
			return nil
		})
		assert.EqualError(t, err, "task 40")
	}
	assert.ErrorContains(t, Each(t.Context(), 2, 4, func(int) error { panic("boom") }), "boom")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, Each(ctx, 2, 4, func(int) error { return nil }), context.Canceled)
}

func TestStreamKeepsOrderUpToAPanic(t *testing.T) {
	made, consumed := 0, 0
	err := Stream(t.Context(), 8, func() (func() (int, error), error) {
		made++
		n := made
		return func() (int, error) {
			if n > 500 {
				panic(n)
			}
			return n, nil
		}, nil
	}, func(n int) error {
		consumed++
		assert.Equal(t, consumed, n)
		return nil
	})
	assert.EqualError(t, err, "internal error: 501")
	assert.Equal(t, 500, consumed)
}
