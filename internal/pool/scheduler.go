package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A query runs for a headStart before it first gives way, and then for a quantum at a time.
	headStart = 20 * time.Millisecond
	quantum   = 5 * time.Millisecond
	// If no task ends for stuck, those that run are waiting for something else, and a parked query runs for unstuck.
	stuck   = 50 * time.Millisecond
	unstuck = 500 * time.Millisecond
)

// scheduler keeps the goroutines that run queries to about one for each processor.
//
// Each query has a leader: the goroutine that called the engine. It starts at once. Processors that no leader
// needs go to helpers, which take tasks from any query. When there are too many leaders, the older ones
// take turns, parking between tasks. So a short query never waits for a long one.
type scheduler struct {
	mutex sync.Mutex
	// running counts the leaders and helpers that are not waiting, and widest is the most that may run.
	running, widest int
	leaders         int
	parked          []chan struct{}
	jobs            []*job
	// idle has a channel for each helper without a job. They end with the last query.
	idle []chan assignment

	// contended is set while anything waits for a processor. Only then do tasks end under the mutex, counted by beats.
	contended atomic.Bool
	beats     int64
}

// job is a parallel phase of a query.
type job struct {
	// step runs a task as a worker, and reports whether there may be more.
	step func(worker int) bool
	// free lists the workers that no helper stands for.
	free    []int
	helpers int
	drained bool
	// ended is made by the leader if it must wait for the last helper.
	ended chan struct{}
}

func (j *job) wantsHelp() bool { return !j.drained && len(j.free) > 0 }

// Leader is a query's own goroutine.
type Leader struct {
	scheduler *scheduler
	claim     *Claim
	// until is when it next gives way.
	until time.Time
}

// Lead makes the caller the leader of a query on up to that many threads, until Leave.
// One that mostly waits for something else is scheduled apart, since it needs little of the processors.
func (c *Claim) Lead(threads int, mostlyWaits bool) *Leader {
	s := &c.pool.scheduler
	if mostlyWaits {
		s = &scheduler{}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.leaders == 0 {
		s.widest = runtime.GOMAXPROCS(0)
	}
	s.leaders++
	s.running++
	s.widest = max(s.widest, threads)
	s.dispatch()
	return &Leader{scheduler: s, claim: c, until: time.Now().Add(headStart)}
}

// Leave ends the query.
func (l *Leader) Leave() {
	s := l.scheduler
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.leaders--
	s.running--
	s.dispatch()
	if s.leaders == 0 {
		for _, helper := range s.idle {
			close(helper)
		}
		s.idle = nil
	}
}

// Blocked frees the caller's processor while it waits for something.
func (s *scheduler) blocked(wait func()) {
	s.count(-1)
	defer s.count(1)
	wait()
}

// Blocked frees the processor of the leader, or of one of its helpers, while it waits for something.
func (l *Leader) Blocked(wait func()) { l.scheduler.blocked(wait) }

func (s *scheduler) count(change int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.running += change
	s.dispatch()
}

// dispatch hands out the free processors: to parked leaders, and then to helpers.
func (s *scheduler) dispatch() {
	for s.running < s.widest && len(s.parked) > 0 {
		s.running++
		close(s.parked[0])
		s.parked = s.parked[1:]
	}
	for j := s.neediest(); j != nil && s.running < s.widest; j = s.neediest() {
		s.running++
		j.helpers++
		worker := j.free[len(j.free)-1]
		j.free = j.free[:len(j.free)-1]
		s.wakeHelper(assignment{j, worker})
	}
	s.contended.Store(s.running > s.widest || len(s.parked) > 0 || len(s.jobs) > 1 && s.neediest() != nil)
}

// neediest returns the job with the fewest helpers, among those that could use another.
func (s *scheduler) neediest() (best *job) {
	for _, j := range s.jobs {
		if j.wantsHelp() && (best == nil || j.helpers < best.helpers) {
			best = j
		}
	}
	return best
}

// Yield comes between a leader's tasks. It parks there if it is another query's turn.
func (l *Leader) Yield(canceled <-chan struct{}) {
	s := l.scheduler
	if !s.contended.Load() {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.beats++
	if s.running <= s.widest && len(s.parked) == 0 || time.Now().Before(l.until) {
		return
	}
	turn := make(chan struct{})
	s.parked = append(s.parked, turn)
	s.running--
	s.dispatch()
	l.until = l.park(turn, canceled)
}

// park waits for the leader's turn, and returns when that ends. The scheduler's mutex is held around it.
func (l *Leader) park(turn chan struct{}, canceled <-chan struct{}) (until time.Time) {
	s := l.scheduler
	for {
		beats, stopped := s.beats, false
		s.mutex.Unlock()
		select {
		case <-turn:
		case <-canceled:
			stopped = true
		case <-time.After(stuck):
		}
		l.claim.ShowLife()
		s.mutex.Lock()
		at := slices.Index(s.parked, turn)
		if at < 0 {
			return time.Now().Add(quantum)
		}
		if stopped || s.beats == beats {
			s.parked = slices.Delete(s.parked, at, at+1)
			s.running++
			s.dispatch()
			return time.Now().Add(unstuck)
		}
	}
}

// Share calls step until it reports that no task is left: as worker 0, and on helpers as the other workers.
// It returns when all have ended. Step must not panic.
func (l *Leader) Share(workers int, canceled <-chan struct{}, step func(worker int) bool) {
	s, j := l.scheduler, &job{step: step, free: make([]int, workers-1)}
	for i := range j.free {
		j.free[i] = workers - 1 - i
	}
	s.mutex.Lock()
	s.jobs = append(s.jobs, j)
	s.dispatch()
	s.mutex.Unlock()

	for step(0) {
		l.Yield(canceled)
	}

	s.mutex.Lock()
	j.drained = true
	s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
	if j.helpers > 0 {
		// The last helper hands its processor back.
		j.ended = make(chan struct{})
		s.running--
	}
	ended := j.ended
	s.dispatch()
	s.mutex.Unlock()
	if ended != nil {
		<-ended
	}
}
