package implementations

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/offer"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

func scannedByEngine(table *operators.TableRef) bool { return access.ScannedByEngine(table) }

func scansItself(table *operators.TableRef) bool {
	declared := catalog.AccessOf(table.Table)
	return declared != nil && declared.Scan == catalog.SourceScan
}

func offered(q *operators.Query, table *operators.TableRef, conds operators.Conds) (sent, declined operators.Conds) {
	return offer.Accepted(q, table.Table.(catalog.Connector), conds)
}

// lookup is one way to read a source by key. Its fields are those of physical.Lookup and LookupJoin.
type lookup struct {
	Table          *operators.TableRef
	Cols           operators.ColSet
	Key            operators.ColList
	Sent, Declined operators.Conds

	Listed operators.Rows

	Join           operators.JoinType
	Values         physical.Scalars
	Gate, Residual operators.Conds
	Ordered        bool
}

// newLookup takes a part for each column of a key, and offers the source its other conjuncts.
func newLookup(q *operators.Query, source *access.Source, key []int, parts []access.Part, conds operators.Conds) (*lookup, []access.Part) {
	l := &lookup{Table: source.Table, Cols: source.Cols}
	used := make([]access.Part, len(key))
	for i, ordinal := range key {
		col := source.Table.Column(ordinal)
		used[i] = parts[slices.IndexFunc(parts, func(part access.Part) bool { return part.Col == col })]
		l.Key, conds = append(l.Key, col), conds.Without(used[i].Cond)
	}
	l.Sent, l.Declined = offer.Accepted(q, source.Connector(), conds)
	return l, used
}

// lookupJoins returns a way to do a join for each key of the right input that it has values for.
func lookupJoins(c *memo.Context, op operators.JoinLike, stream, right rel) []*lookup {
	q := c.Query
	if !q.ReadsConnector() {
		return nil
	}
	source := access.Of(right)
	if source == nil {
		return nil
	}
	join, on := access.Simplest(q, op, stream, right)
	// A conjunct that can fail stays with the pairs, where it sees only what the others let through.
	gate, rest := on.Split(func(cond *operators.Scalar) bool { return cond.Safe() && !cond.Cols().Intersects(source.Cols) })
	own, rest := rest.Split(func(cond *operators.Scalar) bool { return cond.Safe() && cond.Cols().SubsetOf(source.Cols) })
	parts := source.Parts(on)
	var ways []*lookup
	for _, key := range source.Keys(access.ColumnsOf(parts)) {
		l, used := newLookup(q, source, key, parts, source.Conds.And(own))
		l.Join, l.Gate, l.Residual = join, gate, rest
		for _, part := range used {
			l.Values, l.Residual = append(l.Values, part.Values[0]), l.Residual.Without(part.Cond)
		}
		ways = append(ways, l)
		if host := c.Host(); host == nil || host.OrderedLookups {
			ordered := *l
			ordered.Ordered = true
			ways = append(ways, &ordered)
		}
	}
	return ways
}

// mostCombinations bounds the keys that several IN lists may multiply out to.
const mostCombinations = 100_000

// lookups returns a way to read a filtered source for each key whose values the filter lists.
func lookups(q *operators.Query, filtered rel) []*lookup {
	source := access.Of(filtered)
	if source == nil {
		return nil
	}
	parts := source.ListedParts()
	var ways []*lookup
	for _, key := range source.Keys(access.ColumnsOf(parts)) {
		l, used := newLookup(q, source, key, parts, source.Conds)
		l.Listed = combinations(used)
		if l.Listed != nil {
			ways = append(ways, l)
		}
	}
	return ways
}

// combinations returns each choice of one value from every part, or nil if they are too many.
func combinations(parts []access.Part) operators.Rows {
	rows := operators.Rows{nil}
	for _, part := range parts {
		if len(rows) > 1 && len(rows)*len(part.Values) > max(mostCombinations, len(rows)) {
			return nil
		}
		var longer operators.Rows
		for _, row := range rows {
			for _, value := range part.Values {
				longer = append(longer, append(slices.Clip(row), value))
			}
		}
		rows = longer
	}
	return rows
}
