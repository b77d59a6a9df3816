package gen

import (
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/ruledsl"
)

// mandatoryTag marks a rule that cannot be turned off.
const mandatoryTag = "mandatory"

func (w *writer) ruleList(rules []*ruledsl.Rule) {
	w.line("// Rules returns the rules in this package's .rules files, in the order in which they are tried.")
	w.line("func Rules() []*%[1]s {\nreturn []*%[1]s{", w.memo("Rule"))
	for _, rule := range rules {
		w.line("rule%s(),", rule.Name)
	}
	w.line("}\n}")
}

func (w *writer) rule(rule *ruledsl.Rule) {
	b := &body{writer: w, rule: rule, taken: identifiers(rule.Source), matchedOps: map[*ruledsl.Var]string{}}
	field := b.function()
	w.line("func rule%s() *%[2]s {\nreturn &%[2]s{\nName: %[1]q,", rule.Name, w.memo("Rule"))
	w.line("Doc: %s,\nSource: %s,", quote(rule.Doc), quote(rule.Source))
	w.stringList("Tags", slices.DeleteFunc(slices.Clone(rule.Tags), func(tag string) bool { return tag == mandatoryTag }))
	if slices.Contains(rule.Tags, mandatoryTag) {
		w.line("Mandatory: true,")
	}
	w.stringList("Examples", rule.Examples)
	w.stringList("Guards", b.guards)
	w.stringList("Pattern", operatorsIn(rule.Match))
	switch roots := rule.Match.Matches; {
	case len(roots) == 0:
	case roots[0].Sort == ruledsl.ClassSort:
		w.line("Class: %q,", className(roots[0]))
	default:
		w.line("Roots: []*%s{%s},", w.core("Def"), joinMap(roots, func(op *ruledsl.Operator) string { return w.operatorName(op) + "Def" }))
	}
	if rule.Kind == ruledsl.Explore || rule.Kind == ruledsl.Implement && depth(rule.Match) > 1 {
		w.line("Depth: %d,", depth(rule.Match))
	}
	w.line("%s: apply%s,", field, rule.Name)
	w.guardDocs(rule)
	w.line("}\n}\n")
}

func (w *writer) stringList(field string, items []string) {
	if len(items) > 0 {
		w.line("%s: []string{%s},", field, joinMap(items, strconv.Quote))
	}
}

func quote(text string) string {
	if strings.Contains(text, "`") || !strings.Contains(text, "\n") {
		return strconv.Quote(text)
	}
	return "`" + text + "`"
}

// operatorsIn names an operator for each part of a pattern, outermost first.
func operatorsIn(root *ruledsl.Pattern) (names []string) {
	for queue := []*ruledsl.Pattern{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Args...) {
		if matches := queue[0].Matches; len(matches) > 0 {
			names = append(names, matches[0].Name)
		}
	}
	return names
}

// depth counts the levels of relational operators in a pattern.
func depth(p *ruledsl.Pattern) int {
	if len(p.Matches) == 0 || p.Matches[0].Sort == ruledsl.ScalarSort {
		return 0
	}
	below := 0
	for _, arg := range p.Args {
		below = max(below, depth(arg))
	}
	return below + 1
}

// identifiers returns the names in a rule, which generated variables must not shadow.
func identifiers(source string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	names := map[string]bool{}
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind == token.IDENT {
			names[text] = true
		}
	}
	return names
}

// body writes the function that applies one rule.
type body struct {
	*writer
	rule  *ruledsl.Rule
	taken map[string]bool
	// context is the *memo.Context variable, and bound are the matched *memo.Expr variables.
	context    string
	bound      []string
	matchedOps map[*ruledsl.Var]string
	loops      int
	guards     []string
}

func (b *body) fresh(base string) string {
	name := base
	for n := 2; b.taken[name]; n++ {
		name = base + strconv.Itoa(n)
	}
	b.taken[name] = true
	return name
}

func (b *body) returnsResult() bool {
	return b.rule.Kind == ruledsl.Normalize || b.rule.Kind == ruledsl.Enforce
}

