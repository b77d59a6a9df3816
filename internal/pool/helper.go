package pool

// assignment has a helper stand for one worker of a job.
type assignment struct {
	*job
	worker int
}

// wakeHelper gives an assignment to an idle helper, or to a new one.
func (s *scheduler) wakeHelper(a assignment) {
	last := len(s.idle) - 1
	if last < 0 {
		next := make(chan assignment, 1)
		next <- a
		go s.help(next)
		return
	}
	s.idle[last] <- a
	s.idle = s.idle[:last]
}

func (s *scheduler) help(next chan assignment) {
	for a := range next {
		more := a.step(a.worker)
		for more && s.mayStay(a.job) {
			more = a.step(a.worker)
		}
		s.mutex.Lock()
		a.helpers--
		a.free = append(a.free, a.worker)
		a.drained = a.drained || !more
		if a.helpers == 0 && a.ended != nil {
			close(a.ended)
		} else {
			s.running--
		}
		s.idle = append(s.idle, next)
		s.dispatch()
		s.mutex.Unlock()
	}
}

// mayStay reports whether a helper goes on with its job. It gives way to leaders, and to a job with less help.
func (s *scheduler) mayStay(j *job) bool {
	if !s.contended.Load() {
		return true
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.beats++
	other := s.neediest()
	return s.running <= s.widest && len(s.parked) == 0 && (other == nil || other.helpers+1 >= j.helpers)
}
