package gms

import (
	"cmp"
	"fmt"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
)

// hashJoin runs the plan.JoinNode below it, holding the right input in a hash table. That node's first
// conjuncts are the key's equalities. With none, this is a nested loop that reads its inputs once.
//
// The host's own plan.HashLookup loses matches under collations, misses the NULLs of NOT IN, and
// is not filled until a probe reads it to the end, which a semi join may never do.
type hashJoin struct {
	plan.UnaryNode
	key key
	// exact is set when equal keys prove the equalities.
	exact bool
	// kept is the table, if it serves all the steps of a recursive query.
	kept *hashTable
}

func (h *hashJoin) around(join built) built {
	h.Child = join.Node
	return join.under(h)
}

// BuildRowIter implements sql.ExecBuilderNode.
func (h *hashJoin) BuildRowIter(ctx *sql.Context, b sql.NodeExecBuilder, parent sql.Row) (sql.RowIter, error) {
	join, ok := h.Child.(*plan.JoinNode)
	if !ok {
		return nil, sql.ErrInvalidChildType.New(h, h.Child, join)
	}
	j := &hashJoinIter{node: h, join: join, builder: b, table: h.kept, leftAt: len(parent), match: none}
	j.rightAt = j.leftAt + len(join.Left().Schema(ctx))
	j.pair = make(sql.Row, j.rightAt+len(join.Right().Schema(ctx)))
	copy(j.pair, parent)
	conds := expression.SplitConjunction(ctx, join.Filter)
	for i := range h.key.encoders {
		if i >= len(conds) || len(conds[i].Children()) != 2 {
			return nil, fmt.Errorf("gms: a later rule has changed the key of the hash join on %v", join.Filter)
		}
		j.probeParts = append(j.probeParts, conds[i].Children()[0])
		j.buildParts = append(j.buildParts, conds[i].Children()[1])
	}
	if h.exact {
		conds = conds[len(h.key.encoders):]
	}
	j.residual = expression.JoinAnd(conds...)
	var err error
	j.left, err = b.Build(ctx, join.Left(), parent)
	if err != nil {
		return nil, err
	}
	return sql.NewCountingRowIter(j, join), nil
}

// WithChildren implements sql.Node.
func (h *hashJoin) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	if len(children) != 1 {
		return nil, sql.ErrInvalidChildrenNumber.New(h, len(children), 1)
	}
	return &hashJoin{UnaryNode: plan.UnaryNode{Child: children[0]}, key: h.key, exact: h.exact}, nil
}

// Dispose implements sql.Disposable.
func (h *hashJoin) Dispose(*sql.Context) { h.kept = nil }

// IsReadOnly implements sql.Node.
func (h *hashJoin) IsReadOnly() bool { return h.Child.IsReadOnly() }

// String implements sql.Node.
func (h *hashJoin) String() string { return h.Child.String() }

// Describe implements sql.Describable.
func (h *hashJoin) Describe(ctx *sql.Context, options sql.DescribeOptions) string {
	return sql.Describe(ctx, h.Child, options)
}

// none ends a chain of rows.
const none = -1

// hashTable chains the rows of each key, in the order in which they came.
type hashTable struct {
	numbers keyNumbers
	// first and last are by a key's number, and next by a row's.
	first, last, next []int
	rows              []sql.Row
	// hasNull is set if a row was left out for a NULL in its key.
	hasNull bool
}

func (t *hashTable) add(key []byte, row sql.Row) {
	at := len(t.rows)
	t.rows = append(t.rows, row)
	t.next = append(t.next, none)
	number, isNew := t.numbers.add(key)
	if isNew {
		t.first = append(t.first, at)
		t.last = append(t.last, at)
		return
	}
	t.next[t.last[number]] = at
	t.last[number] = at
}

type hashJoinIter struct {
	node    *hashJoin
	join    *plan.JoinNode
	builder sql.NodeExecBuilder
	left    sql.RowIter
	table   *hashTable

	probeParts, buildParts []sql.Expression
	residual               sql.Expression
	// pair is what those read: the parent's row, a left row from leftAt, and a right row from rightAt.
	pair            sql.Row
	leftAt, rightAt int
	buffer          []byte
	// match is the next right row to try. unmatched is set while the left row has yet to find one.
	match     int
	unmatched bool
}

