package storage

import (
	"context"
	"slices"
	"sync"

	"github.com/riffle/riffle/internal/parallel"
)

// lock is something that one writer at a time may hold.
type lock struct {
	kind  lockKind
	space *space
	name  string
}

type lockKind int

const (
	nameLock   lockKind = iota // on the name of a table or a view in a space
	indexLock                  // on the name of an index in a space
	viewsLock                  // on which views there are
	updateLock                 // on the turn to run an Update
)

// lockTable grants sets of locks whole, in the order of asking among those that overlap.
type lockTable struct {
	mutex   sync.Mutex
	held    map[lock]bool
	waiting []*lockRequest
}

type lockRequest struct {
	locks   []lock
	granted chan struct{}
}

// try takes all the locks if they are free, or none.
func (t *lockTable) try(locks []lock) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.take(locks)
}

// wait takes all the locks, or none if ctx ends. An urgent request goes ahead of those that wait already.
func (t *lockTable) wait(ctx context.Context, locks []lock, urgent bool) error {
	request := &lockRequest{locks, make(chan struct{})}
	t.mutex.Lock()
	if urgent {
		t.waiting = slices.Insert(t.waiting, 0, request)
	} else {
		t.waiting = append(t.waiting, request)
	}
	t.grant()
	t.mutex.Unlock()

	select {
	case <-request.granted:
		return nil
	case <-ctx.Done():
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	at := slices.Index(t.waiting, request)
	if at < 0 {
		return nil // it was granted meanwhile
	}
	t.waiting = slices.Delete(t.waiting, at, at+1)
	t.grant()
	return parallel.Canceled(ctx)
}

func (t *lockTable) release(locks []lock) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, l := range locks {
		delete(t.held, l)
	}
	t.grant()
}

// grant serves each request whose locks are free, and wanted by no earlier one.
func (t *lockTable) grant() {
	wanted := map[lock]bool{}
	t.waiting = slices.DeleteFunc(t.waiting, func(request *lockRequest) bool {
		if !anyIn(wanted, request.locks) && t.take(request.locks) {
			close(request.granted)
			return true
		}
		for _, l := range request.locks {
			wanted[l] = true
		}
		return false
	})
}

func (t *lockTable) take(locks []lock) bool {
	if anyIn(t.held, locks) {
		return false
	}
	if t.held == nil {
		t.held = map[lock]bool{}
	}
	for _, l := range locks {
		t.held[l] = true
	}
	return true
}

func anyIn(set map[lock]bool, locks []lock) bool {
	return slices.ContainsFunc(locks, func(l lock) bool { return set[l] })
}
