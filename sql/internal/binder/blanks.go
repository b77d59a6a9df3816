package binder

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Values of char(n) are held without their trailing blanks. So are those that meet one and, in
// PostgreSQL, become char(n) themselves. All are of type text, so the binder follows which is which.

// textKind returns what a scalar's text was declared as.
func (b *binder) textKind(s *operators.Scalar) catalog.TextKind {
	if s == nil || s.Type != types.Text {
		return catalog.PlainText
	}
	results := s.Args
	switch op := s.Op.(type) {
	case *operators.Column:
		if info := b.q.Column(op.ID); info.Table != nil {
			return info.Table.Table.Schema().Columns[info.Ordinal].TextKind
		}
		return b.textKinds[op.ID]
	case *operators.Call:
		if op.Fn == builtin.Unpad {
			return catalog.Char
		}
		if op.Fn != builtin.Greatest && op.Fn != builtin.Least {
			return catalog.PlainText
		}
	case *operators.Case:
		results = []*operators.Scalar{s.Args[len(s.Args)-1], s.Args[1]}
	}
	if at := slices.IndexFunc(results, func(result *operators.Scalar) bool { return !result.IsConst() }); at >= 0 {
		return b.textKind(results[at])
	}
	return catalog.PlainText
}

func (b *binder) isChar(o operand) bool { return b.textKind(o.scalar) == catalog.Char }

// unpadded converts text to char(n).
func (b *binder) unpadded(o operand) operand {
	if b.isChar(o) || o.isLiteral() && o.value.IsNull() {
		return o
	}
	return b.apply(builtin.Unpad, o.pos, o)
}

// besideChar readies an operand to be compared with char(n). Only plain text keeps its blanks there.
func (b *binder) besideChar(o operand) operand {
	switch {
	case o.isQuoted():
		o.value = types.NewText(strings.TrimRight(o.value.Text(), " "))
	case o.param != 0 || o.varchar || b.textKind(o.scalar) == catalog.Varchar:
		return b.unpadded(o)
	}
	return o
}

// newColumn creates a column that holds a scalar's values.
func (b *binder) newColumn(name string, of *operators.Scalar) operators.ColID {
	col := b.q.NewColumn(name, of.Type)
	if kind := b.textKind(of); kind != catalog.PlainText {
		if b.textKinds == nil {
			b.textKinds = map[operators.ColID]catalog.TextKind{}
		}
		b.textKinds[col] = kind
	}
	return col
}

// resultColumn creates the column of an aggregate or a window function. One that picks a char(n) gives one.
func (b *binder) resultColumn(name string, call operators.AggCall, result types.Type) operators.ColID {
	if len(call.Args) > 0 && result == types.Text && name != stringAgg && b.textKind(call.Args[0]) == catalog.Char {
		return b.newColumn(name, call.Args[0])
	}
	return b.q.NewColumn(name, result)
}
