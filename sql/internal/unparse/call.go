package unparse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (p *printer) call(name string, s *operators.Scalar, in scope) expr {
	switch name {
	case "single_row":
		return atom(p.singleRow(p.scalar(s.Args[0], in).text))
	case "negate":
		return expr{text: "-" + p.scalar(s.Args[0], in).above(collateLevel), level: sumLevel}
	case "greatest", "least":
		if len(s.Args) == 1 {
			return p.scalar(s.Args[0], in)
		}
		args := p.each(s.Args, in, func(arg *operators.Scalar, in scope) expr { return p.bytewise(p.scalar(arg, in), arg.Type) })
		return p.ordinary(atom(name+"("+list(args)+")"), s.Type)
	case "substring":
		if start, _ := s.Args[1].AsConst(); start.Int() >= 1 && s.Type == types.Text {
			return p.expand(name, same, s, in)
		}
	case "concat", "concat_ws":
		if p.dialect != PostgreSQL {
			s = p.q.MapArgs(s, p.spelt)
		}
	case "lpad", "rpad", "split_part":
		if p.dialect == DuckDB && len(s.Args) == 3 && slices.ContainsFunc(s.Args[1:], mayBeEmpty) {
			return p.expand(name, withEmptyText[name], s, in)
		}
	case "date_trunc":
		// For other units Spark gives NULL, and DuckDB starts centuries a year early.
		unit, _ := s.Args[0].AsConst()
		if p.dialect != PostgreSQL && (!slices.Contains(strings.Fields(commonUnits), strings.ToLower(unit.Text())) || s.Type == types.Interval) {
			panic(p.refuse("date_trunc of a %s to %s", s.Type, s.Args[0].Describe(p.q)))
		}
	case "extract", "extract_seconds", "date_part":
		return p.cast(p.extract(s.Args[0], s.Args[1], in), s.Type)
	}
	keys := []string{name + "/" + strconv.Itoa(len(s.Args)), name}
	if len(s.Args) > 0 {
		kind := ":" + s.Args[0].Type.Kind.String()
		keys = []string{keys[0] + kind, name + kind, keys[0], name}
	}
	for _, key := range keys {
		if templates, ok := functions[key]; ok {
			return p.expand(name, templates[p.dialect], s, in)
		}
	}
	panic(p.refuse("the function %s", name))
}

// spelt returns a value as the text that concat makes of it.
func (p *printer) spelt(s *operators.Scalar) *operators.Scalar {
	if s.Type != types.Bool {
		return p.q.Cast(s, types.Text)
	}
	text := func(v types.Value) *operators.Scalar { return p.q.Const(v, types.Text) }
	if s.Volatile() {
		panic(p.refuse("concat of a volatile boolean"))
	}
	return p.q.Scalar(&operators.Case{}, s, text(types.NewText("t")), p.q.Scalar(&operators.Not{}, s), text(types.NewText("f")), text(types.Null))
}

func mayBeEmpty(s *operators.Scalar) bool {
	value, constant := s.AsConst()
	return s.Type == types.Text && (!constant || value.Text() == "")
}

// expand fills in a template of the table of functions.
func (p *printer) expand(name, template string, s *operators.Scalar, in scope) expr {
	if template == "" {
		panic(p.refuse("this call of the function %s", name))
	}
	if template == same {
		template = name + "({*})"
	}
	var text strings.Builder
	uses := make([]int, len(s.Args))
	argument := func(i int, write func(*operators.Scalar, scope) expr) expr {
		if uses[i]++; uses[i] > 1 && s.Args[i].Volatile() {
			panic(p.refuse("%s of a volatile argument", name))
		}
		return write(s.Args[i], in)
	}
	for {
		before, rest, found := strings.Cut(template, "{")
		if text.WriteString(before); !found {
			return atom(text.String())
		}
		var hole string
		switch hole, template, _ = strings.Cut(rest, "}"); hole {
		case "type":
			text.WriteString(p.typeName(s.Type))
		case "*":
			text.WriteString(list(p.each(s.Args, in, func(arg *operators.Scalar, in scope) expr {
				if arg.Type == types.Int64 && s.Type != types.Int64 {
					return p.integer(arg, in)
				}
				return p.scalar(arg, in)
			})))
		case "0", "1", "2", "3":
			text.WriteString(argument(int(hole[0]-'0'), p.scalar).above(productLevel))
		default:
			text.WriteString(argument(int(hole[1]-'0'), p.integer).above(productLevel))
		}
	}
}

func (p *printer) extract(field, from *operators.Scalar, in scope) expr {
	value, constant := field.AsConst()
	name, arg := strings.TrimSuffix(strings.ToLower(value.Text()), "s"), p.scalar(from, in)
	if p.dialect == PostgreSQL && !constant {
		return atom("date_part(" + list([]expr{p.scalar(field, in), arg}) + ")")
	}
	template, ok := fields[name]
	if !ok || template[p.dialect] == "" || from.Type == types.Interval && p.dialect != PostgreSQL {
		panic(p.refuse("extracting %s from a value of type %s", field.Describe(p.q), from.Type))
	}
	if from.Type == types.Date && strings.Contains("hour minute millisecond microsecond epoch", name) {
		arg = p.cast(arg, types.Timestamp)
	}
	if template[p.dialect] == same {
		return atom("extract(" + name + " FROM " + arg.text + ")")
	}
	return atom(strings.ReplaceAll(template[p.dialect], "{0}", arg.text))
}