// giveUp returns the statement that abandons the current binding.
func (b *body) giveUp() string {
	switch {
	case b.loops > 0:
		return "continue"
	case b.returnsResult():
		return "return nil"
	}
	return "return"
}

func (b *body) giveUpIf(condition string) { b.line("if %s {\n%s\n}", condition, b.giveUp()) }

// function writes the rule's function, and returns the field of memo.Rule that holds it.
func (b *body) function() string {
	field := b.head()
	if (b.rule.Kind == ruledsl.Explore || b.rule.Kind == ruledsl.Implement) && len(b.bound) > 1 {
		b.giveUpIf(b.context + ".Seen(" + strings.Join(b.bound[1:], ", ") + ")")
	}
	for _, clause := range b.rule.Clauses {
		b.clause(clause)
	}
	b.yield()
	b.line("%s", strings.TrimSuffix(strings.Repeat("}\n", b.loops+1), "}\n")+b.tail())
	return field
}

func (b *body) tail() string {
	if b.loops > 0 && b.returnsResult() {
		return "return nil\n}\n"
	}
	return "}\n"
}

// head writes the function's signature and matches its pattern.
func (b *body) head() (field string) {
	rule := b.rule
	b.context = b.fresh("c")
	b.line("// apply%s is compiled from:\n//", rule.Name)
	b.comment("\t", rule.Source)
	signature := "func apply" + rule.Name + "(" + b.context + " *" + b.memo("Context") + ", "
	switch {
	case rule.Kind == ruledsl.Enforce:
		property, ok, need := b.fresh("property"), b.fresh("ok"), rule.Needs.Var
		b.line("%s%s *%s, %s %s) %s {", signature, rule.Match.Var.Name, b.memo("Group"), property, b.core("Property"), b.core("Operator"))
		b.line("%s, %s := %s.(%s)", variableName(need), ok, property, b.typeName(need.Type))
		b.giveUpIf("!" + ok)
		return "Enforce"
	case rule.OnScalars():
		root := b.fresh("s")
		b.line("%s%s *%[3]s) *%[3]s {", signature, root, b.core("Scalar"))
		b.match(rule.Match, root)
		return "Simplify"
	}
	root, result := b.fresh("e"), ""
	if rule.Kind == ruledsl.Normalize {
		result = "*" + b.memo("Group")
	}
	b.line("%s%s *%s) %s {", signature, root, b.memo("Expr"), result)
	b.bind(rule.Match.Var, root+".Group()")
	b.matchExpr(rule.Match, root)
	return strings.ToUpper(string(rule.Kind[:1])) + string(rule.Kind[1:])
}

func variableName(v *ruledsl.Var) string {
	if v == nil || !v.Used {
		return "_"
	}
	return v.Name
}

func (b *body) clause(clause *ruledsl.Clause) {
	value := b.expr(clause.Expr)
	switch clause.Kind {
	case ruledsl.Let:
		b.line("%s := %s", joinMap(clause.Vars, variableName), value)
	case ruledsl.When:
		b.giveUpIf("!" + b.context + ".Guard(" + strconv.Itoa(len(b.guards)) + ", " + value + ")")
		b.guards = append(b.guards, strings.Join(strings.Fields(clause.Source), " "))
	case ruledsl.Each:
		b.loops++
		switch p := clause.Pattern; {
		case len(p.Matches) > 0:
			item := b.fresh("item")
			b.line("for _, %s := range %s {", item, value)
			b.match(p, item)
		case needed(p):
			b.line("for _, %s := range %s {", p.Var.Name, value)
		default:
			b.line("for range %s {", value)
		}
	}
}

func (b *body) yield() {
	result := b.rule.Yield
	switch {
	case b.rule.Kind == ruledsl.Normalize:
		b.line("return %s", b.expr(result))
	case b.rule.Kind == ruledsl.Enforce:
		op, _ := b.construct(result)
		b.line("return %s", op)
	case result.Kind == ruledsl.Construct:
		op, inputs := b.construct(result)
		b.line("%s.Yield(%s%s)", b.context, op, inputs)
	default:
		b.line("%s.YieldGroup(%s)", b.context, b.expr(result))
	}
}
