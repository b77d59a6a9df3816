package unparse

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

func (p *printer) null(t types.Type) expr {
	e := p.cast(atom("NULL"), t)
	e.constant = true
	return e
}

// number keeps a minus sign apart from the operator before it.
func number(digits string) expr {
	if digits[0] == '-' {
		return expr{text: digits, level: sumLevel}
	}
	return atom(digits)
}

func (p *printer) constant(v types.Value, t types.Type) expr {
	if v.IsNull() {
		return p.null(t)
	}
	switch t.Kind {
	case types.KindBool:
		return atom(strconv.FormatBool(v.Bool()))
	case types.KindInt16, types.KindInt32, types.KindInt64:
		if t == types.Int32 && v.Int() != math.MinInt32 {
			return number(v.String())
		}
		return p.cast(atom(v.String()), t)
	case types.KindDecimal:
		if t.Scale > 0 && len(v.String()) < types.MaxPrecision {
			return number(v.String())
		}
		return p.cast(p.text(v.String()), t)
	case types.KindNumeric:
		if p.dialect != PostgreSQL {
			return p.numericConstant(v.Number())
		}
	case types.KindText:
		return p.text(v.Text())
	case types.KindBytes:
		digits := hex.EncodeToString([]byte(v.Text()))
		return atom(fmt.Sprintf(p.among("decode('%s', 'hex')", "unhex('%s')", "X'%s'"), digits))
	case types.KindDate, types.KindTimestamp, types.KindTimestampTZ:
		if text := v.String(); p.dialect != PostgreSQL && (strings.HasSuffix(text, "BC") || strings.Index(text, "-") != len("2000")) {
			panic(p.refuse("the %s %s", t, text))
		}
		return atom(strings.ToUpper(p.typeName(t)) + " '" + v.String() + "'")
	case types.KindInterval:
		return p.interval(v.Span())
	}
	return p.cast(p.text(v.String()), t)
}

// interval gives every part its own sign, so that no style of reading can differ.
func (p *printer) interval(span types.Span) expr {
	p.typeName(types.Interval)
	var parts []string
	for i, n := range []int64{int64(span.Months), int64(span.Days), span.Micros} {
		if n != 0 || i == 2 && parts == nil {
			format := "%d %s"
			if parts != nil && p.dialect == PostgreSQL {
				format = "%+d %s"
			}
			parts = append(parts, fmt.Sprintf(format, n, [...]string{"months", "days", "microseconds"}[i]))
		}
	}
	return atom("INTERVAL '" + strings.Join(parts, " ") + "'")
}

func (p *printer) text(s string) expr {
	if !utf8.ValidString(s) || strings.Contains(s, "\x00") {
		panic(p.refuse("the text %q", s))
	}
	if p.dialect == Spark {
		// Spark would replace ${name} with the value of a setting.
		return atom("'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "${", `$\u007B`).Replace(s) + "'")
	}
	s = strings.ReplaceAll(s, "'", "''")
	if p.dialect == PostgreSQL && strings.Contains(s, `\`) {
		return atom("E'" + strings.ReplaceAll(s, `\`, `\\`) + "'")
	}
	return atom("'" + s + "'")
}
