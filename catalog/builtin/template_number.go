package builtin

import (
	"math"
	"strings"

	"github.com/riffle/riffle/types"
)

// formatNumber is to_char for numbers: an optional FM, then text, digits and text. A sign may be
// placed by S before or after the digits, or by MI or PR after them.
func formatNumber(x float64, template string) (types.Value, error) {
	compact := hasPrefixFold(template, "FM")
	if compact {
		template = template[len("FM"):]
	}
	const digitPatterns = "90,.GD"
	start := strings.IndexAny(template+"9", digitPatterns)
	rest := strings.TrimLeft(template[start:], digitPatterns)
	before, digits := template[:start], template[start:len(template)-len(rest)]
	before, signFirst := strings.CutSuffix(before, "S")
	var sign, closing string
	pick := func(negative, positive string) string {
		if x < 0 {
			return negative
		} else if compact {
			return strings.TrimSpace(positive)
		}
		return positive
	}
	pattern := strings.NewReplacer("G", ",", "D", ".").Replace(digits)
	_, places, _ := strings.Cut(pattern, ".")
	if math.Abs(x) < math.Pow10(-len(places))/2 {
		x = 0
	}
	switch {
	case signFirst:
		sign = pick("-", "+")
	case strings.HasPrefix(rest, "S"):
		closing, rest = pick("-", "+"), rest[1:]
	case hasPrefixFold(rest, "MI"):
		closing, rest = pick("-", " "), rest[2:]
	case hasPrefixFold(rest, "PR"):
		sign, closing, rest = pick("<", " "), pick(">", " "), rest[2:]
	default:
		sign = pick("-", " ")
	}
	// Letters and digits may be patterns that Riffle lacks, which must not pass for text.
	isPattern := func(r rune) bool { return r == '"' || strings.ContainsRune("90,.DGLSVBCEMPRTdglsvbcemprt", r) }
	if strings.ContainsFunc(before+rest, isPattern) || strings.Trim(places, "90") != "" {
		return unsupportedPart(template)
	}
	return types.NewText(before + formatDigits(math.Abs(x), pattern, sign, compact) + closing + rest), nil
}

// formatDigits writes x in a pattern of 9, 0, commas and a point, with the sign just before its digits.
func formatDigits(x float64, pattern, sign string, compact bool) string {
	wholePattern, fractionPattern, hasPoint := strings.Cut(pattern, ".")
	value, err := types.Cast(types.NewFloat64(x), types.Decimal(types.MaxPrecision, len(fractionPattern)))
	whole, fraction, _ := strings.Cut(value.String(), ".")
	if hasPoint && whole == "0" {
		whole = ""
	}
	text, fits := fillDigits(wholePattern, whole)
	if !fits || err != nil || len(fraction) != len(fractionPattern) {
		return sign + strings.NewReplacer("9", "#", "0", "#").Replace(pattern)
	}
	digits := strings.TrimLeft(text, " ")
	text = text[:len(text)-len(digits)] + sign + digits
	if compact {
		// Trailing zeros go, but for those that the pattern forces.
		forced := min(len(fraction), strings.LastIndexByte(fractionPattern, '0')+1)
		fraction = fraction[:max(forced, len(strings.TrimRight(fraction, "0")))]
		if text = strings.TrimLeft(text, " "); digits == "" && fraction == "" {
			text += "0"
		}
	}
	if hasPoint {
		text += "." + fraction
	}
	return text
}

// fillDigits writes digits into a pattern from the right. From the first 0 on, no place is blank.
func fillDigits(pattern, digits string) (text string, fits bool) {
	out := []byte(pattern)
	firstZero := strings.IndexByte(pattern+"0", '0')
	for i := len(out) - 1; i >= 0; i-- {
		switch {
		case digits == "" && i < firstZero:
			out[i] = ' '
		case out[i] == ',':
		case digits == "":
			out[i] = '0'
		default:
			out[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return string(out), digits == ""
}
