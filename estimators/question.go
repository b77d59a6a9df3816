package estimators

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Question is a subplan as another process is given it, and as training data holds it.
type Question struct {
	// SQL counts the rows, in PostgreSQL's dialect. It is empty for a subplan that has no such form.
	SQL string `json:"sql"`
	// Simple is set when Tables, Joins and Filters say everything: the subplan has only inner joins
	// on equal columns, and filters that each have an Op. Otherwise they list what it has of those kinds.
	Simple  bool     `json:"simple"`
	Tables  []Table  `json:"tables"`
	Joins   []Join   `json:"joins"`
	Filters []Filter `json:"filters"`
	// Guess is the default estimator's figure.
	Guess float64 `json:"guess,omitzero"`
}

// Table is a mention of a table. Its Alias is unique within the Question.
type Table struct {
	Name  string `json:"name"`
	Alias string `json:"alias"`
}

// Column is a column of the Table that has that alias.
type Column struct {
	Table  string `json:"table,omitempty"`
	Column string `json:"column,omitempty"`
}

// Join is an equality of two tables' columns. Type is that of the join, as EXPLAIN prints it.
type Join struct {
	Type  string `json:"type"`
	Left  Column `json:"left"`
	Right Column `json:"right"`
}

// Filter is any other condition. One that compares a column with constants has more than Text.
type Filter struct {
	Text string `json:"text"`
	Column
	// Op is =, <>, <, <=, >, >=, in, like, is null, or one of the last three with not, as SQL has it.
	Op string `json:"op,omitempty"`
	// Type is the column's, and Values are the constants as SQL prints them, without quotes.
	Type   string   `json:"type,omitempty"`
	Values []string `json:"values,omitempty"`
}

// Describe returns the question for a subplan of q.
func Describe(q *operators.Query, s *cardinality.Subplan) Question {
	d := describer{query: q, aliases: map[*operators.TableRef]string{}}
	d.Question = Question{Simple: true, Guess: s.Guess, Tables: []Table{}, Joins: []Join{}, Filters: []Filter{}}
	d.node(s.Root)
	names := q.Names
	q.Names = []string{"count"}
	// A subplan that SQL cannot express is still worth asking about.
	d.SQL, _ = sql.PostgreSQL.Format(q, counted(q, s))
	q.Names = names
	return d.Question
}

type describer struct {
	Question
	query   *operators.Query
	aliases map[*operators.TableRef]string
}

func (d *describer) node(node *operators.Node) {
	for _, input := range node.Inputs {
		d.node(input)
	}
	if join, ok := operators.JoinTypeOf(node.Op); ok {
		d.Simple = d.Simple && join.Kind == operators.Inner
		d.conds(node.Op.(operators.JoinLike).JoinLikeFields(), join.Kind)
		return
	}
	switch op := node.Op.(type) {
	case *operators.Scan:
		alias := op.Table.Alias
		for n := 2; slices.ContainsFunc(d.Tables, func(t Table) bool { return t.Alias == alias }); n++ {
			alias = op.Table.Alias + "_" + strconv.Itoa(n)
		}
		d.aliases[op.Table], d.Tables = alias, append(d.Tables, Table{op.Table.Table.Schema().Name, alias})
	case *operators.Filter:
		d.conds(op.Conds, operators.Inner)
	default:
		d.Simple = false
	}
}

func (d *describer) conds(conds operators.Conds, kind operators.JoinKind) {
	for _, cond := range conds {
		if _, _, ok := cond.AsEquality(); ok {
			if a, b := d.column(cond.Args[0]), d.column(cond.Args[1]); a.Table != "" && b.Table != "" && a.Table != b.Table {
				d.Joins = append(d.Joins, Join{kind.String(), a, b})
				continue
			}
		}
		filter := d.filter(cond)
		filter.Text = cond.Describe(d.query)
		d.Simple, d.Filters = d.Simple && filter.Op != "", append(d.Filters, filter)
	}
}

// column returns the zero Column unless s is a column of one of the tables.
func (d *describer) column(s *operators.Scalar) Column {
	if id := s.AsColumn(); id != 0 {
		if info := d.query.Column(id); d.aliases[info.Table] != "" {
			return Column{d.aliases[info.Table], info.Name}
		}
	}
	return Column{}
}

func (d *describer) filter(cond *operators.Scalar) Filter {
	op, not := "", ""
	if cond.Op.Def() == operators.NotDef {
		cond, not = cond.Args[0], "not "
	}
	switch test := cond.Op.(type) {
	case *operators.Compare:
		if not == "" && test.Op <= types.GreaterEqual {
			op = test.Op.String()
		}
	case *operators.In:
		op = not + "in"
	case *operators.Like:
		op = not + "like"
	case *operators.IsNull:
		op = "is " + not + "null"
	}
	if op == "" || d.column(cond.Args[0]).Table == "" {
		return Filter{}
	}
	filter := Filter{Column: d.column(cond.Args[0]), Op: op, Type: cond.Args[0].Type.String()}
	for _, arg := range cond.Args[1:] {
		value, constant := arg.AsConst()
		if !constant || value.IsNull() {
			return Filter{}
		}
		filter.Values = append(filter.Values, value.String())
	}
	return filter
}
