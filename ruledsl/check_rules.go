package ruledsl

import (
	"errors"
	"go/token"
	gotypes "go/types"
	"slices"
)

// CheckRules checks a package's rules against its Go helpers, and fills in what the checker sets
// on them. CheckOperators must have passed. Its error joins one *Error for each rule that is wrong.
func CheckRules(pkg *Package, importer Importer) error {
	var errs []error
	declared := map[string]token.Position{}
	for _, file := range pkg.Files {
		if len(file.Rules) == 0 {
			continue
		}
		errs = append(errs, try(func() {
			s := newScope(pkg, file, importer)
			memo := s.load(file.Rules[0].Pos, MemoPath).Go
			for _, rule := range file.Rules {
				c := &checker{
					scope: s, rule: rule, vars: map[string]*Var{},
					rel: pointerTo(memo, "Group"), context: pointerTo(memo, "Context"),
					scalar: pointerTo(s.core.Go, "Scalar"), query: pointerTo(s.core.Go, "Query"),
				}
				errs = append(errs, try(func() {
					declare(declared, rule.Name, rule.Pos)
					c.check()
				}))
			}
		}))
	}
	return errors.Join(errs...)
}

// checker checks one rule.
type checker struct {
	*scope
	rule                        *Rule
	vars                        map[string]*Var
	rel, scalar, context, query gotypes.Type
}

// OnScalars reports whether a checked rule rewrites scalars rather than relations.
func (r *Rule) OnScalars() bool {
	return len(r.Match.Matches) > 0 && r.Match.Matches[0].Sort == ScalarSort
}

func (c *checker) check() {
	c.checkMatch()
	for _, clause := range c.rule.Clauses {
		c.checkClause(clause)
	}
	c.checkYield()
	for _, clause := range c.rule.Clauses {
		if clause.Kind == Let && !slices.ContainsFunc(clause.Vars, func(v *Var) bool { return v.Used }) {
			fail(clause.Vars[0].Pos, "%s is never used", clause.Vars[0].Name)
		}
	}
	if len(c.rule.Examples) == 0 {
		fail(c.rule.Pos, "%s needs an example: a query on which it fires", c.rule.Name)
	}
}

func (c *checker) checkMatch() {
	match := c.rule.Match
	if c.rule.Kind == Enforce {
		if match.Var == nil || len(match.Operators) > 0 {
			fail(match.Pos, "an enforcer matches any input: write match NAME needs NAME: TYPE")
		}
		c.bind(match.Var, c.rel)
		need := c.goType(c.rule.Needs.TypeName)
		if property := c.core.Go.Scope().Lookup("Property"); property != nil && !gotypes.AssignableTo(need, property.Type()) {
			fail(c.rule.Needs.TypeName.Pos, "%s does not implement operators.Property", c.show(need))
		}
		c.bind(c.rule.Needs.Var, need)
		return
	}
	if len(match.Operators) == 0 {
		fail(match.Pos, "a rule's pattern must start with an operator")
	}
	if c.operator(match.Operators[0]).Sort != ScalarSort {
		c.checkPattern(match, c.rel)
		return
	}
	if c.rule.Kind != Normalize {
		fail(match.Pos, "scalars are never explored or implemented: only a normalize rule can match one")
	}
	c.checkPattern(match, c.scalar)
}

func (c *checker) bind(v *Var, t gotypes.Type) {
	if v == nil || v.Name == "_" {
		return
	}
	if _, ok := c.vars[v.Name]; ok {
		fail(v.Pos, "%s is already bound; to require two things to be equal, use a guard", v.Name)
	}
	if _, ok := c.imports[v.Name]; ok || v.Name == "query" || v.Name == "memo" || v.Name == "nil" {
		fail(v.Pos, "%s cannot be bound: the name is in use", v.Name)
	}
	v.Type = gotypes.Default(t)
	c.vars[v.Name] = v
}

// fieldType returns the type of the value that a field holds in a rule.
func (c *checker) fieldType(op *Operator, field *Field) gotypes.Type {
	t := field.Type
	switch {
	case field.Input && op.Sort == ScalarSort:
		t = c.scalar
	case field.Input:
		t = c.rel
	}
	if field.Variadic {
		return gotypes.NewSlice(t)
	}
	return t
}

