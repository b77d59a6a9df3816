package access

import (
	"errors"
	"fmt"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Unkeyed is a source that a plan would have to scan.
type Unkeyed struct {
	*Source
	// Bound holds the columns that it does have values for.
	Bound operators.ColSet
	// Tested is set when NOT IN, or IN as a value, reads it and may meet a NULL.
	Tested bool
}

// Unscannable picks the sources that can only be looked up.
func Unscannable(s *Source) bool { return s.Access.Scan == catalog.NoScan }

// FindUnkeyed returns the picked sources that nothing gives a key in the normal form of g.
func FindUnkeyed(g *memo.Group, pick func(*Source) bool) []Unkeyed {
	if s := Of(g); s != nil {
		if !pick(s) {
			return nil
		}
		if parts := s.ListedParts(); !s.Covers(parts) {
			return []Unkeyed{{Source: s, Bound: ColumnsOf(parts)}}
		}
		return nil
	}
	e := g.Normal()
	if op, ok := e.Op.(operators.JoinLike); ok {
		return unkeyedInJoin(op, e.Inputs[0], e.Inputs[1], pick)
	}
	var found []Unkeyed
	for _, input := range e.Inputs {
		found = append(found, FindUnkeyed(input, pick)...)
	}
	return found
}

func unkeyedInJoin(op operators.JoinLike, left, right *memo.Group, pick func(*Source) bool) []Unkeyed {
	inLeft, inRight := FindUnkeyed(left, pick), FindUnkeyed(right, pick)
	if _, known := operators.JoinTypeOf(op); !known || len(inLeft)+len(inRight) == 0 {
		return append(inLeft, inRight...)
	}
	join, on := Simplest(left.Query(), op, left, right)
	lookedUp := func(input *memo.Group, found []Unkeyed) bool {
		if len(found) == 0 || Of(input) == nil {
			return false
		}
		parts := found[0].Parts(on)
		found[0].Bound, found[0].Tested = found[0].Bound.Union(ColumnsOf(parts)), join.Test != nil && !join.Test.IsTrue()
		return found[0].Covers(parts)
	}
	switch {
	case join.Kind != operators.Full && lookedUp(right, inRight):
		return inLeft
	case join.Kind == operators.Inner && lookedUp(left, inLeft):
		return inRight
	}
	return append(inLeft, inRight...)
}

// ErrMissingKey is the cause of the error from MissingKey.
var ErrMissingKey = errors.New("a source that cannot be scanned is given no key")

// MissingKey returns an error that names a source which root cannot reach, or nil if there is none.
func MissingKey(root *memo.Group) error {
	found := FindUnkeyed(root, Unscannable)
	if len(found) == 0 {
		return nil
	}
	u := found[0]
	schema := u.Table.Table.Schema()
	var keys, fewest []string
	for _, key := range u.Access.Keys {
		var names, missing []string
		for i, ordinal := range key {
			names = append(names, schema.Columns[ordinal].Name)
			if col, ok := u.Table.Columns(key[i : i+1]); !ok || !col.SubsetOf(u.Bound) {
				missing = append(missing, names[i])
			}
		}
		keys = append(keys, "("+strings.Join(names, ", ")+")")
		if len(missing) > 0 && (fewest == nil || len(missing) < len(fewest)) {
			fewest = missing
		}
	}
	err := &types.Error{
		State: types.FeatureNotSupported, Cause: ErrMissingKey,
		Message: fmt.Sprintf("source %q cannot be scanned, and the query gives no value for its key", schema.Name),
		Hint:    "equate each column of " + strings.Join(keys, " or ") + " with a constant, or with a value from another table",
	}
	if len(fewest) > 0 {
		err.Message += map[bool]string{false: " column ", true: " columns "}[len(fewest) > 1] + strings.Join(fewest, ", ")
	}
	if u.Tested {
		err.Hint = "where either side of IN may be NULL, its result depends on every row of the source; rule out NULLs, or use EXISTS"
	}
	return err
}
