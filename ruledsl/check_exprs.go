package ruledsl

import (
	"go/token"
	gotypes "go/types"
	"maps"
	"slices"
	"strings"
)

// value checks an expression that must give exactly one value.
func (c *checker) value(e *Expr) gotypes.Type {
	t := c.infer(e)
	if tuple, ok := t.(*gotypes.Tuple); ok {
		fail(e.Pos, "this call gives %d values where one is needed", tuple.Len())
	}
	return t
}

func (c *checker) expect(e *Expr, want gotypes.Type, what string) {
	if got := c.value(e); !gotypes.AssignableTo(got, want) {
		fail(e.Pos, "%s must be a %s, and this is a %s", what, c.show(want), c.show(gotypes.Default(got)))
	}
}

func (c *checker) infer(e *Expr) gotypes.Type {
	switch e.Kind {
	case Literal:
		e.Type = literalType(e.Text)
	case Ident:
		e.Type = c.ident(e)
	case Unary:
		e.Type = c.unary(e)
	case Binary:
		e.Type = c.binary(e)
	case Selector:
		e.Type = c.selector(e)
	case Call:
		e.Type = c.call(e)
	case Index:
		list, ok := c.value(e.Args[0]).Underlying().(*gotypes.Slice)
		if !ok {
			fail(e.Pos, "only a list can be indexed, and this is a %s", c.show(e.Args[0].Type))
		}
		c.expect(e.Args[1], gotypes.Typ[gotypes.Int], "an index")
		e.Type = list.Elem()
	}
	return e.Type
}

func literalType(text string) gotypes.Type {
	switch {
	case text[0] == '"' || text[0] == '`':
		return gotypes.Typ[gotypes.UntypedString]
	case strings.ContainsAny(text, ".eE") && !strings.HasPrefix(text, "0x"):
		return gotypes.Typ[gotypes.UntypedFloat]
	}
	return gotypes.Typ[gotypes.UntypedInt]
}

// asName returns the name that an expression is, unless the rule has bound it.
func (c *checker) asName(e *Expr) (Name, bool) {
	if e.Kind == Ident {
		return Name{Pos: e.Pos, Ident: e.Text}, c.vars[e.Text] == nil && e.Text != "query"
	}
	if e.Kind == Selector && e.Args[0].Kind == Ident && c.imports[e.Args[0].Text] != nil {
		return Name{Pos: e.Args[0].Pos, Package: e.Args[0].Text, Ident: e.Text}, true
	}
	return Name{}, false
}

func (c *checker) ident(e *Expr) gotypes.Type {
	if name, ok := c.asName(e); ok {
		return c.global(e, name)
	}
	if e.Text == "query" {
		if c.query == nil {
			fail(e.Pos, "query is not a constant")
		}
		e.Kind = Query
		return c.query
	}
	e.Kind, e.Var = Variable, c.vars[e.Text]
	if e.Var == c.rule.Match.Var && c.rule.Kind == Normalize && !c.rule.OnScalars() {
		fail(e.Pos, "%s is being replaced, so it is not a Rel yet: use %s.Op, or build %s(...)", e.Text, e.Text, e.Text)
	}
	e.Var.Used = true
	return e.Var.Type
}

func (c *checker) global(e *Expr, name Name) gotypes.Type {
	switch object := c.findObject(name).(type) {
	case nil:
		candidates := slices.AppendSeq(c.objectNames(name), maps.Keys(c.vars))
		fail(name.Pos, "unbound name %s%s", name, suggest(name.Ident, candidates))
	case *gotypes.TypeName, *gotypes.Builtin:
		fail(name.Pos, "%s is not a value", name)
	default:
		e.Kind, e.Object = Global, object
	}
	return e.Object.Type()
}

func (c *checker) selector(e *Expr) gotypes.Type {
	if name, ok := c.asName(e); ok {
		return c.global(e, name)
	}
	if v := c.vars[e.Args[0].Text]; e.Args[0].Kind == Ident && v != nil && v.Pattern != nil && e.Text == "Op" {
		e.Kind, e.Var, v.OpUsed = MatchedOp, v, true
		return c.operatorType(v.Pattern.Shape)
	}
	receiver := c.value(e.Args[0])
	member, _, _ := gotypes.LookupFieldOrMethod(receiver, false, c.pkg.Go, e.Text)
	if member == nil {
		var methods []string
		for method := range gotypes.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				methods = append(methods, method.Obj().Name())
			}
		}
		fail(e.Pos, "%s has no field or method %s%s", c.show(receiver), e.Text, suggest(e.Text, methods))
	}
	return member.Type()
}

// operatorType returns the Go type of an operator that matched a shape.
func (c *checker) operatorType(shape *Operator) gotypes.Type {
	switch {
	case shape == nil:
		return c.core.Go.Scope().Lookup("Operator").Type()
	case shape.Sort == ClassSort:
		return shape.Package.Scope().Lookup(shape.Name).Type()
	}
	return pointerTo(shape.Package, shape.Name)
}

func isBasic(t gotypes.Type, info gotypes.BasicInfo) bool {
	basic, ok := t.Underlying().(*gotypes.Basic)
	return ok && basic.Info()&info != 0
}

func (c *checker) unary(e *Expr) gotypes.Type {
	t := c.value(e.Args[0])
	if e.Text == "!" && !isBasic(t, gotypes.IsBoolean) || e.Text == "-" && !isBasic(t, gotypes.IsNumeric) {
		fail(e.Pos, "%s does not apply to a %s", e.Text, c.show(t))
	}
	return t
}