// Next implements sql.RowIter.
func (j *hashJoinIter) Next(ctx *sql.Context) (sql.Row, error) {
	op := j.join.Op
	for {
		for j.match != none {
			matches, err := j.try(ctx)
			if err != nil {
				return nil, err
			}
			if !matches {
				continue
			}
			j.unmatched = false
			if op.IsPartial() {
				j.match = none
			}
			if !op.IsAnti() {
				return j.result(), nil
			}
		}
		if j.unmatched && (op.IsAnti() || op.IsLeftOuter()) {
			j.unmatched = false
			clear(j.pair[j.rightAt:])
			return j.result(), nil
		}
		if err := j.probe(ctx); err != nil {
			return nil, err
		}
	}
}

// try reports whether the next right row matches. For NOT IN, one that might match does.
func (j *hashJoinIter) try(ctx *sql.Context) (bool, error) {
	copy(j.pair[j.rightAt:], j.table.rows[j.match])
	j.match = j.table.next[j.match]
	if j.residual == nil {
		return true, nil
	}
	result, err := sql.EvaluateCondition(ctx, j.residual, j.pair)
	return sql.IsTrue(result) || result == nil && j.join.Op.IsExcludeNulls(), err
}

// result returns the pair as the host's joins do, after the columns of enclosing queries.
func (j *hashJoinIter) result() sql.Row {
	own := j.pair[j.leftAt:]
	if j.join.Op.IsPartial() {
		own = j.pair[j.leftAt:j.rightAt]
	}
	row := make(sql.Row, j.join.ScopeLen+len(own))
	copy(row, j.pair[:j.join.ScopeLen])
	copy(row[j.join.ScopeLen:], own)
	return row
}

// probe reads a left row, and finds the chain of its key.
func (j *hashJoinIter) probe(ctx *sql.Context) error {
	row, err := j.left.Next(ctx)
	if err != nil {
		return err
	}
	copy(j.pair[j.leftAt:j.rightAt], row[len(row)-(j.rightAt-j.leftAt):])
	if j.table == nil {
		err = j.build(ctx)
	}
	if err != nil {
		return err
	}
	if len(j.table.rows) == 0 && !j.join.Op.IsAnti() && !j.join.Op.IsLeftOuter() {
		return io.EOF
	}
	var ok bool
	j.buffer, ok, err = j.node.key.of(ctx, j.probeParts, j.pair, j.buffer)
	j.unmatched = true
	if j.join.Op.IsExcludeNulls() && (j.table.hasNull || !ok && len(j.table.rows) > 0) {
		j.unmatched = false
	} else if number, found := j.table.numbers.find(j.buffer); ok && found {
		j.match = j.table.first[number]
	}
	return err
}

func (j *hashJoinIter) build(ctx *sql.Context) error {
	rows, err := j.builder.Build(ctx, j.join.Right(), j.pair[:j.rightAt].Copy())
	if err != nil {
		return err
	}
	table, right := &hashTable{}, j.pair[j.rightAt:]
	var keyErr error
	err = eachRow(ctx, rows, func(row sql.Row) bool {
		row = row[len(row)-len(right):]
		copy(right, row)
		var ok bool
		j.buffer, ok, keyErr = j.node.key.of(ctx, j.buildParts, j.pair, j.buffer)
		if ok {
			table.add(j.buffer, row)
		} else {
			table.hasNull = true
		}
		return keyErr == nil
	})
	if err != nil || keyErr != nil {
		return cmp.Or(keyErr, err)
	}
	j.table = table
	// Under a parent's row, as in a subquery or a trigger, the next run of the query may see other right rows.
	if j.leftAt == 0 && readsWorkingTable(j.join.Left()) && !readsWorkingTable(j.join.Right()) {
		j.node.kept = table
	}
	return nil
}

// Close implements sql.RowIter.
func (j *hashJoinIter) Close(ctx *sql.Context) error { return j.left.Close(ctx) }
