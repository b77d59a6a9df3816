package builtin

import (
	"math"
	"strings"

	"github.com/riffle/riffle/types"
)

// formatNumber is to_char for numbers, with the patterns 9, 0, comma, point and the prefix FM.
func formatNumber(x float64, template string) (types.Value, error) {
	compact := hasPrefixFold(template, "FM")
	if compact {
		template = template[len("FM"):]
	}
	template = strings.NewReplacer("G", ",", "D", ".").Replace(template)
	wholePattern, fractionPattern, hasPoint := strings.Cut(template, ".")
	if other := strings.Trim(wholePattern, "90,") + strings.Trim(fractionPattern, "90"); other != "" {
		return unsupportedPart(other)
	}
	value, err := types.Cast(types.NewFloat64(math.Abs(x)), types.Decimal(types.MaxPrecision, len(fractionPattern)))
	whole, fraction, _ := strings.Cut(value.String(), ".")
	sign := " "
	if x < 0 && strings.Trim(whole+fraction, "0") != "" {
		sign = "-"
	} else if compact {
		sign = ""
	}
	if hasPoint && whole == "0" {
		whole = ""
	}
	text, fits := fillDigits(wholePattern, whole)
	if !fits || err != nil {
		return types.NewText(sign + strings.NewReplacer("9", "#", "0", "#").Replace(template)), nil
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
	return types.NewText(text), nil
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
