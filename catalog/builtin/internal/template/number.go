package template

import (
	"math"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
)

var numberFields = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// Number is a template for numbers.
type Number struct {
	parts []part
	// whole and places count the digits before and after the point.
	whole, places int
	// Zeros are written from the digit firstZero, unless it is -1, and are kept before the digit lastZero.
	firstZero, lastZero int
	hasPoint, compact   bool
	// sign is the field that attaches a sign to the digits: S, PR or "". With placedMinus, MI or SG shows it instead.
	sign                   string
	placedMinus, placedAny bool
	// beforeSign counts the digits before an S, or is -1 if that follows the point.
	beforeSign int
}

// ForNumbers reads a template.
func ForNumbers(template string) (*Number, error) {
	t := &Number{parts: split(template, numberFields, false), firstZero: -1}
	for _, p := range t.parts {
		valid := true
		switch p.field {
		case "9", "0":
			valid = t.sign != "PR"
			t.addDigit(p.field == "0")
		case ".", "D":
			valid, t.hasPoint = !t.hasPoint, true
		case "FM":
			t.compact = true
		case "S", "PR":
			valid, t.sign, t.beforeSign = !t.placedAny && (t.sign == "" || t.sign == "PR" && p.field == "PR"), p.field, t.whole
			if t.hasPoint {
				t.beforeSign = -1
			}
		case "MI", "PL", "SG":
			valid, t.placedAny, t.placedMinus = t.sign == "", true, t.placedMinus || p.field != "PL"
		case "EEEE", "RN", "V":
			return nil, unsupported(p, "for a number")
		}
		if !valid {
			return nil, types.Errorf(types.SyntaxError, "%q cannot stand where it does in the template %q", p.written, template)
		}
	}
	return t, nil
}

func (t *Number) addDigit(zero bool) {
	if zero && t.firstZero < 0 && !t.hasPoint {
		t.firstZero = t.whole
	}
	if t.hasPoint {
		t.places++
	} else {
		t.whole++
	}
	if zero {
		t.lastZero = t.whole + t.places
	}
}

// Format writes a number of any type. A float has only the digits that its type holds faithfully.
func (t *Number) Format(v types.Value) (string, error) {
	places := t.places
	var text string
	if kind := v.Kind(); kind == types.KindFloat32 || kind == types.KindFloat64 {
		if math.IsInf(v.Float(), 0) || math.IsNaN(v.Float()) {
			return "", types.Errorf(types.FeatureNotSupported, "to_char of %s is not supported", v)
		}
		faithful := map[types.Kind]int{types.KindFloat32: 6, types.KindFloat64: 15}[kind]
		places = min(places, max(faithful-len(strconv.FormatFloat(math.Abs(v.Float()), 'f', 0, 64)), 0))
		text = strconv.FormatFloat(v.Float(), 'f', places, 64)
	} else {
		n, err := v.Number().Round(places, types.HalfAwayFromZero)
		if err != nil {
			return "", err
		}
		// A number has no more than 38 digits, but a template may.
		text = n.String()
		if n.Scale <= 0 && places > 0 {
			text += "."
		}
		text += strings.Repeat("0", places-int(max(n.Scale, 0)))
	}
	return newNumberWriter(t, text, places).write(), nil
}

// numberWriter fills a template's positions, which are its digits and its point, from left to right.
type numberWriter struct {
	*Number
	digits   string
	negative bool
	// unused counts the positions before the first digit, and last is the one after which a closing sign goes.
	unused, last int
	// kept is the offset in digits of the last one that a compact template writes, or -1 for all.
	kept int
	// leadingZero is set for the 0 of 0.5, unless the template asks for it.
	leadingZero bool

	out             []byte
	position, taken int
	signed          bool
	// afterDigit is set when the last position had a digit, so that a group's separator may follow.
	afterDigit bool
}

