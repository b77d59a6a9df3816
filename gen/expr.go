package gen

import (
	"strings"

	"github.com/riffle/riffle/ruledsl"
)

// expr returns an expression as Go.
func (b *body) expr(e *ruledsl.Expr) string {
	switch e.Kind {
	case ruledsl.Variable:
		return e.Var.Name
	case ruledsl.Global:
		if pkg := e.Object.Pkg(); pkg != nil {
			return b.qualify(pkg.Path(), pkg.Name(), e.Object.Name())
		}
		return e.Object.Name()
	case ruledsl.Query:
		return b.context + ".Query"
	case ruledsl.MatchedOp:
		return b.matchedOps[e.Var]
	case ruledsl.MatchedField:
		return b.matchedOps[e.Var] + "." + e.Text
	case ruledsl.FieldDefault:
		return b.expr(e.Args[0])
	case ruledsl.Unary:
		return e.Text + b.operand(e.Args[0])
	case ruledsl.Binary:
		return b.operand(e.Args[0]) + " " + e.Text + " " + b.operand(e.Args[1])
	case ruledsl.Selector:
		return b.operand(e.Args[0]) + "." + e.Text
	case ruledsl.Index:
		return b.operand(e.Args[0]) + "[" + b.expr(e.Args[1]) + "]"
	case ruledsl.Call:
		return b.call(e)
	case ruledsl.Construct:
		op, inputs := b.construct(e)
		if e.Operator.Sort == ruledsl.ScalarSort {
			return b.context + ".Scalar(" + op + inputs + ")"
		}
		return b.context + ".Build(" + op + inputs + ")"
	default:
		return e.Text
	}
}

func (b *body) operand(e *ruledsl.Expr) string {
	if e.Kind == ruledsl.Binary || e.Kind == ruledsl.Unary && e.Text == "-" {
		return "(" + b.expr(e) + ")"
	}
	return b.expr(e)
}

func (b *body) call(e *ruledsl.Expr) string {
	args := joinMap(e.Args[1:], b.expr)
	switch e.Implicit {
	case ruledsl.ImplicitContext:
		args = b.context + ", " + args
	case ruledsl.ImplicitQuery:
		args = b.context + ".Query, " + args
	case ruledsl.NoImplicit:
	}
	if e.Spread {
		args += "..."
	}
	return b.operand(e.Args[0]) + "(" + strings.TrimSuffix(args, ", ") + ")"
}

// construct returns the operator that a constructor makes, and its inputs, each after a comma.
func (b *body) construct(e *ruledsl.Expr) (op, inputs string) {
	shape := e.Operator
	var fields, children []string
	for i, arg := range e.Args[1:] {
		switch field := shape.Fields[min(i, len(shape.Fields)-1)]; {
		case field.Input:
			children = append(children, b.expr(arg))
		case arg.Kind == ruledsl.FieldDefault && arg.Args[0].Text == "nil":
		case shape.Sort == ruledsl.ClassSort:
			fields = append(fields, b.expr(arg))
		default:
			fields = append(fields, field.GoName()+": "+b.expr(arg))
		}
	}
	if last := len(children) - 1; e.Spread && last > 0 {
		element := b.memo("Group")
		if shape.Sort == ruledsl.ScalarSort {
			element = b.core("Scalar")
		}
		children = []string{"append([]*" + element + "{" + strings.Join(children[:last], ", ") + "}, " + children[last] + "...)"}
	}
	if len(children) > 0 {
		inputs = ", " + strings.Join(children, ", ")
	}
	if e.Spread {
		inputs += "..."
	}
	if shape.Sort == ruledsl.ClassSort {
		return b.matchedOps[e.Var] + ".With" + shape.Name + "Fields(" + strings.Join(fields, ", ") + ")", inputs
	}
	return "&" + b.operatorName(shape) + "{" + strings.Join(fields, ", ") + "}", inputs
}
