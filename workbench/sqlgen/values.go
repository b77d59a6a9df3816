package sqlgen

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// domain returns the values of a column. They may be skewed, and in a long one may be many, and may ascend.
func (g *Generator) domain(k kind, rows int) func(row int) string {
	const fewestWide, mostDistinct = 100, 30_000
	if g.chance(15) {
		common, rare := g.literal(k), g.domain(k, rows)
		return func(row int) string { return oneOf(g, common, common, common, common, rare(row)) }
	}
	if rows < fewestWide || k == boolKind || k > timestampKind && k != numericKind || g.chance(20) {
		return func(int) string { return g.literal(k) }
	}
	distinct, ascending := min(rows/oneOf(g, 1, 3, 50), mostDistinct), g.chance(30)
	return func(row int) string {
		n := row * distinct / rows
		if !ascending {
			n = g.random.IntN(distinct)
		}
		switch k {
		case textKind:
			return fmt.Sprintf("'%x'", n*n)
		case dateKind:
			return time.Date(2020, time.January, n, 0, 0, 0, 0, time.UTC).Format("'2006-01-02'")
		case timestampKind:
			return time.Date(2020, time.January, 1, n, n, 0, 0, time.UTC).Format("'2006-01-02 15:04'")
		case intKind:
			return strconv.Itoa(n)
		case numericKind:
			return strconv.FormatFloat(float64(n)/4, 'f', oneOf(g, -1, 2), 64)
		}
		return fmt.Sprintf("%d.%02d", n/4, n%4*25)
	}
}

// literal draws from a small domain, so that values often meet. Floats are sums of powers of two,
// which add up exactly in any order.
func (g *Generator) literal(k kind) string {
	switch k {
	case decimalKind:
		return oneOf(g, "0.00", "1.00", "1.50", "2.00", "2.25", "(-0.75)", "300.10")
	case floatKind:
		return "CAST(" + oneOf(g, "0", "0.5", "1", "2", "-1.25", "3.75") + " AS float)"
	case textKind:
		return oneOf(g, "''", "'a'", "'ab'", "'b'", "'B'", "'1'", "'20'", "'é%'", "'a longer piece of text'")
	case dateKind:
		return "DATE " + oneOf(g, "'1969-12-31'", "'2020-01-31'", "'2020-02-01'", "'2020-02-29'", "'2021-02-01'")
	case timestampKind:
		return "TIMESTAMP " + oneOf(g, "'1969-12-31 23:59:59.5'", "'2020-01-31'", "'2020-01-31 12:00'", "'2020-02-01'", "'2020-02-29 01:02:03'")
	case intervalKind:
		// A month would equal 30 days, and yet add differently.
		return "INTERVAL " + oneOf(g, "'0 seconds'", "'1 day'", "'24 hours'", "'-90 minutes'", "'3 days 00:00:00.25'")
	case bytesKind:
		return "decode(" + oneOf(g, "''", "'00'", "'00ff'", "'61'", "'ff'") + ", 'hex')"
	case numericKind:
		return "CAST(" + oneOf(g, "0", "1", "1.0", "1.000", "1.5", "2.25", "-0.75", "0.0078125", "300") + " AS numeric)"
	case timeKind:
		return "TIME " + oneOf(g, "'00:00'", "'9:00'", "'10:00'", "'12:00:00.5'", "'23:59:59'")
	case instantKind:
		return "TIMESTAMPTZ " + oneOf(g, "'2020-01-31 00:00+00'", "'2020-01-30 19:00-05'", "'2020-03-08 07:00+00'", "'2020-10-25 01:30+01'")
	case uuidKind:
		return "CAST('" + strings.Repeat(oneOf(g, "00", "0a", "7f", "80", "ff"), 16) + "' AS uuid)"
	case boolKind:
		return oneOf(g, "true", "false")
	}
	return oneOf(g, "0", "0", "1", "1", "1", "2", "2", "3", "3", "4", "5", "(-1)", "200")
}