func newNumberWriter(t *Number, text string, places int) *numberWriter {
	w := &numberWriter{Number: t, kept: -1}
	w.digits, w.negative = strings.CutPrefix(text, "-")
	whole, _, _ := strings.Cut(w.digits, ".")
	w.unused = t.whole - len(whole)
	if w.unused < 0 {
		w.unused, w.digits = 0, strings.Repeat("#", t.whole)+"."+strings.Repeat("#", places)
	}
	if t.compact && t.hasPoint && strings.Contains(w.digits, ".") {
		w.kept = max(len(strings.TrimRight(w.digits, "0"))-1, min(len(w.digits)-1, t.lastZero-w.unused))
	}
	w.leadingZero = t.firstZero < 0 && w.digits[0] == '0' && places > 0
	w.signed = t.placedMinus || !t.placedAny && !w.negative && t.compact && t.sign != "S"
	w.last = t.whole + places - 1
	if t.hasPoint {
		w.last++
	}
	return w
}

func (w *numberWriter) write() string {
	for _, p := range w.parts {
		switch p.field {
		case "":
			w.out = append(w.out, p.written...)
		case "9", "0", ".", "D":
			if !w.fill(p.field == "0") {
				return string(w.out) // as in PostgreSQL, the result ends where the digits do
			}
		case ",", "G":
			w.writeIf(w.afterDigit, ',')
		case "L":
			w.out = append(w.out, ' ')
		case "MI":
			w.writeIf(w.negative, '-')
		case "PL":
			w.writeIf(!w.negative, '+')
		case "SG":
			w.writeSign('-', '+')
		case "TH":
			if w.digits[0] != '#' && !w.negative && !w.hasPoint {
				w.out = append(w.out, ordinalSuffix(w.digits, p.written)...)
			}
		}
	}
	return string(w.out)
}

// writeIf writes c, or else a blank unless the template is compact.
func (w *numberWriter) writeIf(wanted bool, c byte) {
	if wanted {
		w.out = append(w.out, c)
	} else if !w.compact {
		w.out = append(w.out, ' ')
	}
}

func (w *numberWriter) writeSign(negative, positive byte) {
	if !w.negative {
		negative = positive
	}
	w.out = append(w.out, negative)
}

func (w *numberWriter) signTrails() bool { return w.beforeSign < 0 || w.beforeSign == w.whole }

func (w *numberWriter) openSign() {
	switch {
	case w.sign == "S" && w.signTrails():
		return
	case w.sign == "S":
		w.writeSign('-', '+')
	case w.sign == "PR":
		w.writeSign('<', ' ')
	default:
		w.writeIf(w.negative, '-')
	}
	w.signed = true
}

func (w *numberWriter) closeSign() {
	if w.sign == "PR" && w.signed {
		w.writeIf(w.negative, '>')
	} else if w.sign == "S" && w.signTrails() {
		w.writeSign('-', '+')
	}
}

// fill writes one position, and reports false if no digit is left for it.
func (w *numberWriter) fill(forced bool) bool {
	// The zero before the point shows only when nothing follows the point.
	hidden := w.leadingZero && w.taken == 0 && (w.kept < 0 || w.digits[w.kept] != '.')
	if !w.signed && !hidden && (w.position >= w.unused || w.position == w.firstZero) {
		w.openSign()
	}
	w.afterDigit = false
	switch {
	case w.position < w.unused:
		w.afterDigit = w.firstZero >= 0 && w.position >= w.firstZero
		w.writeIf(w.afterDigit, '0')
	case w.kept >= 0 && w.taken > w.kept && !forced:
		w.taken = min(w.taken+1, len(w.digits))
	case w.taken == len(w.digits):
		return false
	default:
		w.afterDigit = w.digits[w.taken] != '.' && (w.taken > 0 || !w.leadingZero)
		w.writeIf(!hidden, w.digits[w.taken])
		w.taken++
	}
	if w.position == w.last && w.taken != w.kept {
		w.closeSign()
	}
	w.position++
	return true
}
