package ruledsl

import (
	"go/token"
	gotypes "go/types"
	"slices"
)

// checkDefault checks a field's default. It must be a constant, so that it means the same in every
// package that leaves the field out.
func (s *scope) checkDefault(op *Operator, field *Field) {
	// Checking changes an expression, and a package's operators are checked twice.
	value := field.writtenDefault.clone()
	field.Default = value
	if field.Input || op.Sort == ClassSort {
		fail(value.Pos, "only an operator's field that is no input can have a default")
	}
	c := &checker{scope: s, rule: &Rule{}}
	c.expect(value, field.Type, "the default of "+field.Name)
	if !isConstant(value) {
		fail(value.Pos, "the default of %s must be a literal, nil or an exported constant", field.Name)
	}
}

func (e *Expr) clone() *Expr {
	twin := *e
	twin.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		twin.Args[i] = arg.clone()
	}
	return &twin
}

func isConstant(e *Expr) bool {
	if e.Kind == Unary {
		return isConstant(e.Args[0])
	}
	switch object := e.Object.(type) {
	case *gotypes.Const:
		return object.Pkg() == nil || object.Exported()
	case *gotypes.Nil:
		return true
	}
	return e.Kind == Literal
}

// place returns the index of the field that a named argument stands for. Given says which fields
// have an argument already, and gains this one.
func place(name Name, op string, fields []*Field, given []bool) int {
	at := slices.IndexFunc(fields, func(field *Field) bool { return field.Name == name.Ident })
	if at < 0 {
		fail(name.Pos, "%s has no field %s%s", op, name, suggest(name.Ident, namesOf(fields)))
	}
	if given[at] {
		fail(name.Pos, "the field %s is given twice", name)
	}
	given[at] = true
	return at
}

// positional counts the arguments before the first named one, and fails if an unnamed one follows that.
func positional(names []Name, pos func(arg int) token.Position) int {
	count := slices.IndexFunc(names, func(name Name) bool { return name.Ident != "" })
	if count < 0 {
		return len(names)
	}
	for i := count; i < len(names); i++ {
		if names[i].Ident == "" {
			fail(pos(i), "after a named field, the others need their names too")
		}
	}
	return count
}

// arrangePattern leaves a pattern with one argument for each field, in their order. A field that it
// does not mention must hold its default, so a rule never drops a field that it does not know of.
func arrangePattern(p *Pattern) {
	op, fields := p.Matches[0].Name, p.Fields()
	names := make([]Name, len(p.Args))
	for i, arg := range p.Args {
		names[i] = arg.Field
	}
	count := positional(names, func(arg int) token.Position { return p.Args[arg].Pos })
	wrongCount := func() {
		fail(p.Operators[0].Pos, "%s has %d fields (%s), and the pattern has %d", op, len(fields), fieldNames(p.Matches[0]), len(p.Args))
	}
	if count > len(fields) {
		wrongCount()
	}

	args, given := make([]*Pattern, len(fields)), make([]bool, len(fields))
	for i, arg := range p.Args {
		if i < count {
			args[i], given[i] = arg, true
		} else {
			args[place(arg.Field, op, fields, given)] = arg
		}
	}
	for i, field := range fields {
		switch {
		case given[i]:
		case p.AnyArgs:
			args[i] = &Pattern{Pos: p.Pos}
		case field.Default != nil:
			args[i] = &Pattern{Pos: p.Pos, Default: field.Default}
		default:
			wrongCount()
		}
	}
	p.Args = args
}

// arrangeCall puts the arguments of an operator's constructor in the order of its fields. One that is
// left out becomes the field's default or, where a label rebuilds what it matched, the matched value.
func arrangeCall(e *Expr, op *Operator) {
	written := e.Args[1:]
	names := make([]Name, len(written))
	for i, arg := range written {
		names[i] = arg.Field
	}
	count := positional(names, func(arg int) token.Position { return written[arg].Pos })
	if slices.ContainsFunc(op.Fields, func(field *Field) bool { return field.Variadic }) && count >= len(op.Fields)-1 || count > len(op.Fields) {
		refuseNames(e, "arguments after the last field")
		return
	}

	args, given := make([]*Expr, len(op.Fields)), make([]bool, len(op.Fields))
	for i, arg := range written {
		if i < count {
			args[i], given[i] = arg, true
		} else {
			args[place(arg.Field, op.Name, op.Fields, given)] = arg
		}
	}
	for i, field := range op.Fields {
		switch {
		case given[i]:
		case field.Default == nil && count == len(written):
			return // the count of arguments is reported as for a function
		case field.Default == nil:
			fail(e.Pos, "%s needs its field %s, which has no default", op.Name, field.Name)
		case e.Var != nil:
			e.Var.OpUsed = true
			args[i] = &Expr{Kind: MatchedField, Var: e.Var, Text: field.GoName(), Type: field.Type}
		default:
			args[i] = &Expr{Kind: FieldDefault, Args: []*Expr{field.Default}, Type: field.Type}
		}
	}
	e.Args = append(e.Args[:1:1], args...)
}

func refuseNames(call *Expr, what string) {
	for _, arg := range call.Args[1:] {
		if arg.Field.Ident != "" {
			fail(arg.Field.Pos, "%s cannot be named", what)
		}
	}
}

// members returns the operators that a name in a pattern stands for: those of a listed class, or else the one.
func (s *scope) members(name Name) []*Operator {
	op := s.operator(name)
	if op.List == nil {
		return []*Operator{op}
	}
	if op.Members == nil {
		fail(name.Pos, "the class %s must be declared before a list that has it", name)
	}
	return op.Members
}

// checkList finds the members of a class that lists them.
func (s *scope) checkList(class *Operator) {
	var members []*Operator
	for _, name := range class.List {
		for _, op := range s.members(name) {
			if op.Sort != LogicalSort {
				fail(name.Pos, "%s is no logical operator or list of them", name)
			}
			if slices.Contains(members, op) {
				fail(name.Pos, "%s is listed twice", op.Name)
			}
			members = append(members, op)
		}
	}
	class.Members = members
}
