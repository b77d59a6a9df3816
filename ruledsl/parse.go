package ruledsl

import (
	"bytes"
	"go/token"
	"strconv"
)

// Parse parses one .rules file. Its error is an *Error.
func Parse(name string, source []byte) (*File, error) {
	file, _, err := parse(name, source)
	return file, err
}

func parse(name string, source []byte) (*File, *parser, error) {
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	file, p := &File{Name: name}, &parser{source: source, starts: []int{0}}
	if err := try(func() {
		p.words = scan(name, source)
		p.version()
		for p.peek().kind != token.EOF {
			p.starts = append(p.starts, p.at)
			p.declaration(file)
		}
	}); err != nil {
		return nil, nil, err
	}
	return file, p, nil
}

func (p *parser) version() {
	if !p.accept("version") {
		fail(p.peek().pos, "a .rules file starts with \"version %d\", found %s", Version, p.peek())
	}
	w := p.take()
	n, err := strconv.Atoi(w.text)
	if err != nil || n < 1 || n > Version {
		fail(w.pos, "unknown language version %s: this compiler reads up to version %d", w, Version)
	}
	p.language = n
}

// needs refuses a piece of syntax that is newer than the file's version.
func (p *parser) needs(version int, pos token.Position, what string) {
	if p.language < version {
		fail(pos, "%s needs \"version %d\" at the top of the file", what, version)
	}
}

// fieldName takes the "name =" of a named argument, if that comes next.
func (p *parser) fieldName() Name {
	if !p.seesNext("=") {
		return Name{}
	}
	w := p.ident("a field's name")
	p.needs(2, w.pos, "a named field")
	p.expect("=")
	return Name{Pos: w.pos, Ident: w.text}
}

func (p *parser) declaration(file *File) {
	switch w := p.take(); w.text {
	case "import":
		file.Imports = append(file.Imports, &Import{Pos: p.peek().pos, Path: p.quoted("an import path")})
	case string(ScalarSort), string(LogicalSort), string(PhysicalSort), string(ClassSort):
		file.Operators = append(file.Operators, p.operator(w))
	case string(Normalize), string(Explore), string(Implement), string(Enforce):
		file.Rules = append(file.Rules, p.rule(w))
	default:
		fail(w.pos, "expected import, an operator (scalar, logical, physical, class) or a rule (normalize, explore, implement, enforce), found %s", w)
	}
}

func (p *parser) operator(keyword word) *Operator {
	name := p.ident("the operator's name")
	op := &Operator{Pos: name.pos, Doc: keyword.doc, Sort: Sort(keyword.text), Name: name.text}
	if op.Sort == ClassSort && p.accept("=") {
		p.needs(2, name.pos, "a class that lists its members")
		for more := true; more; more = p.accept("|") {
			op.List = append(op.List, p.name("an operator"))
		}
		return op
	}
	p.expect("(")
	p.list(")", func() { op.Fields = append(op.Fields, p.field()) })
	for more := p.accept("is"); more; more = p.accept(",") {
		op.Is = append(op.Is, p.name("a class"))
	}
	return op
}

func (p *parser) field() *Field {
	w := p.ident("a field's name")
	field := &Field{Pos: w.pos, Name: w.text, Variadic: p.accept("..."), TypeName: p.typeName()}
	if p.accept("=") {
		p.needs(2, w.pos, "a default")
		field.Default = p.expr()
		field.writtenDefault = field.Default
	}
	return field
}

func (p *parser) name(what string) Name {
	w := p.ident(what)
	if p.accept(".") {
		return Name{Pos: w.pos, Package: w.text, Ident: p.ident(what).text}
	}
	return Name{Pos: w.pos, Ident: w.text}
}

func (p *parser) typeName() TypeName {
	pointer := p.accept("*")
	return TypeName{Name: p.name("a type"), Pointer: pointer}
}

func (p *parser) rule(keyword word) *Rule {
	name := p.ident("the rule's name")
	rule := &Rule{Pos: name.pos, Doc: keyword.doc, Kind: Kind(keyword.text), Name: name.text}
	if p.accept("[") {
		p.list("]", func() { rule.Tags = append(rule.Tags, p.ident("a tag").text) })
	}
	p.expect("match")
	rule.Match = p.pattern()
	if rule.Kind == Enforce {
		p.expect("needs")
		rule.Needs = &Need{Var: p.variable()}
		p.expect(":")
		rule.Needs.TypeName = p.typeName()
	}
	for !p.accept("yield") {
		rule.Clauses = append(rule.Clauses, p.clause())
	}
	rule.Yield = p.expr()
	for p.accept("example") {
		rule.Examples = append(rule.Examples, p.quoted("a query"))
	}
	rule.Source = p.since(keyword.pos)
	return rule
}

