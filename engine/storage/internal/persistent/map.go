// Package persistent has a sorted map whose versions share most of their memory.
package persistent

import (
	"hash/maphash"
	"iter"
)

// Map never changes: With and Without return another, in logarithmic time. The zero value is empty.
//
// It is a treap: a search tree by key, and a heap by the keys' hashes, which keeps it balanced.
type Map[V any] struct{ root *node[V] }

type node[V any] struct {
	key         string
	value       V
	priority    uint64
	left, right *node[V]
}

var seed = maphash.MakeSeed()

// Empty reports whether the map has no keys.
func (m Map[V]) Empty() bool { return m.root == nil }

// Get returns a key's value, or the zero value if it has none.
func (m Map[V]) Get(key string) (value V) {
	for n := m.root; n != nil; {
		switch {
		case key == n.key:
			return n.value
		case key < n.key:
			n = n.left
		default:
			n = n.right
		}
	}
	return value
}

// With returns the map in which key has that value.
func (m Map[V]) With(key string, value V) Map[V] { return Map[V]{m.root.with(key, value)} }

// Without returns the map that lacks key.
func (m Map[V]) Without(key string) Map[V] { return Map[V]{m.root.without(key)} }

// All yields the entries by ascending key.
func (m Map[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { m.root.each(yield) }
}

// Keys lists the keys in ascending order.
func (m Map[V]) Keys() (keys []string) {
	for key := range m.All() {
		keys = append(keys, key)
	}
	return keys
}

// with returns a node that no other version has, so its caller may rotate it in place.
func (n *node[V]) with(key string, value V) *node[V] {
	if n == nil {
		return &node[V]{key: key, value: value, priority: maphash.String(seed, key)}
	}
	top := *n
	switch {
	case key == n.key:
		top.value = value
	case key < n.key:
		top.left = n.left.with(key, value)
		if child := top.left; child.priority > top.priority {
			top.left, child.right = child.right, &top
			return child
		}
	default:
		top.right = n.right.with(key, value)
		if child := top.right; child.priority > top.priority {
			top.right, child.left = child.left, &top
			return child
		}
	}
	return &top
}

func (n *node[V]) without(key string) *node[V] {
	if n == nil {
		return nil
	}
	if key == n.key {
		return join(n.left, n.right)
	}
	top := *n
	if key < n.key {
		top.left = n.left.without(key)
	} else {
		top.right = n.right.without(key)
	}
	return &top
}

// join takes two trees, of which the first has the lesser keys.
func join[V any](low, high *node[V]) *node[V] {
	switch {
	case low == nil:
		return high
	case high == nil:
		return low
	case low.priority > high.priority:
		top := *low
		top.right = join(low.right, high)
		return &top
	}
	top := *high
	top.left = join(low, high.left)
	return &top
}

func (n *node[V]) each(yield func(string, V) bool) bool {
	return n == nil || n.left.each(yield) && yield(n.key, n.value) && n.right.each(yield)
}
