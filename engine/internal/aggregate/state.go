package aggregate

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// blamed names an aggregate in the errors and panics of its states.
type blamed struct {
	catalog.Groups
	name string
}

func (b blamed) Resize(n int) {
	defer blame.Rethrow("aggregate", b.name)
	b.Groups.Resize(n)
}

func (b blamed) Add(ids []int32, args []*vector.Vector) (err error) {
	defer blame.Failure(&err, "aggregate", b.name)
	return b.Groups.Add(ids, args)
}

func (b blamed) Merge(other catalog.Groups, from, to []int32) (err error) {
	defer blame.Failure(&err, "aggregate", b.name)
	return b.Groups.Merge(other.(blamed).Groups, from, to)
}

func (b blamed) Result(buf *vector.Buffer, start, end int, empty []bool) (v *vector.Vector, err error) {
	defer blame.Failure(&err, "aggregate", b.name)
	v, err = b.Groups.Result(buf, start, end, empty)
	if err == nil && v.Len() != end-start {
		return nil, types.Errorf(types.ExternalRoutine, "aggregate %s gave %d values for %d groups", b.name, v.Len(), end-start)
	}
	return v, err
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
	p.flags = vector.Extend(p.flags, after)
	for _, id := range ids {
		p.flags[id] = true
	}
}

func (p *presence) merge(other *presence, otherGroups int, from, to []int32, before, after int) {
	if other.prefix == otherGroups {
		p.note(to, before, after, true)
		return
	}
	p.flags = vector.Extend(p.flags, after)
	flags, theirs := p.flags, other.flags
	for i, id := range to {
		had := vector.Count(int(from[i]) < other.prefix) | vector.Count(flags[id])
		if int(from[i]) < len(theirs) {
			had |= vector.Count(theirs[from[i]])
		}
		flags[id] = had != 0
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
