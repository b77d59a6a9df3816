package operators

import (
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
)

// longestText is the length at which a scalar's text is cut short.
const longestText = 2000

// Describe implements Field. It gives the scalar much as SQL would spell it.
func (s *Scalar) Describe(q *Query) string {
	if s == nil {
		return ""
	}
	t := scalarText{query: q}
	t.scalar(s)
	if t.Len() > longestText {
		t.WriteString(" …")
	}
	return t.String()
}

type scalarText struct {
	strings.Builder
	query *Query
}

func (t *scalarText) write(text string) {
	if t.Len() <= longestText {
		t.WriteString(text)
	}
}

// binding ranks how tightly a scalar holds together, which decides where parentheses go.
func binding(s *Scalar) int {
	switch op := s.Op.(type) {
	case *Or:
		return 0
	case *And:
		return 1
	case *Not, *Compare, *IsNull, *In, *Like:
		return 2
	case *Arith:
		if op.Op <= types.Subtract {
			return 3
		}
		return 4
	}
	return 5
}

func (t *scalarText) operands(parent *Scalar, separator string, args ...*Scalar) {
	for i, arg := range args {
		if i > 0 {
			t.write(separator)
		}
		if parent != nil && binding(arg) <= max(binding(parent), 1) {
			t.enclose("(", ")", arg)
		} else {
			t.scalar(arg)
		}
	}
}

func (t *scalarText) enclose(before, after string, args ...*Scalar) {
	t.write(before)
	t.operands(nil, ", ", args...)
	t.write(after)
}

func (t *scalarText) scalar(s *Scalar) {
	if t.Len() > longestText {
		return
	}
	switch op := s.Op.(type) {
	case *Column:
		t.write(t.query.ColumnName(op.ID))
	case *Const:
		t.write(literal(op.Value, op.As))
	case *Param:
		t.write("$" + strconv.Itoa(op.Index))
	case *Now:
		t.write("now()")
	case *And:
		t.operands(s, " AND ", s.Args...)
	case *Or:
		t.operands(s, " OR ", s.Args...)
	case *Not:
		if !t.predicate(s.Args[0], "NOT ") {
			t.write("NOT ")
			t.operands(s, "", s.Args...)
		}
	case *Compare:
		t.operands(s, " "+op.Op.String()+" ", s.Args...)
	case *Arith:
		t.operands(s, " "+op.Op.String()+" ", s.Args...)
	case *Case:
		t.write("CASE")
		for i := 0; i+1 < len(s.Args); i += 2 {
			t.enclose(" WHEN ", " THEN ", s.Args[i])
			t.scalar(s.Args[i+1])
		}
		t.enclose(" ELSE ", " END", s.Args[len(s.Args)-1])
	case *Coalesce:
		t.enclose("COALESCE(", ")", s.Args...)
	case *Cast:
		t.enclose("CAST(", " AS "+op.To.String()+")", s.Args...)
	case *Call:
		t.enclose(op.Fn.Name+"(", ")", s.Args...)
	default:
		t.predicate(s, "")
	}
}

// predicate writes s if it is one of the tests that SQL negates with a NOT in the middle.
func (t *scalarText) predicate(s *Scalar, not string) bool {
	switch s.Op.(type) {
	case *IsNull:
		t.operands(s, "", s.Args...)
		t.write(" IS " + not + "NULL")
	case *Like:
		t.operands(s, " "+not+"LIKE ", s.Args...)
	case *In:
		t.operands(s, "", s.Args[0])
		t.enclose(" "+not+"IN (", ")", s.Args[1:]...)
	default:
		return false
	}
	return true
}

func literal(v types.Value, t types.Type) string {
	switch {
	case v.IsNull():
		return "NULL"
	case t.Kind == types.KindBool:
		return strconv.FormatBool(v.Bool())
	case t.IsNumeric():
		return v.String()
	}
	return "'" + strings.ReplaceAll(t.Printable(v).String(), "'", "''") + "'"
}