func (c *checker) binary(e *Expr) gotypes.Type {
	t, other := c.value(e.Args[0]), c.value(e.Args[1])
	withNil := gotypes.Identical(other, gotypes.Typ[gotypes.UntypedNil])
	if !gotypes.AssignableTo(other, t) || isBasic(t, gotypes.IsUntyped) {
		t, other = other, t
		if !gotypes.AssignableTo(other, gotypes.Default(t)) {
			fail(e.Pos, "%s cannot combine a %s and a %s", e.Text, c.show(other), c.show(t))
		}
	}
	result, applies := gotypes.Type(gotypes.Typ[gotypes.Bool]), false
	switch e.Text {
	case "&&", "||":
		applies = isBasic(t, gotypes.IsBoolean)
	case "==", "!=":
		applies = withNil || gotypes.Comparable(t)
	case "<", "<=", ">", ">=":
		applies = isBasic(t, gotypes.IsOrdered)
	case "+", "-", "*", "/":
		result, applies = t, isBasic(t, gotypes.IsNumeric)
	}
	if !applies {
		fail(e.Pos, "%s does not apply to a %s", e.Text, c.show(t))
	}
	return result
}

func (c *checker) call(e *Expr) gotypes.Type {
	callee := e.Args[0]
	if v := c.vars[callee.Text]; callee.Kind == Ident && v != nil && v.Pattern != nil {
		shape := v.Pattern.Shape
		if shape == nil || shape.Sort == ClassSort && len(shape.Fields) == 0 {
			fail(e.Pos, "%s cannot build an operator: its pattern must be one operator, or have a class with fields", v.Name)
		}
		e.Var, v.OpUsed = v, v.OpUsed || shape.Sort == ClassSort
		return c.construct(e, shape)
	}
	if name, ok := c.asName(callee); ok {
		op, object := c.findOperator(name), c.findObject(name)
		e.Pos = name.Pos
		switch {
		case op != nil && op.List != nil && object != nil:
			// A listed class is no Go name, so a helper may have that name.
		case op != nil && op.Sort == ClassSort:
			fail(name.Pos, "%s is a class: label its pattern, and call the label to build the same operator", name)
		case op != nil:
			return c.construct(e, op)
		case object == nil && token.IsExported(name.Ident):
			fail(name.Pos, "unknown operator or function %s%s", name, suggest(name.Ident, append(c.operatorNames(name), c.objectNames(name)...)))
		case object == gotypes.Universe.Lookup("len"):
			return c.length(e, object)
		}
	}
	signature, ok := c.value(callee).Underlying().(*gotypes.Signature)
	if !ok || signature.TypeParams().Len() > 0 {
		fail(e.Pos, "%s is a %s, which a rule cannot call", callee.Text, c.show(callee.Type))
	}
	c.callFunction(e, signature)
	if signature.Results().Len() == 1 {
		return signature.Results().At(0).Type()
	}
	return signature.Results()
}

func (c *checker) length(e *Expr, builtin gotypes.Object) gotypes.Type {
	e.Args[0].Kind, e.Args[0].Object = Global, builtin
	refuseNames(e, "a function's arguments")
	if len(e.Args) != 2 {
		fail(e.Pos, "len takes one list")
	}
	if _, ok := c.value(e.Args[1]).Underlying().(*gotypes.Slice); !ok {
		fail(e.Args[1].Pos, "len needs a list, and this is a %s", c.show(e.Args[1].Type))
	}
	return gotypes.Typ[gotypes.Int]
}

type parameter struct {
	name string
	typ  gotypes.Type
}

func (c *checker) callFunction(e *Expr, signature *gotypes.Signature) {
	refuseNames(e, "a function's arguments")
	var params []parameter
	for v := range signature.Params().Variables() {
		params = append(params, parameter{v.Name(), v.Type()})
	}
	switch {
	case len(params) > 0 && gotypes.Identical(params[0].typ, c.context):
		e.Implicit, params = ImplicitContext, params[1:]
	case len(params) > 0 && gotypes.Identical(params[0].typ, c.query):
		e.Implicit, params = ImplicitQuery, params[1:]
	}
	c.checkArgs(e, e.Args[0].Text, params, signature.Variadic())
}

func (c *checker) construct(e *Expr, op *Operator) gotypes.Type {
	if op.Sort == PhysicalSort && (e != c.rule.Yield || c.rule.Kind == Normalize || c.rule.Kind == Explore) {
		fail(e.Pos, "%s is physical, so it can only be the outermost result of an implement or enforce rule", op.Name)
	}
	e.Kind, e.Operator = Construct, op
	arrangeCall(e, op)
	var params []parameter
	variadic := false
	for _, field := range op.Fields {
		params, variadic = append(params, parameter{field.Name, c.fieldType(op, field)}), field.Variadic
	}
	c.checkArgs(e, op.Name, params, variadic)
	return c.resultOf(op)
}

func (c *checker) checkArgs(e *Expr, callee string, params []parameter, variadic bool) {
	// An operator may be given some inputs one by one, and then a list of the rest.
	args, listed := e.Args[1:], variadic && (!e.Spread || e.Kind == Construct && len(e.Args) > len(params))
	if e.Spread && !variadic {
		fail(e.Pos, "%s is not variadic, so no argument can be spread with ...", callee)
	}
	if len(args) != len(params) && (!listed || len(args) < len(params)-1) {
		names := make([]string, len(params))
		for i, param := range params {
			names[i] = param.name
		}
		fail(e.Pos, "%s takes %d arguments (%s), and has %d", callee, len(params), strings.Join(names, ", "), len(args))
	}
	for i, arg := range args {
		param := params[min(i, len(params)-1)]
		if list, ok := param.typ.(*gotypes.Slice); ok && listed && i >= len(params)-1 && (!e.Spread || i < len(args)-1) {
			param.typ = list.Elem()
		}
		c.expect(arg, param.typ, callee+"'s "+param.name)
	}
}
