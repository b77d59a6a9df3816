package unparse

import (
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (p *printer) call(op *operators.Call, s *operators.Scalar, in scope) expr {
	if op.Fn == builtin.SingleRow {
		return atom(p.singleRow(p.value(s.Args[0], in)))
	}
	if e, ok := p.roundedExactly(op.Fn, s, in); ok {
		return e
	}
	if op.Fn.Spell == nil {
		panic(p.refuse("the function %s", op.Fn.Name))
	}
	spelling := p.pick(op.Fn.Spell(op.On(s.Args)))
	if spelling == "" {
		panic(p.refuse("this call of the function %s", op.Fn.Name))
	}
	return p.expand(op.Fn.Name, spelling, s, in)
}

// inZone writes a cast to or from an instant, so that the zone of the system's own session does not matter.
func (p *printer) inZone(zone *types.Zone, arg *operators.Scalar, to types.Type, in scope) expr {
	name := p.q.Const(types.NewText(zone.String()), types.Text)
	return p.scalar(p.q.Scalar(&operators.Call{Fn: builtin.ZonedCast(arg.Type), Result: to}, arg, name), in)
}

// expand fills in the holes of a function's spelling.
func (p *printer) expand(name, spelling string, s *operators.Scalar, in scope) expr {
	var text strings.Builder
	uses := make([]int, len(s.Args))
	argument := func(i int, write func(*operators.Scalar, scope) expr) expr {
		uses[i]++
		if uses[i] > 1 && s.Args[i].Volatile() {
			panic(p.refuse("%s of a volatile argument", name))
		}
		return write(s.Args[i], in)
	}
	for {
		before, rest, found := strings.Cut(spelling, "{")
		text.WriteString(before)
		if !found {
			return atom(text.String())
		}
		quoted, _ := strconv.QuotedPrefix(rest)
		hole, after, closed := strings.Cut(rest[len(quoted):], "}")
		position, err := strconv.Atoi(strings.TrimPrefix(hole, "i"))
		switch {
		case closed && quoted != "" && hole == "":
			literal, _ := strconv.Unquote(quoted)
			text.WriteString(p.text(literal).text)
		case closed && hole == "type":
			text.WriteString(p.typeName(s.Type))
		case closed && (hole == "*" || hole == "i*"):
			written := make([]expr, len(s.Args))
			for i, arg := range s.Args {
				write := p.scalar
				if hole == "i*" && arg.Type == types.Int64 && s.Type != types.Int64 {
					write = p.integer
				}
				written[i] = argument(i, write)
			}
			text.WriteString(list(written))
		case !closed || err != nil || position < 0 || position >= len(s.Args):
			panic(types.Errorf(types.InvalidParameter, "the %s spelling of the function %s has {%s, which is no hole for a call with %d arguments", p.dialect, name, rest, len(s.Args)))
		case hole[0] == 'i':
			text.WriteString(argument(position, p.integer).above(productLevel))
		default:
			text.WriteString(argument(position, p.scalar).above(productLevel))
		}
		spelling = after
	}
}