func (c *checker) checkPattern(p *Pattern, t gotypes.Type) {
	c.bind(p.Var, t)
	if len(p.Operators) == 0 {
		return
	}
	if p.Var != nil {
		p.Var.Pattern = p
	}
	p.Matches = nil
	var positions []token.Position
	for _, name := range p.Operators {
		for _, op := range c.members(name) {
			switch {
			case op.Sort == PhysicalSort:
				fail(name.Pos, "%s is physical, and patterns match logical operators", name)
			case !gotypes.Identical(t, c.resultOf(op)):
				fail(name.Pos, "%s is a %s, and cannot match a %s", name, c.show(c.resultOf(op)), c.show(t))
			case slices.Contains(p.Matches, op):
				fail(name.Pos, "%s is listed twice", op.Name)
			case op.Sort == ClassSort && len(p.Operators) > 1:
				fail(name.Pos, "%s is a class, and alternatives must be operators", name)
			}
			p.Matches, positions = append(p.Matches, op), append(positions, name.Pos)
		}
	}
	p.Shape = shapeOf(p)
	if p.AnyArgs && len(p.Args) == 0 {
		return
	}

	arrangePattern(p)
	fields := p.Fields()
	for i, op := range p.Matches {
		if p.Shape == nil && (len(op.Fields) != len(fields) || !sameFields(op.Fields, fields, len(fields))) {
			fail(positions[i], "alternatives need a class in common or the same fields; %s has %s", op.Name, fieldNames(op))
		}
	}
	for i, arg := range p.Args {
		c.checkPattern(arg, c.fieldType(p.Matches[0], fields[i]))
	}
}

// Fields returns the fields that a checked operator pattern's arguments stand for.
func (p *Pattern) Fields() []*Field {
	if p.Shape != nil {
		return p.Shape.Fields
	}
	return p.Matches[0].Fields
}

func shapeOf(p *Pattern) *Operator {
	if len(p.Matches) == 1 {
		return p.Matches[0]
	}
	for _, class := range p.Matches[0].Classes {
		outside := func(op *Operator) bool { return !slices.Contains(op.Classes, class) }
		if (p.AnyArgs || len(class.Fields) == len(p.Args)) && !slices.ContainsFunc(p.Matches, outside) {
			return class
		}
	}
	return nil
}

func (c *checker) resultOf(op *Operator) gotypes.Type {
	if op.Sort == ScalarSort {
		return c.scalar
	}
	return c.rel
}

func (c *checker) checkClause(clause *Clause) {
	switch clause.Kind {
	case When:
		c.expect(clause.Expr, gotypes.Typ[gotypes.Bool], "a guard")
	case Each:
		list, ok := c.value(clause.Expr).Underlying().(*gotypes.Slice)
		if !ok {
			fail(clause.Expr.Pos, "each needs a list, and this is a %s", c.show(clause.Expr.Type))
		}
		c.checkPattern(clause.Pattern, list.Elem())
	case Let:
		results := []gotypes.Type{c.infer(clause.Expr)}
		if tuple, ok := results[0].(*gotypes.Tuple); ok {
			results = nil
			for v := range tuple.Variables() {
				results = append(results, v.Type())
			}
		}
		if len(results) != len(clause.Vars) {
			fail(clause.Vars[0].Pos, "let binds %d names, and the expression gives %d values", len(clause.Vars), len(results))
		}
		for i, v := range clause.Vars {
			c.bind(v, results[i])
		}
	}
}

func (c *checker) checkYield() {
	yield, want := c.rule.Yield, c.rel
	if c.rule.OnScalars() {
		want = c.scalar
	}
	c.expect(yield, want, "the result")
	physical := yield.Kind == Construct && yield.Operator.Sort == PhysicalSort
	if (c.rule.Kind == Implement || c.rule.Kind == Enforce) && !physical {
		fail(yield.Pos, "an %s rule must yield a physical operator", c.rule.Kind)
	}
	if c.rule.Kind != Enforce {
		return
	}
	for i, arg := range yield.Args[1:] {
		if field := yield.Operator.Fields[min(i, len(yield.Operator.Fields)-1)]; field.Input && arg.Var != c.rule.Match.Var {
			fail(arg.Pos, "an enforcer's input must be %s", c.rule.Match.Var.Name)
		}
	}
}
