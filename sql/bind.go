package sql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/binder"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// Bind resolves a statement's names and types. params optionally gives the types of $1, $2 and so
// on; one that is missing or types.Unknown is inferred from its context.
func Bind(s *Statement, cat catalog.Catalog, params ...types.Type) (Bound, error) {
	return BindContext(context.Background(), s, cat, params...)
}

// BindContext is Bind that stops when ctx ends.
func BindContext(ctx context.Context, s *Statement, cat catalog.Catalog, params ...types.Type) (Bound, error) {
	return bindWith(ctx, s, cat, binder.Parameters{Types: params})
}

// Argument is the value of a parameter: one Value or, for ANY and ALL, a List if IsList is set.
type Argument = binder.Argument

// BindValues is BindContext with the parameters' values, which become constants, so that the query is planned
// as one with literals would be. Text and NULL take their types from their context.
func BindValues(ctx context.Context, s *Statement, cat catalog.Catalog, args ...Argument) (Bound, error) {
	return bindWith(ctx, s, cat, binder.Parameters{Types: TypesOf(args), Arguments: args})
}

// TypesOf returns the types that BindValues gives some arguments, with types.Unknown for those that it infers.
func TypesOf(args []Argument) []types.Type {
	known := make([]types.Type, len(args))
	for i, arg := range args {
		if !arg.IsList && arg.Value.Kind() != types.KindText {
			known[i] = arg.Value.Type()
		}
	}
	return known
}

func bindWith(ctx context.Context, s *Statement, cat catalog.Catalog, params binder.Parameters) (bound Bound, err error) {
	defer diagnose.Catch(s.script, &err)
	bound = bind(ctx, s, cat, params)
	if q := QueryOf(bound); q != nil {
		q.Plan.Hints, q.Plan.Text = s.parsed.Hints, s.Text()
		if err := checkComparisons(q.Plan); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// QueryOf returns the part of a statement that is planned, or nil.
func QueryOf(bound Bound) *Query {
	switch bound := bound.(type) {
	case *Query:
		return bound
	case *Explain:
		return bound.Query
	case *Insert:
		return bound.Rows
	case *Update:
		return bound.Rows
	case *Delete:
		return bound.Rows
	case *CopyTo:
		return bound.Rows
	case *CreateTable:
		return bound.Rows
	}
	return nil
}

func bind(ctx context.Context, s *Statement, cat catalog.Catalog, params binder.Parameters) Bound {
	switch tree := s.parsed.Tree.(type) {
	case *ast.Query:
		return query(binder.Query(ctx, tree, cat, params))
	case *ast.Explain:
		return bindExplain(tree, query(binder.Query(ctx, tree.Query, cat, params)))
	case *ast.Insert:
		schema := binder.SchemasOf(cat)(tree.Table)
		return &Insert{Table: schema.Name, Rows: query(binder.Insert(ctx, tree, schema, cat, params))}
	case *ast.Change:
		change := binder.UpdateOrDelete(ctx, tree, cat, params)
		if tree.Delete {
			return &Delete{Table: change.Table, Key: change.Key, Rows: query(change.Result)}
		}
		return &Update{Table: change.Table, Key: change.Key, Columns: change.Columns, Rows: query(change.Result)}
	case *ast.Truncate:
		truncate := &Truncate{Cascade: tree.Cascade}
		for _, name := range tree.Tables {
			truncate.Tables = append(truncate.Tables, binder.SchemasOf(cat)(name).Name)
		}
		return truncate
	case *ast.Transaction:
		return &Transaction{Begin: tree.Begin}
	case *ast.CopyTo:
		return &CopyTo{Rows: query(binder.Query(ctx, tree.Rows, cat, params)), Path: tree.Path, Options: options(tree.Options)}
	case *ast.CopyFrom:
		schema := binder.SchemasOf(cat)(tree.Table)
		return &CopyFrom{Table: schema.Name, Columns: binder.Ordinals(schema, tree.Columns), Path: tree.Path, Options: options(tree.Options)}
	case *ast.Setting:
		return bindSetting(tree)
	}
	return bindDefinition(ctx, s.parsed.Tree, cat, params)
}

// BindQuery parses and binds the text of one query.
func BindQuery(text string, cat catalog.Catalog) (*Query, error) {
	statement, err := ParseOne(text)
	if err != nil {
		return nil, err
	}
	bound, err := Bind(statement, cat)
	if err != nil {
		return nil, err
	}
	q, ok := bound.(*Query)
	if !ok {
		return nil, types.Errorf(types.SyntaxError, "the statement is not a query")
	}
	return q, nil
}

func query(r binder.Result) *Query {
	q := &Query{Plan: r.Plan, Params: r.Params, Uses: r.Uses, NeedsValues: r.NeedsValues}
	for _, named := range r.Sources {
		s := source{Source: named}
		if named.Table != nil {
			s.schema, s.statistics, s.access = named.Table.Schema(), named.Table.Statistics(), catalog.AccessOf(named.Table)
		}
		q.sources = append(q.sources, s)
	}
	return q
}

func options(written []ast.Option) []Option {
	var list []Option
	seen := map[string]bool{}
	for _, option := range written {
		name := strings.ToLower(option.Name)
		if seen[name] {
			panic(diagnose.At(option.Pos(), types.SyntaxError, "option %s is given more than once", strings.ToUpper(name)))
		}
		list, seen[name] = append(list, Option{Name: name, Value: option.Value}), true
	}
	return list
}

func bindExplain(tree *ast.Explain, q *Query) *Explain {
	explain := &Explain{Query: q, Format: "text"}
	for i, option := range options(tree.Options) {
		switch pos := tree.Options[i].Pos(); option.Name {
		case "analyze", "analyse":
			explain.Analyze = isOn(tree.Options[i])
		case "memo":
			explain.Memo = isOn(tree.Options[i])
		case "candidates":
			explain.Candidates, _ = strconv.Atoi(option.Value)
			if explain.Candidates < 1 {
				panic(diagnose.At(pos, types.InvalidParameter, "CANDIDATES takes a positive number of plans"))
			}
		case "why":
			explain.Why = strings.Fields(strings.ReplaceAll(option.Value, ",", " "))
			if len(explain.Why) == 0 || option.Value == "true" {
				panic(diagnose.At(pos, types.InvalidParameter, "WHY takes the name of a rule or a tag").Hint("riffle rules list gives the names"))
			}
		case "format":
			explain.Format = strings.ToLower(option.Value)
			if !slices.Contains([]string{"text", "json", "dot"}, explain.Format) {
				panic(diagnose.Unsupported(pos, "FORMAT "+option.Value).Hint("the formats are TEXT, JSON and DOT"))
			}
		default:
			explain.Options = append(explain.Options, option)
		}
	}
	return explain
}

func isOn(option ast.Option) bool {
	on, err := types.Parse(option.Value, types.Bool)
	if err != nil {
		panic(diagnose.At(option.Pos(), types.InvalidParameter, "%s takes TRUE or FALSE, not %q", strings.ToUpper(option.Name), option.Value))
	}
	return on.Bool()
}

func bindSetting(tree *ast.Setting) Bound {
	switch tree.Verb {
	case "set":
		return &Set{Name: tree.Name, Value: tree.Value}
	case "reset":
		return &Reset{Name: tree.Name}
	}
	return &Show{Name: tree.Name}
}
