package callcheck

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
)

// Verdict says how a call compared.
type Verdict string

// The verdicts. Only Differs is a fault.
const (
	// Same is the same text and type, or an error from both.
	Same Verdict = "same"
	// Designed is one of the differences that the manual lists.
	Designed Verdict = "different by design"
	// Rounded is a double whose last digits differ, as PostgreSQL's own do between C libraries and between plans.
	Rounded Verdict = "rounded otherwise"
	// Quirk is a result of PostgreSQL's that its own manual contradicts.
	Quirk Verdict = "PostgreSQL's quirk"
	// Extension is a call on types that PostgreSQL does not take.
	Extension Verdict = "extension"
	// Refused is an input that Riffle says it does not support.
	Refused Verdict = "refused"
	// Unprintable is a call that plan-to-SQL refuses. It is counted besides the call's own verdict.
	Unprintable Verdict = "not printable"
	Differs     Verdict = "different"
)

func postgresName(t types.Type) string {
	switch t.Kind {
	case types.KindDecimal:
		return "numeric"
	case types.KindTime, types.KindTimestamp:
		return t.String() + " without time zone"
	}
	return t.String()
}

func typeOf(o outcome) string {
	if strings.HasPrefix(o.typeName, "character") || o.typeName == "unknown" {
		return "text"
	}
	return o.typeName
}

// noSuchCall holds the states with which PostgreSQL rejects the types of a call's arguments.
var noSuchCall = []string{"42883", "42725", "42846", "42804", "42P18", "42809"}

func judge(query string, ours, theirs outcome) Verdict {
	switch {
	case ours.state == string(types.InternalError):
		return Differs
	case ours.state != "" && theirs.state != "":
		return Same
	case slices.Contains(noSuchCall, theirs.state) || containsAny(theirs.text, `" is out of range for type integer`, "binary digit") || containsAny(query, `"bit`) && theirs.typeName == "bit":
		return Extension
	case ours.state == string(types.FeatureNotSupported) || ours.state == string(types.LimitExceeded) || isRefusal(ours) || theirs.typeName == "time with time zone" || ours.state == string(types.UndefinedFunction) && containsAny(ours.text, "bytea"):
		return Refused
	case ours.state == "" && theirs.state == "" && typeOf(ours) == typeOf(theirs) && ours.null == theirs.null && (ours.null || ours.text == theirs.text):
		return Same
	case isDesigned(query, ours, theirs):
		return Designed
	case isRounded(query, ours, theirs):
		return Rounded
	case containsAny(query, "width_bucket") && (toFloat(theirs.text) == toFloat(ours.text)+1 && !containsAny(query, "numeric", "decimal") || theirs.text == "-2147483648"):
		return Quirk // before version 16, rounding or overflow takes it past the last bucket
	case containsAny(query, " IN (") && containsAny(query, "AS time)") && theirs.state == string(types.InvalidDatetime):
		return Extension // a time and an interval have a type in common
	case containsAny(query, `"right"`) && containsAny(query, "-2147483648") || containsAny(theirs.text, `"." is not a number`):
		return Quirk
	}
	return Differs
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// isRefusal reports whether an error rejects an input that PostgreSQL guesses at, wraps around, or never gets to.
func isRefusal(o outcome) bool {
	return o.state == string(types.InvalidDatetime) || o.state != "" && containsAny(o.text,
		"time zone", "ESCAPE must", "cannot stand where", "time field value", "must not end with escape", "there is no field or unit", "interval out of range", `: "0x`)
}

func isRounded(query string, ours, theirs outcome) bool {
	switch {
	case ours.typeName != theirs.typeName || ours.typeName != "double precision" && ours.typeName != "real":
		return false
	case containsAny(query, "VALUES") && !containsAny(query, "ORDER BY"):
		// The last digits of an aggregate depend on how it adds up. PostgreSQL adds reals as reals.
		return nearly(ours.text, theirs.text, 1e-5) || math.Abs(toFloat(ours.text)-toFloat(theirs.text)) < 1e-9 || containsAny(query, `"sum"`) && ours.typeName == "real"
	}
	return containsAny(query, "sin", "cos", "tan", "cot", "cbrt", "log", "pow", "^", "exp", `"ln"`, "epoch") && nearly(ours.text, theirs.text, 7e-16)
}

func isDesigned(query string, ours, theirs outcome) bool {
	mentions := func(parts ...string) bool { return containsAny(query, parts...) }
	digits := strings.TrimLeft(strings.NewReplacer("-", "", ".", "").Replace(theirs.text), "0")
	switch {
	case mentions("char(6)") && mentions("LIKE", "SIMILAR", "~", "concat", "format", "octet_length", "bytea"):
		return true // char(n) has no padding
	case mentions("char(6)") && mentions("varchar") && mentions("VALUES") && mentions(" ' AS varchar"):
		return true // only a table's column or a cast is known to be a varchar, whose blanks char(n) ignores
	case ours.state == string(types.NumericOutOfRange) && theirs.typeName == "numeric":
		return len(digits) > types.MaxPrecision || mentions("exp", "pow", "^", `"avg"`, `"sum"`)
	case ours.state != "" || theirs.state != "":
		return false
	case ours.null || theirs.null:
		return ours.null == theirs.null && ours.typeName == "double precision" && theirs.typeName == "numeric"
	case ours.typeName == "double precision" && theirs.typeName == "numeric":
		if mentions("e-324", "e-310", "99999999999999999999", "9007199254740993", "9223372036854775807") {
			return true // no double is near enough to the argument
		}
		// A statistic, a power, a root or a logarithm. PostgreSQL's has a limited number of places.
		_, fraction, _ := strings.Cut(theirs.text, ".")
		return nearly(ours.text, theirs.text, 1e-9) || math.Abs(toFloat(ours.text)-toFloat(theirs.text)) <= math.Pow10(-len(fraction))
	case ours.typeName != "numeric" || theirs.typeName != "numeric":
		return false
	}
	if mentions(`"avg"`, `"sum"`) && len(digits) >= types.MaxPrecision-1 {
		return math.Abs(toFloat(ours.text)/toFloat(theirs.text)-1) < 1e-15 // its running total was rounded to 38 digits
	}
	// An exact number has 38 digits, and decimals in COALESCE have one scale.
	return (len(digits) > types.MaxPrecision || mentions("coalesce")) && sameNumber(ours.text, theirs.text)
}

func toFloat(text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

func nearly(a, b string, tolerance float64) bool {
	x, y := toFloat(a), toFloat(b)
	return a == b || x != y && math.Abs(x-y) <= tolerance*math.Abs(y) && !math.IsInf(y, 0)
}

func sameNumber(a, b string) bool { return equalAs(types.Numeric, a, b) }

func equalAs(t types.Type, a, b string) bool {
	x, errX := types.Parse(a, t)
	y, errY := types.Parse(b, t)
	return errX == nil && errY == nil && types.Compare(x, y) == 0
}

// sameValue compares two of PostgreSQL's results, whose sessions were in different zones.
func sameValue(a, b outcome) bool {
	switch {
	case a.state != "" || a.null || b.null:
		return a.state == "" && a.null == b.null
	case a.typeName == types.TimestampTZ.String():
		return equalAs(types.TimestampTZ, a.text, b.text)
	case a.typeName == "numeric":
		return sameNumber(a.text, b.text)
	}
	return a.text == b.text
}
