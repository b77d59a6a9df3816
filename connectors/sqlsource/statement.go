package sqlsource

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
)

func (d Dialect) quote(parts ...string) string {
	mark := cmp.Or(d.Quote, `"`)
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = mark + strings.ReplaceAll(part, mark, mark+mark) + mark
	}
	return strings.Join(quoted, ".")
}

// statement gathers a query's parameters, as its text is written from left to right.
type statement struct {
	*connector
	args []any
}

// query returns the SQL for a request, or "" if the table can hold none of its keys.
func (s *statement) query(request *catalog.Request) (string, error) {
	var conditions, selected []string
	if len(request.Key) > 0 {
		conditions = append(conditions, s.keys(request))
		if conditions[0] == "" {
			return "", nil
		}
	}
	for _, filter := range request.Filters {
		text, ok := s.predicate(filter)
		if !ok {
			return "", errors.New("the filter " + filter.Describe(s.Schema()) + " cannot be sent")
		}
		conditions = append(conditions, text)
	}
	for _, ordinal := range request.Columns {
		selected = append(selected, s.columns[ordinal].read)
	}
	text := "SELECT " + cmp.Or(strings.Join(selected, ", "), "1") + " FROM " + s.table.Dialect.quote(s.table.Name...)
	if len(conditions) > 0 {
		text += " WHERE " + strings.Join(conditions, " AND ")
	}
	return text, nil
}

// keys returns the condition that picks a request's keys, or "" if none can be there.
func (s *statement) keys(request *catalog.Request) string {
	names := make([]string, len(request.Key))
	for i, ordinal := range request.Key {
		names[i] = s.columns[ordinal].read
	}
	var alternatives []string
	for row := range request.Values[0].Len() {
		if params := s.key(request, row); params != nil && len(names) == 1 {
			alternatives = append(alternatives, params[0])
		} else if params != nil {
			for i, name := range names {
				params[i] = name + " = " + params[i]
			}
			alternatives = append(alternatives, strings.Join(params, " AND "))
		}
	}
	switch {
	case len(alternatives) == 0:
		return ""
	case len(names) == 1:
		return names[0] + " IN (" + strings.Join(alternatives, ", ") + ")"
	}
	return "(" + strings.Join(alternatives, " OR ") + ")"
}

// key binds one key, or returns nil if the table cannot hold it.
func (s *statement) key(request *catalog.Request, row int) (params []string) {
	before := len(s.args)
	for _, values := range request.Values {
		value := values.Value(row)
		if !s.holds(value) {
			s.args = s.args[:before]
			return nil
		}
		params = append(params, s.bind(value, values.Type()))
	}
	return params
}

// holds is false for text that PostgreSQL would refuse.
func (s *statement) holds(value types.Value) bool {
	return !s.postgres || value.Kind() != types.KindText || utf8.ValidString(value.Text()) && !strings.Contains(value.Text(), "\x00")
}

func (s *statement) placeholder(value types.Value) string {
	s.args = append(s.args, govalue.ToGo(value))
	if s.table.Dialect.Numbered == "" {
		return "?"
	}
	return s.table.Dialect.Numbered + strconv.Itoa(len(s.args))
}

func (s *statement) bind(value types.Value, t types.Type) string {
	switch text := s.placeholder(value); {
	case !s.postgres:
		return text
	case t.Kind == types.KindDecimal:
		return text + "::numeric"
	default:
		return text + "::" + t.String()
	}
}

// predicate returns a filter as SQL, or false if the database might give another result for it.
func (s *statement) predicate(e *catalog.Expr) (string, bool) {
	switch e.Kind {
	case catalog.AndExpr, catalog.OrExpr, catalog.NotExpr:
		parts := make([]string, len(e.Args))
		for i, arg := range e.Args {
			var ok bool
			parts[i], ok = s.predicate(arg)
			if !ok {
				return "", false
			}
		}
		if e.Kind == catalog.NotExpr {
			return "NOT (" + parts[0] + ")", true
		}
		if e.Kind == catalog.AndExpr {
			return "(" + strings.Join(parts, " AND ") + ")", true
		}
		return "(" + strings.Join(parts, " OR ") + ")", true
	case catalog.ColumnExpr:
		truth := &catalog.Expr{Kind: catalog.ConstExpr, Type: types.Bool, Value: types.NewBool(true)}
		return s.predicate(&catalog.Expr{Kind: catalog.CompareExpr, Compare: types.Equal, Args: []*catalog.Expr{e, truth}})
	case catalog.IsNullExpr:
		operands, ok := s.operands(e, OnNulls)
		return operands[0] + " IS NULL", ok
	case catalog.InExpr:
		operands, ok := s.operands(e, OnEquality)
		return operands[0] + " IN (" + strings.Join(operands[1:], ", ") + ")", ok
	case catalog.LikeExpr:
		operands, ok := s.operands(e, OnEquality)
		return strings.Join(operands, " LIKE "), ok && s.postgres
	case catalog.CompareExpr:
		needed := OnOrder
		if e.Compare == types.Equal || e.Compare == types.NotEqual || !e.Compare.Strict() {
			needed = OnEquality
		}
		operands, ok := s.operands(e, needed)
		return strings.Join(operands, " "+e.Compare.String()+" "), ok && (e.Compare.Strict() || s.postgres)
	}
	return "", false
}

// operands returns e's arguments as SQL, if each is a constant or a column that agrees far enough.
// One must be a column, whose collation then decides; with two of text it is unknown whose would.
func (s *statement) operands(e *catalog.Expr, needed Agreement) ([]string, bool) {
	texts, columns := make([]string, len(e.Args)), 0
	// A parameter's value is unknown when its filter is accepted. If it turns out to be refused as
	// text, all the operands go as bytes.
	asBytes := slices.ContainsFunc(e.Args, func(arg *catalog.Expr) bool { return !s.holds(arg.Value) })
	for i, arg := range e.Args {
		switch {
		case arg.Kind == catalog.ColumnExpr && s.columns[arg.Column].agreement >= needed:
			texts[i], columns = s.columns[arg.Column].read, columns+1
			if asBytes {
				texts[i] = "convert_to(" + texts[i] + ", 'UTF8')"
			}
		case arg.Kind == catalog.ConstExpr && asBytes && arg.Value.IsNull():
			texts[i] = "NULL"
		case arg.Kind == catalog.ConstExpr && asBytes:
			texts[i] = s.bind(types.NewBytes(arg.Value.Text()), types.Bytes)
		case arg.Kind == catalog.ConstExpr && arg.Type != types.Unknown:
			texts[i] = s.bind(arg.Value, arg.Type)
		default:
			return texts, false
		}
	}
	isText := func(arg *catalog.Expr) bool { return arg.Type == types.Text }
	return texts, columns == 1 || columns > 1 && !slices.ContainsFunc(e.Args, isText)
}
