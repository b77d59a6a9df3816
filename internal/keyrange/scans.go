package keyrange

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// IndexesOf returns a table's ordered indexes. It panics with an error if they are malformed.
func IndexesOf(table *operators.TableRef) []*catalog.Index {
	indexed, ok := table.Table.(catalog.Indexed)
	if !ok {
		return nil
	}
	mustBeWellFormed(table)
	return indexed.Indexes()
}

func mustBeWellFormed(table *operators.TableRef) {
	if err := catalog.CheckLayout(table.Table); err != nil {
		panic(err)
	}
}

// Table is a table with ordered indexes, under at most one filter.
type Table struct {
	*operators.Scan
	Conds operators.Conds
	// Stored is the group of all its rows, and Rows that of those which pass Conds.
	Stored, Rows *memo.Group
}

// TableOf returns the Table that a group is, or nil.
func TableOf(rows *memo.Group) *Table {
	stored, conds := rows, operators.Conds(nil)
	if filter, ok := rows.Normal().Op.(*operators.Filter); ok {
		stored, conds = rows.Normal().Inputs[0], filter.Conds
	}
	scan, ok := stored.Normal().Op.(*operators.Scan)
	if !ok || len(IndexesOf(scan.Table)) == 0 {
		return nil
	}
	return &Table{Scan: scan, Conds: conds, Stored: stored, Rows: rows}
}

// Scans returns a way to read the rows through each index, forwards.
func (t *Table) Scans() (scans []*physical.IndexScan) {
	partitions := Partitions(t.Rows.Query(), t.Table, t.Conds)
	for _, index := range IndexesOf(t.Table) {
		split := Of(t.Rows.Query(), t.Table, index, t.Conds)
		entries := t.Rows.Rows()
		if !split.Residual.Empty() {
			entries = max(entries, t.entries(split.Keyed, partitions))
		}
		scans = append(scans, t.scan(index, split, partitions, entries))
	}
	return scans
}

// Probes returns a way to find, forwards, the rows that pass on for one row of another input. It has one
// for each index that the other's values narrow. Conjuncts that are not in the ranges are in Conds.
func (t *Table) Probes(host *physical.Host, on operators.Conds) (scans []*physical.IndexScan) {
	// A volatile filter would decide afresh each time that a row is found.
	if t.Conds.Volatile() {
		return nil
	}
	q, conds := t.Rows.Query(), t.Conds.And(on)
	usable := conds
	if host != nil && host.JoinMethods[physical.IndexJoinDef].EqualitiesOnly {
		usable, _ = conds.Split(func(cond *operators.Scalar) bool {
			compare, ok := cond.Op.(*operators.Compare)
			return ok && compare.Op == types.Equal
		})
	}
	for _, index := range IndexesOf(t.Table) {
		split := Of(q, t.Table, index, usable)
		split.Residual, _ = conds.Split(func(cond *operators.Scalar) bool { return split.Residual.Contains(cond) || !usable.Contains(cond) })
		fixed, linked := split.Keyed.Split(func(cond *operators.Scalar) bool { return cond.Cols().SubsetOf(t.Cols) })
		if linked.Empty() {
			continue
		}
		entries := t.entries(fixed, Partitions(q, t.Table, t.Conds)) * t.linkedShare(index, split.Ranges[0])
		if fixed.Empty() {
			entries *= float64(len(split.Ranges))
		}
		scans = append(scans, t.scan(index, split, Partitions(q, t.Table, conds), entries))
	}
	return scans
}

func (t *Table) scan(index *catalog.Index, split Split, partitions physical.Partitions, entries float64) *physical.IndexScan {
	return &physical.IndexScan{
		Table: t.Table, Cols: t.Cols, Index: index, Ranges: split.Ranges, Partitions: partitions, Conds: split.Residual,
		Entries: int64(math.Ceil(entries)),
	}
}

// entries estimates how many rows of some partitions pass conjuncts on the table alone.
func (t *Table) entries(keyed operators.Conds, partitions physical.Partitions) float64 {
	_, share := partitions.Expected()
	if detail := t.Stored.Estimate().Detail; detail != nil {
		share = min(share, detail.Selectivity(keyed))
	}
	return t.Stored.Rows() * share
}

// The shares of the entries that lie beyond one bound from another input, and between two.
const beyondShare, betweenShare = 1.0 / 3, 0.005

// linkedShare estimates the share of the entries that a range's values from another input leave.
func (t *Table) linkedShare(index *catalog.Index, r physical.KeyRange) float64 {
	isLinked := func(value *operators.Scalar) bool { return value != nil && !value.Cols().Empty() }
	var equated operators.ColSet
	for i, value := range r.Prefix {
		if isLinked(value) {
			equated = equated.Add(t.Table.Column(index.Columns[i].Column))
		}
	}
	share := 1.0
	switch detail := t.Stored.Estimate().Detail; {
	case equated.Empty():
	case detail != nil:
		share /= max(detail.Distinct(equated), 1)
	default:
		share /= math.Sqrt(t.Stored.Rows())
	}
	switch {
	case isLinked(r.Lower) && isLinked(r.Upper):
		share *= betweenShare
	case isLinked(r.Lower) || isLinked(r.Upper):
		share *= beyondShare
	}
	return share
}

// BothWays returns scans, each followed by its reverse if its index allows.
func BothWays(scans []*physical.IndexScan) (both []*physical.IndexScan) {
	for _, forward := range scans {
		both = append(both, forward)
		if !forward.Index.ForwardOnly {
			reverse := *forward
			reverse.Direction = physical.Reverse
			both = append(both, &reverse)
		}
	}
	return both
}

// OrderedProbes returns those of a group's Probes, in either direction, that give each row's matches in an order.
func OrderedProbes(c *memo.Context, rows *memo.Group, on operators.Conds, ordering operators.Ordering) []*physical.IndexScan {
	t := TableOf(rows)
	if t == nil {
		return nil
	}
	matches := c.Sketch(&operators.Filter{Conds: on}, rows).Props()
	return slices.DeleteFunc(BothWays(t.Probes(c.Host(), on)), func(scan *physical.IndexScan) bool {
		return !scan.Ordering().Satisfies(ordering, matches)
	})
}
