package catalog

import (
	"context"
	"sync"
)

// queryScope holds what the requests of one running query share.
type queryScope struct {
	ctx     context.Context
	mutex   sync.Mutex
	values  map[any]any
	closers []func()
}

type scopeKey struct{}

// BeginQuery returns the context under which an engine makes all the requests of one query, and a
// function to call when the query has ended.
func BeginQuery(ctx context.Context) (_ context.Context, end func()) {
	s := &queryScope{ctx: ctx}
	return context.WithValue(ctx, scopeKey{}, s), func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		for _, closeOne := range s.closers {
			closeOne()
		}
	}
}

// Shared returns the value that the requests of one query share under a key, such as a transaction
// that gives them one snapshot. The first to ask calls open with the query's context, which
// outlasts the request's. The value is closed when the query ends. Under a context that is not
// from BeginQuery, ok is false.
func Shared[Key comparable, Value interface{ Close() }](ctx context.Context, key Key, open func(query context.Context) Value) (_ Value, ok bool) {
	s, ok := ctx.Value(scopeKey{}).(*queryScope)
	if !ok {
		var none Value
		return none, false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	value, ok := s.values[key].(Value)
	if !ok {
		if s.values == nil {
			s.values = map[any]any{}
		}
		value = open(s.ctx)
		s.values[key], s.closers = value, append(s.closers, value.Close)
	}
	return value, true
}
