package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// verdict is what checking a constraint of a version has shown.
type verdict struct {
	mutex sync.Mutex
	// against is the version of the parent, for a foreign key.
	against   weak.Pointer[version]
	done      bool
	violation error
}

// once runs a check, unless that has been done. The check returns any violation apart from a failure to finish.
func (v *version) once(constraint string, against *version, check func() (violation, err error)) error {
	stored, _ := v.checks.LoadOrStore(constraint, &verdict{})
	known := stored.(*verdict)
	known.mutex.Lock()
	defer known.mutex.Unlock()
	if known.done && known.against == weak.Make(against) {
		return known.violation
	}
	violation, err := check()
	known.against, known.done, known.violation = weak.Make(against), err == nil, violation
	return cmp.Or(err, violation)
}

// Check implements engine.Checked.
func (o *opened) Check(ctx context.Context, options engine.Options) error {
	// Loading has checked all but the foreign keys.
	for i := 0; i < len(o.read) && o.loaded == nil; i++ {
		if err := o.checkNotNull(ctx, options, o.read[i]); err != nil {
			return err
		}
	}
	for _, key := range o.schema.Keys {
		if key.NotEnforced || o.loaded != nil {
			continue
		}
		if err := o.once(fmt.Sprint(key), nil, func() (_, _ error) { return o.checkUnique(ctx, options, key) }); err != nil {
			return err
		}
	}
	for _, key := range o.schema.ForeignKeys {
		if key.NotEnforced {
			continue
		}
		parent := o.others[key.Parent].(*opened)
		if err := o.once(fmt.Sprint(key), parent.version, func() (_, _ error) { return o.checkReferences(ctx, options, key, parent.version) }); err != nil {
			return err
		}
	}
	return nil
}

// checkNotNull reads a column that must have no NULL wherever the footer does not vouch for that. Reading refuses one.
func (o *opened) checkNotNull(ctx context.Context, options engine.Options, ordinal int) error {
	if !o.schema.Columns[ordinal].NotNull {
		return nil
	}
	return o.once(strconv.Itoa(ordinal), nil, func() (_, _ error) {
		doubtful := slices.DeleteFunc(slices.Clone(o.parquet.groups), func(g *rowGroup) bool { return g.summary(ordinal).Nulls == 0 })
		return nil, parallel.Each(ctx, options.Threads, len(doubtful), func(i int) error {
			_, err := doubtful[i].Column(ctx, ordinal)
			return err
		})
	})
}

func (v *version) checkUnique(ctx context.Context, options engine.Options, key catalog.Key) (violation, err error) {
	if ascends, err := v.ascends(ctx, options.Threads, key.Columns); ascends || err != nil {
		return nil, err
	}
	q := operators.NewQuery()
	rows, cols := v.scan(q, key.Columns)
	count := operators.AggCall{Col: q.NewColumn("count", types.Int64), Func: builtin.Count}
	groups := &operators.PlanNode{
		Op: &physical.HashAggregate{Keys: rows.Cols, Aggs: operators.AggCalls{count}}, Inputs: []*operators.PlanNode{rows}, Cols: rows.Cols.Add(count.Col), Rows: rows.Rows,
	}
	repeats := operators.NewConds(q.Compare(types.Greater, q.Col(count.Col), q.Const(types.NewInt(1), types.Int64)))
	found, err := least(ctx, options, q, &physical.Filter{Conds: repeats}, cols, groups)
	if found == nil {
		return nil, err
	}
	kind := map[bool]string{true: "primary key", false: "unique key"}[key.Primary]
	return v.violation(ctx, types.UniqueViolation, key.Columns, found, 2, "duplicate key %s violates the %s of table %q", kind, v.schema.Name)
}

// errUnsorted stops the search for an order.
var errUnsorted = errors.New("the rows do not ascend")

// ascends reports whether the rows strictly ascend by some columns, which shows them to be a key in no memory.
func (v *version) ascends(ctx context.Context, threads int, ordinals []int) (bool, error) {
	segments := v.segments()
	// ends has, for each column, the first and the last row of each segment.
	ends := make([][]*vector.Vector, len(ordinals))
	for k := range ends {
		ends[k] = make([]*vector.Vector, len(segments))
	}
	err := parallel.Each(ctx, threads, len(segments), func(i int) error {
		columns, err := readColumns(ctx, segments[i], ordinals)
		if err != nil {
			return err
		} else if !storage.Ascends(columns) {
			return errUnsorted
		}
		for k, column := range columns {
			ends[k][i] = column.Gather(slices.Compact([]int32{0, int32(column.Len() - 1)})).Compact()
		}
		return nil
	})
	if errors.Is(err, errUnsorted) {
		return false, nil
	} else if err != nil || len(segments) == 0 {
		return true, err
	}
	columns := make([]*vector.Vector, len(ordinals))
	for k := range columns {
		columns[k] = vector.Concat(ends[k][0].Type(), ends[k]...)
	}
	return storage.Ascends(columns), nil
}