func (p *parser) variable() *Var {
	w := p.ident("a name")
	return &Var{Pos: w.pos, Name: w.text}
}

func (p *parser) clause() *Clause {
	w := p.take()
	clause := &Clause{Kind: ClauseKind(w.text)}
	switch clause.Kind {
	case Let:
		for more := true; more; more = p.accept(",") {
			clause.Vars = append(clause.Vars, p.variable())
		}
		p.expect("=")
	case Each:
		clause.Pattern = p.pattern()
		p.expect("in")
	case When:
	default:
		fail(w.pos, "expected let, when, each or yield, found %s", w)
	}
	start := p.peek().pos
	clause.Expr = p.expr()
	clause.Source = p.since(start)
	if p.sees(",") {
		fail(p.peek().pos, "a clause has one expression: write another %s for the next", clause.Kind)
	}
	return clause
}

func (p *parser) pattern() *Pattern {
	p.descend()
	defer func() { p.depth-- }()
	pattern := &Pattern{Pos: p.peek().pos}
	if !p.sees("(") && !p.seesNext("(") && !p.seesNext(".") {
		if v := p.variable(); v.Name != "_" {
			pattern.Var = v
		}
		if !p.accept(":") {
			return pattern
		}
	}
	grouped := p.accept("(")
	for more := true; more; more = grouped && p.accept("|") {
		pattern.Operators = append(pattern.Operators, p.name("an operator"))
	}
	if grouped {
		p.expect(")")
	}
	p.expect("(")
	p.list(")", func() {
		if pattern.AnyArgs {
			fail(p.peek().pos, "nothing can follow ... in a pattern")
		}
		if p.sees("...") {
			if dots := p.take(); len(pattern.Args) > 0 {
				p.needs(2, dots.pos, "... after other fields")
			}
			pattern.AnyArgs = true
			return
		}
		field := p.fieldName()
		arg := p.pattern()
		arg.Field = field
		pattern.Args = append(pattern.Args, arg)
	})
	return pattern
}

func (p *parser) expr() *Expr { return p.binary(token.LowestPrec + 1) }

func (p *parser) binary(precedence int) *Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	left := p.unary()
	for p.peek().kind.Precedence() >= precedence {
		p.descend()
		w := p.take()
		left = &Expr{Pos: w.pos, Kind: Binary, Text: w.text, Args: []*Expr{left, p.binary(w.kind.Precedence() + 1)}}
	}
	return left
}

func (p *parser) unary() *Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	if p.sees("!") || p.sees("-") {
		w := p.take()
		return &Expr{Pos: w.pos, Kind: Unary, Text: w.text, Args: []*Expr{p.unary()}}
	}
	for e := p.primary(); ; p.descend() {
		switch {
		case p.accept("."):
			w := p.ident("a field or method")
			e = &Expr{Pos: w.pos, Kind: Selector, Text: w.text, Args: []*Expr{e}}
		case p.accept("["):
			e = &Expr{Pos: e.Pos, Kind: Index, Args: []*Expr{e, p.expr()}}
			p.expect("]")
		case p.accept("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) call(callee *Expr) *Expr {
	call := &Expr{Pos: callee.Pos, Kind: Call, Args: []*Expr{callee}}
	p.list(")", func() {
		if call.Spread {
			fail(p.peek().pos, "only the last argument can be spread with ...")
		}
		field := p.fieldName()
		arg := p.expr()
		arg.Field = field
		call.Args = append(call.Args, arg)
		call.Spread = p.accept("...")
	})
	return call
}

func (p *parser) primary() *Expr {
	switch w := p.peek(); w.kind {
	case token.INT, token.FLOAT, token.STRING:
		return &Expr{Pos: w.pos, Kind: Literal, Text: p.take().text}
	case token.LPAREN:
		p.take()
		e := p.expr()
		p.expect(")")
		return e
	default:
		return &Expr{Pos: w.pos, Kind: Ident, Text: p.ident("an expression").text}
	}
}
