package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const megabyte = 1 << 20

func begin(t *testing.T, p *Pool, limit int64) *Claim {
	t.Helper()
	_, c := p.Begin(t.Context(), limit, 0)
	return c
}

func TestAClaimFailsOnlyOverItsOwnLimit(t *testing.T) {
	var p Pool
	idle, c := begin(t, &p, 100*megabyte), begin(t, &p, 100*megabyte)
	require.NoError(t, idle.Reserve(t.Context(), "a cursor", 90*megabyte))
	assert.Negative(t, c.Room())
	require.NoError(t, c.Reserve(t.Context(), "a median", 90*megabyte))
	require.ErrorContains(t, c.Reserve(t.Context(), "a median", 20*megabyte), "a median takes the statement over its memory_limit")
	idle.End()
	c.End()
	assert.Zero(t, p.memory.leased.Load())
}

func TestAClaimWaitsForOneThatWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p Pool
		busy, c := begin(t, &p, 100*megabyte), begin(t, &p, 100*megabyte)
		require.NoError(t, busy.Reserve(t.Context(), "a join", 90*megabyte))
		go func() {
			for range 100 {
				time.Sleep(stall / 4)
				busy.ShowLife()
			}
			busy.End()
		}()
		began := time.Now()
		require.NoError(t, c.Reserve(t.Context(), "a median", 50*megabyte))
		assert.Equal(t, 25*stall, time.Since(began))
	})
}

func TestTheCacheGivesWay(t *testing.T) {
	var p Pool
	var slots [8]Slot[int]
	filled := func(c *Claim) (list []int) {
		for i := range slots {
			if value := slots[i].Get(c); value != nil {
				list = append(list, *value)
			}
		}
		return list
	}
	first := begin(t, &p, 100*megabyte)
	for i := range slots {
		slots[i].Put(first, &i, 10*megabyte)
	}
	assert.Equal(t, []int{0, 1, 2, 3, 4}, filled(first), "a scan keeps its first part")
	first.End()

	second := begin(t, &p, 100*megabyte)
	slots[7].Put(second, new(7), 10*megabyte)
	assert.Equal(t, []int{1, 2, 3, 4, 7}, filled(second))
	require.NoError(t, second.Reserve(t.Context(), "a sort", 30*megabyte))
	assert.Equal(t, []int{4, 7}, filled(second))
}

// query runs tasks that each take a millisecond, and notes the most that ran at once after the head start.
func query(c *Claim, tasks int, running, most *atomic.Int64, began time.Time) {
	l := c.Lead(1, false)
	defer l.Leave()
	var next atomic.Int64
	l.Share(4, nil, func(int) bool {
		if now := running.Add(1); time.Since(began) > 2*headStart && now > most.Load() {
			most.Store(now)
		}
		time.Sleep(time.Millisecond)
		running.Add(-1)
		return next.Add(1) < int64(tasks)
	})
}

func TestQueriesTakeTurnsAndAShortOneGoesFirst(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	synctest.Test(t, func(t *testing.T) {
		var p Pool
		var running, most, ignored atomic.Int64
		var group sync.WaitGroup
		began := time.Now()
		for range 32 {
			group.Go(func() { query(begin(t, &p, 0), 100, &running, &most, began) })
		}
		time.Sleep(300 * time.Millisecond)
		asked := time.Now()
		query(begin(t, &p, 0), 10, &ignored, &ignored, asked)
		assert.LessOrEqual(t, time.Since(asked), 10*time.Millisecond)
		group.Wait()
		assert.EqualValues(t, 2, most.Load())
	})
}

func TestAQueryRunsWhileOthersAreStuck(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	synctest.Test(t, func(t *testing.T) {
		var p Pool
		for range 2 {
			defer begin(t, &p, 0).Lead(1, false).Leave()
		}
		var running, most atomic.Int64
		began := time.Now()
		query(begin(t, &p, 0), 200, &running, &most, began)
		assert.Less(t, time.Since(began), 200*time.Millisecond+3*stuck)
	})
}
