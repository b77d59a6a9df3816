// Package build makes logical plans from Go, for a system that does not speak SQL. It resolves
// names and puts in the casts that the operators need.
//
// A Rel or an Expr only describes a plan, and never changes. So either can be used many times and
// by many goroutines, and any mistake in one is reported by Rel.Query.
package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Rel is a relation: rows with named columns. Make one with From.
type Rel struct {
	build func(q *operators.Query) *scope
}

// scope is a plan under construction, with the columns that the next step can name.
type scope struct {
	q        *operators.Query
	node     *operators.Node
	columns  []column
	ordering operators.Ordering
}

type column struct {
	table, name string
	id          operators.ColID
}

// From returns all the rows of a table. Its columns are named "column" or "table.column".
func From(table catalog.Table) Rel { return FromAs(table, "") }

// FromAs is From with another name for the table.
func FromAs(table catalog.Table, alias string) Rel {
	return Rel{func(q *operators.Query) *scope {
		if table == nil {
			panic(types.Errorf(types.UndefinedTable, "From: the table is nil"))
		}
		name := alias
		if name == "" {
			name = table.Schema().Name
		}
		scan := &operators.Scan{Table: q.NewTable(table, name)}
		s := &scope{q: q, node: operators.NewNode(scan)}
		for ordinal, declared := range table.Schema().Columns {
			id := scan.Table.Column(ordinal)
			scan.Cols = scan.Cols.Add(id)
			s.columns = append(s.columns, column{name, declared.Name, id})
		}
		return s
	}}
}

// Query returns a new query that gives the relation's rows, in its order if it has one.
func (r Rel) Query() (q *operators.Query, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			q, err = nil, asError(cause)
		}
	}()
	s := r.in(operators.NewQuery())
	for _, c := range s.columns {
		s.q.Names = append(s.q.Names, c.name)
	}
	s.q.Root = operators.NewNode(&operators.Output{Cols: s.ids(), Ordering: s.ordering}, s.node)
	return s.q, nil
}

func asError(cause any) *types.Error {
	if err, ok := cause.(*types.Error); ok {
		return err
	}
	return types.Errorf(types.InternalError, "building the plan failed: %v", cause)
}

func (r Rel) in(q *operators.Query) *scope {
	if r.build == nil {
		panic(types.Errorf(types.InvalidParameter, "a Rel is empty; make it with From"))
	}
	return r.build(q)
}

// then returns r with one more step, whose name its errors begin with.
func (r Rel) then(name string, step func(s *scope)) Rel {
	return Rel{func(q *operators.Query) *scope {
		s := r.in(q)
		defer func() {
			if cause := recover(); cause != nil {
				err := *asError(cause)
				err.Message = name + ": " + err.Message
				panic(&err)
			}
		}()
		step(s)
		return s
	}}
}

func (s *scope) add(op operators.Operator, others ...*operators.Node) {
	s.node = operators.NewNode(op, append([]*operators.Node{s.node}, others...)...)
}

func (s *scope) ids() (ids operators.ColList) {
	for _, c := range s.columns {
		ids = append(ids, c.id)
	}
	return ids
}

func (s *scope) find(name string) column {
	found := slices.DeleteFunc(slices.Clone(s.columns), func(c column) bool { return name != c.name && name != c.table+"."+c.name })
	if len(found) > 1 {
		panic(types.Errorf(types.AmbiguousColumn, "column %q is ambiguous", name))
	}
	if len(found) == 1 {
		return found[0]
	}
	var names []string
	for _, c := range s.columns {
		names = append(names, c.name)
		if strings.Contains(name, ".") {
			names[len(names)-1] = c.table + "." + c.name
		}
	}
	err := types.Errorf(types.UndefinedColumn, "there is no column %q", name)
	if near := spelling.Nearest(name, names); near != "" {
		err.Hint = fmt.Sprintf("did you mean %q?", near)
	}
	panic(err)
}