func readColumns(ctx context.Context, segment engine.Segment, ordinals []int) (columns []*vector.Vector, err error) {
	columns = make([]*vector.Vector, len(ordinals))
	for k := 0; k < len(ordinals) && err == nil; k++ {
		columns[k], err = segment.Column(ctx, ordinals[k])
	}
	return columns, err
}

func (v *version) checkReferences(ctx context.Context, options engine.Options, key catalog.ForeignKey, parent *version) (violation, err error) {
	q := operators.NewQuery()
	rows, cols := v.scan(q, key.Columns)
	parents, parentCols := parent.scan(q, key.ParentColumns)
	orphans := &physical.HashJoin{Join: operators.JoinType{Kind: operators.Anti}, Build: physical.Right}
	for i, col := range cols {
		from, to := q.Column(col), q.Column(parentCols[i])
		if !from.Type.ComparableWith(to.Type) {
			return types.Errorf(types.DatatypeMismatch, "column %q of table %q is %s, and cannot refer to %q, which is %s", from.Name, v.schema.Name, from.Type, to.Name, to.Type), nil
		}
		orphans.Keys = append(orphans.Keys, physical.JoinKey{Left: q.Col(col), Right: q.Col(parentCols[i])})
	}
	found, err := least(ctx, options, q, orphans, cols, rows, parents)
	if found == nil {
		return nil, err
	}
	return v.violation(ctx, types.ForeignKeyViolation, key.Columns, found, 1, "key %s violates a foreign key of table %q: it is not present in table %q", v.schema.Name, key.Parent)
}

// unchecked is a version as the plans that check it read it.
type unchecked struct{ *version }

func (u unchecked) Schema() *catalog.Schema       { return u.schema }
func (unchecked) Statistics() *catalog.Statistics { return nil }
func (u unchecked) Segments() []engine.Segment    { return u.segments() }

// scan returns the plan of the rows in which none of some columns is NULL, and those columns.
func (v *version) scan(q *operators.Query, ordinals []int) (*operators.PlanNode, operators.ColList) {
	op := &physical.Scan{Table: q.NewTable(unchecked{v}, v.schema.Name)}
	var cols operators.ColList
	for _, ordinal := range ordinals {
		col := op.Table.Column(ordinal)
		cols, op.Conds = append(cols, col), op.Conds.And(operators.NewConds(q.Not(q.IsNull(q.Col(col)))))
	}
	op.Cols = cols.Set()
	return &operators.PlanNode{Op: op, Cols: op.Cols, Rows: float64(v.rows())}, cols
}

// least returns some columns of the least row that an operator gives, or nil.
func least(ctx context.Context, options engine.Options, q *operators.Query, op operators.Operator, cols operators.ColList, inputs ...*operators.PlanNode) ([]types.Value, error) {
	node := &operators.PlanNode{Op: op, Inputs: inputs, Cols: cols.Set()}
	for _, above := range []operators.Operator{&physical.TopN{Ordering: operators.Ascending(cols...), Count: 1}, &physical.Output{Cols: cols}} {
		node = &operators.PlanNode{Op: above, Inputs: []*operators.PlanNode{node}, Cols: node.Cols}
	}
	result, err := engine.Run(ctx, &operators.Plan{Query: q, Root: node}, options)
	if err != nil || result.Len() == 0 {
		return nil, err
	}
	return result.Values()[0], nil
}

// violation describes a key with the format's first verb, at the place of the nth row that has it.
func (v *version) violation(ctx context.Context, state types.State, ordinals []int, key []types.Value, nth int, format, second, third string) (violation, err error) {
	var names, texts []string
	for i, ordinal := range ordinals {
		names, texts = append(names, v.schema.Columns[ordinal].Name), append(texts, key[i].String())
	}
	described := types.Errorf(state, format, fmt.Sprintf("(%s)=(%s)", strings.Join(names, ", "), strings.Join(texts, ", ")), second, third)
	for i := 0; v.parquet != nil && i < len(v.parquet.groups); i++ {
		g := v.parquet.groups[i]
		columns, err := readColumns(ctx, g, ordinals)
		if err != nil {
			return nil, err
		}
		for row := range g.rows {
			nth -= vector.Count(slices.EqualFunc(columns, key, func(column *vector.Vector, value types.Value) bool {
				return !column.IsNull(row) && column.Type().Compare(column.Value(row), value) == 0
			}))
			if nth == 0 {
				return at(g.place(row), described), nil
			}
		}
	}
	return at(v.files[0].path, described), nil
}
