package gen

import (
	"strings"

	"github.com/riffle/riffle/internal/rulelang"
)

// expr returns an expression as Go.
func (b *body) expr(e *rulelang.Expr) string {
	switch e.Kind {
	case rulelang.Variable:
		return e.Var.Name
	case rulelang.Global:
		if pkg := e.Object.Pkg(); pkg != nil {
			return b.qualify(pkg.Path(), pkg.Name(), e.Object.Name())
		}
		return e.Object.Name()
	case rulelang.Query:
		return b.context + ".Query"
	case rulelang.MatchedOp:
		return b.matchedOps[e.Var]
	case rulelang.Unary:
		return e.Text + b.operand(e.Args[0])
	case rulelang.Binary:
		return b.operand(e.Args[0]) + " " + e.Text + " " + b.operand(e.Args[1])
	case rulelang.Selector:
		return b.operand(e.Args[0]) + "." + e.Text
	case rulelang.Index:
		return b.operand(e.Args[0]) + "[" + b.expr(e.Args[1]) + "]"
	case rulelang.Call:
		return b.call(e)
	case rulelang.Construct:
		op, inputs := b.construct(e)
		if e.Operator.Sort == rulelang.ScalarSort {
			return b.context + ".Scalar(" + op + inputs + ")"
		}
		return b.context + ".Build(" + op + inputs + ")"
	default:
		return e.Text
	}
}

func (b *body) operand(e *rulelang.Expr) string {
	if e.Kind == rulelang.Binary || e.Kind == rulelang.Unary && e.Text == "-" {
		return "(" + b.expr(e) + ")"
	}
	return b.expr(e)
}

func (b *body) call(e *rulelang.Expr) string {
	args := joinMap(e.Args[1:], b.expr)
	switch e.Implicit {
	case rulelang.ImplicitContext:
		args = b.context + ", " + args
	case rulelang.ImplicitQuery:
		args = b.context + ".Query, " + args
	case rulelang.NoImplicit:
	}
	if e.Spread {
		args += "..."
	}
	return b.operand(e.Args[0]) + "(" + strings.TrimSuffix(args, ", ") + ")"
}

// construct returns the operator that a constructor makes, and its inputs, each after a comma.
func (b *body) construct(e *rulelang.Expr) (op, inputs string) {
	shape := e.Operator
	var fields, children []string
	for i, arg := range e.Args[1:] {
		switch field := shape.Fields[min(i, len(shape.Fields)-1)]; {
		case field.Input:
			children = append(children, b.expr(arg))
		case shape.Sort == rulelang.ClassSort:
			fields = append(fields, b.expr(arg))
		default:
			fields = append(fields, field.GoName()+": "+b.expr(arg))
		}
	}
	if last := len(children) - 1; e.Spread && last > 0 {
		element := b.memo("Group")
		if shape.Sort == rulelang.ScalarSort {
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
	if shape.Sort == rulelang.ClassSort {
		return b.matchedOps[e.Var] + ".With" + shape.Name + "Fields(" + strings.Join(fields, ", ") + ")", inputs
	}
	return "&" + b.operatorName(shape) + "{" + strings.Join(fields, ", ") + "}", inputs
}
