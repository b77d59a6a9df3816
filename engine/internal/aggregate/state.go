package aggregate

import (
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// state holds one measure for each of the groups numbered from 0.
type state interface {
	// resize adds empty groups up to n, or with 0 drops them all.
	resize(n int)
	// update takes in rows that have no NULL argument.
	update(ids []int32, args []*vector.Vector) error
	// merge takes group from[i] of another state of the same measure into group to[i].
	merge(other state, from, to []int32) error
	// result returns the groups from start up to end, and may be called concurrently. Those flagged
	// in empty, which may be nil, have had no row.
	result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error)
	// size returns the bytes held.
	size() int
}

// extend returns s at length n, with zeros in any new places.
func extend[T any](s []T, n int) []T {
	if n > cap(s) {
		return append(make([]T, 0, max(n, 2*cap(s))), s...)[:n]
	}
	if n > len(s) {
		clear(s[len(s):n])
	}
	return s[:n]
}

// presence records which groups have had a row. It stores nothing while all have.
type presence struct {
	// Every group before prefix has. Flags covers the others, up to its length.
	prefix int
	flags  []bool
}

func (p *presence) has(id int) bool { return id < p.prefix || id < len(p.flags) && p.flags[id] }

// note records that ids have had rows. Whole says that they include all the groups from before up to after.
func (p *presence) note(ids []int32, before, after int, whole bool) {
	if whole && p.prefix >= before {
		p.prefix = after
		return
	}
	p.flags = extend(p.flags, after)
	for _, id := range ids {
		p.flags[id] = true
	}
}

func (p *presence) merge(other *presence, otherGroups int, from, to []int32, before, after int) {
	if other.prefix == otherGroups {
		p.note(to, before, after, true)
		return
	}
	p.flags = extend(p.flags, after)
	for i, id := range to {
		p.flags[id] = p.flags[id] || other.has(int(from[i]))
	}
}

// empty flags the groups from start up to end that have had no row, or returns nil if all have.
func (p *presence) empty(buf *vector.Buffer, start, end int) []bool {
	if end <= p.prefix {
		return nil
	}
	flags, found := buf.Flags(end-start), false
	for i := range flags {
		flags[i] = !p.has(start + i)
		found = found || flags[i]
	}
	if !found {
		return nil
	}
	return flags
}

// valuesOf builds a result value by value.
func valuesOf(t types.Type, start, end int, value func(id int) (types.Value, error)) (*vector.Vector, error) {
	values := vector.NewBuilder(t)
	for id := start; id < end; id++ {
		v, err := value(id)
		if err != nil {
			return nil, err
		}
		values.Append(v)
	}
	return values.View(), nil
}
