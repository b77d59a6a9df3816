package builtin

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

const orderedPrefix = "ordered_"

// Order is the direction of one key of an aggregate's ORDER BY.
type Order struct{ Descending, NullsFirst bool }

// Ordered returns an aggregate that gives its rows to inner in sorted order. Aggregates skip rows
// with a NULL argument, so after inner's arguments it takes two for each key: whether the key is
// NULL, and the key with its type's zero for NULL.
func Ordered(inner *catalog.Aggregate, orders []Order) *catalog.Aggregate {
	return &catalog.Aggregate{
		Name: orderedPrefix + inner.Name,
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			own := max(0, len(args)-2*len(orders))
			signature, ok := inner.Resolve(args[:own])
			return returns(signature.Result, slices.Concat(signature.Params, args[own:])...), ok
		},
		New: func(signature catalog.Signature) catalog.Accumulator {
			return &sorter{inner: inner, orders: orders, signature: signature}
		},
		Empty: inner.Empty,
	}
}

// OrderOf returns what Ordered made an aggregate from, or false for any other aggregate.
func OrderOf(a *catalog.Aggregate) (inner *catalog.Aggregate, orders []Order, ok bool) {
	if !strings.HasPrefix(a.Name, orderedPrefix) {
		return nil, nil, false
	}
	s, ok := a.New(catalog.Signature{}).(*sorter)
	if !ok {
		return nil, nil, false
	}
	return s.inner, s.orders, true
}

type sorter struct {
	interruptible
	inner     *catalog.Aggregate
	orders    []Order
	signature catalog.Signature
	rows      [][]types.Value
}

func (s *sorter) Add(args []types.Value) error {
	s.rows = append(s.rows, slices.Clone(args))
	return nil
}

// Size returns the bytes held, without any text.
func (s *sorter) Size() int {
	const sliceBytes = 24
	return sliceBytes*cap(s.rows) + valueBytes*len(s.rows)*len(s.signature.Params)
}

func (s *sorter) Merge(other catalog.Accumulator) error {
	s.rows = append(s.rows, other.(*sorter).rows...)
	return nil
}

func (s *sorter) Result() (types.Value, error) {
	own := len(s.signature.Params) - 2*len(s.orders)
	slices.SortStableFunc(s.rows, checked(s.interruptible, len(s.rows), func(a, b []types.Value) int { return s.compare(a, b, own) }))
	state := s.inner.New(returns(s.signature.Result, s.signature.Params[:own]...))
	for _, row := range s.rows {
		if err := state.Add(row[:own]); err != nil {
			return types.Null, err
		}
	}
	return state.Result()
}

// compare orders two rows whose keys start at the given argument.
func (s *sorter) compare(a, b []types.Value, at int) int {
	for _, order := range s.orders {
		c, reverse := types.Compare(a[at], b[at]), order.NullsFirst
		if c == 0 && !a[at].Bool() {
			c, reverse = s.signature.Params[at+1].Compare(a[at+1], b[at+1]), order.Descending
		}
		switch {
		case c == 0:
			at += 2
		case reverse:
			return -c
		default:
			return c
		}
	}
	return 0
}
