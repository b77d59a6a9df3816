package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/ruledsl"
)

// needed reports whether any code looks at the value that a pattern matches.
func needed(p *ruledsl.Pattern) bool {
	return len(p.Matches) > 0 || p.Default != nil || p.Var != nil && p.Var.Used
}

func (b *body) bind(v *ruledsl.Var, value string) {
	if v != nil && v.Used && v.Name != value {
		b.line("%s := %s", v.Name, value)
	}
}

// match writes the code that matches a value against a pattern.
func (b *body) match(p *ruledsl.Pattern, value string) {
	b.bind(p.Var, value)
	switch {
	case len(p.Matches) == 0:
	case p.Matches[0].Sort == ruledsl.ScalarSort:
		b.matchOperator(p, value, ".Args")
	default:
		member, members := b.fresh("e"), ".Members("
		if b.rule.Kind == ruledsl.Normalize {
			members = ".Normal("
		}
		b.loops++
		b.line("for _, %s := range %s%s%s) {", member, b.context, members, value)
		b.matchExpr(p, member)
	}
}

func (b *body) matchExpr(p *ruledsl.Pattern, expr string) {
	b.bound = append(b.bound, expr)
	b.matchOperator(p, expr, ".Inputs")
}

// matchOperator tests the operator of a node, which is a *memo.Expr or a scalar, and then its arguments.
func (b *body) matchOperator(p *ruledsl.Pattern, node, inputs string) {
	values := b.testOperator(p, node)
	input := 0
	for i, arg := range p.Args {
		if field := p.Fields()[i]; field.Input {
			values[i] = fmt.Sprintf("%s%s[%d]", node, inputs, input)
			if field.Variadic {
				values[i] = strings.TrimSuffix(fmt.Sprintf("%s%s[%d:]", node, inputs, input), "[0:]")
			}
			input++
		}
		switch {
		case arg.Default != nil && p.Fields()[i].Plain:
			b.giveUpIf(values[i] + " != " + b.expr(arg.Default))
		case arg.Default != nil:
			b.giveUpIf("!" + values[i] + ".Equal(" + b.expr(arg.Default) + ")")
		case len(arg.Matches) == 0:
			b.match(arg, values[i])
		}
	}
	// Nested patterns come last, since they open loops.
	for i, arg := range p.Args {
		if len(arg.Matches) > 0 {
			b.match(arg, values[i])
		}
	}
}

// testOperator gives up unless the node's operator is one of the pattern's. It returns Go
// expressions for those of the operator's own fields that the pattern needs, by position.
func (b *body) testOperator(p *ruledsl.Pattern, node string) []string {
	var wanted []int
	for i, arg := range p.Args {
		if !p.Fields()[i].Input && needed(arg) {
			wanted = append(wanted, i)
		}
	}
	values := make([]string, len(p.Args))
	if p.Shape == nil {
		b.switchOperator(p, node, wanted, values)
		return values
	}
	op, ok, star := "_", b.fresh("ok"), "*"
	if len(wanted) > 0 || p.Var != nil && p.Var.OpUsed {
		op = b.fresh("op")
		b.matchedOps[p.Var] = op
	}
	if p.Shape.Sort == ruledsl.ClassSort {
		star = ""
	}
	if len(p.Matches) > 1 {
		b.switchOperator(p, node, nil, nil)
		if op != "_" {
			b.line("%s := %s.Op.(%s)", op, node, b.operatorName(p.Shape))
			b.matchedOps[p.Var] = op
		}
	} else {
		b.line("%s, %s := %s.Op.(%s%s)", op, ok, node, star, b.operatorName(p.Shape))
		b.giveUpIf("!" + ok)
	}
	var results []string
	for i, field := range p.Fields()[:len(p.Args)] {
		switch {
		case field.Input:
		case star != "":
			values[i] = op + "." + field.GoName()
		case slices.Contains(wanted, i):
			values[i] = b.holder(p.Args[i], field)
			results = append(results, values[i])
		default:
			results = append(results, "_")
		}
	}
	if star == "" && len(wanted) > 0 {
		b.line("%s := %s.%sFields()", strings.Join(results, ", "), op, p.Shape.Name)
	}
	return values
}

// holder names the variable that takes a field's value before its pattern is matched.
func (b *body) holder(p *ruledsl.Pattern, field *ruledsl.Field) string {
	if p.Var != nil && p.Var.Used {
		return p.Var.Name
	}
	return b.fresh(field.Name)
}

// switchOperator tests alternatives, and reads the wanted fields from whichever matched.
func (b *body) switchOperator(p *ruledsl.Pattern, node string, wanted []int, values []string) {
	pointer := func(op *ruledsl.Operator) string { return "*" + b.operatorName(op) }
	b.matchedOps[p.Var] = node + ".Op"
	if len(wanted) == 0 {
		b.line("switch %s.Op.(type) {\ncase %s:\ndefault:\n%s\n}", node, joinMap(p.Matches, pointer), b.giveUp())
		return
	}
	for _, i := range wanted {
		values[i] = b.holder(p.Args[i], p.Fields()[i])
		b.line("var %s %s", values[i], b.typeName(p.Fields()[i].Type))
	}
	op := b.fresh("op")
	b.line("switch %s := %s.Op.(type) {", op, node)
	for _, alternative := range p.Matches {
		b.line("case %s:", pointer(alternative))
		for _, i := range wanted {
			b.line("%s = %s.%s", values[i], op, p.Fields()[i].GoName())
		}
	}
	b.line("default:\n%s\n}", b.giveUp())
}
