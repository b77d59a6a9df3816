package spelling

import (
	"bytes"
	"encoding/binary"
	"math"
	"unicode/utf8"
)

// Number is a number respelled as SQL would write it.
type Number struct {
	Text []byte
	// Whole and Fraction count the digits before and after the decimal mark.
	Whole, Fraction int
	// Float is set for an exponent, NaN and infinity.
	Float bool
	// Code is set for a leading zero or a plus sign on a whole number, which reading it as a number would lose.
	Code bool
}

// ReadNumber reads a number with that decimal mark, and perhaps marks between thousands. It appends
// the respelled text to buffer.
func ReadNumber(buffer, text []byte, style Style) (Number, bool) {
	n := Number{Text: buffer}
	text, negative, plus := cutSign(text)
	if negative {
		n.Text = append(n.Text, '-')
	}
	if len(text) == 0 || len(text) > maxValueLength {
		return n, false
	}
	if text[0] > '9' {
		n.Text, n.Float = append(n.Text, text...), true
		return n, string(text) == "NaN" || string(text) == "nan" ||
			bytes.EqualFold(text, []byte("inf")) || bytes.EqualFold(text, []byte("infinity"))
	}
	mark, thousands := byte('.'), ','
	if style == DecimalComma {
		mark, thousands = ',', '.'
	}
	rest, ok := n.readWhole(text, thousands)
	if len(rest) > 1 && rest[0] == mark {
		n.Fraction = countDigits(rest[1:])
		n.Text = append(append(n.Text, '.'), rest[1:1+n.Fraction]...)
		rest = rest[1+n.Fraction:]
	}
	n.Float = isExponent(rest)
	if n.Float {
		n.Text, rest = append(n.Text, rest...), nil
	}
	n.Code = n.Whole > 1 && text[0] == '0' || plus && n.Whole >= minPhoneDigits && n.Fraction == 0
	return n, ok && len(rest) == 0 && n.Whole+n.Fraction > 0
}

// minPhoneDigits is the length from which digits after a plus sign are taken for a telephone number.
const minPhoneDigits = 8

func cutSign(text []byte) (rest []byte, negative, plus bool) {
	if len(text) < 2 {
		return text, false, false
	}
	switch last := len(text) - 1; {
	case text[0] == '-' || text[0] == '+':
		return text[1:], text[0] == '-', text[0] == '+'
	case text[0] == '(' && text[last] == ')':
		return text[1:last], true, false
	case text[last] == '-':
		return text[:last], true, false
	}
	rest, negative = bytes.CutPrefix(text, []byte("−"))
	return rest, negative, false
}

// readWhole reads digits, which marks may split into groups of exactly three.
func (n *Number) readWhole(text []byte, thousands rune) (rest []byte, ok bool) {
	n.Whole = countDigits(text)
	n.Text = append(n.Text, text[:n.Whole]...)
	groupable := n.Whole >= 1 && n.Whole <= 3 && text[0] != '0'
	for rest = text[n.Whole:]; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r != thousands && r != '\u00a0' && r != '\u202f' && r != '\'' {
			break
		}
		if !groupable || countDigits(rest[size:]) != 3 {
			return rest, false
		}
		n.Text, n.Whole, rest = append(n.Text, rest[size:size+3]...), n.Whole+3, rest[size+3:]
	}
	return rest, true
}

func isExponent(text []byte) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	digits := text[1:]
	if digits[0] == '-' || digits[0] == '+' {
		digits = digits[1:]
	}
	return len(digits) > 0 && len(digits) <= 3 && countDigits(digits) == len(digits)
}

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// maxPlainDigits is the most digits that always fit a uint64.
const maxPlainDigits = 19

// Plain reads the commonest spelling quickly: a minus sign, digits, and a point. The number is
// digits / 10^scale.
func Plain(text []byte) (digits int64, scale int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	size, rest := appendDigits(0, text)
	count := len(text)
	if len(rest) > 1 && rest[0] == '.' {
		scale, count = len(rest)-1, count-1
		size, rest = appendDigits(size, rest[1:])
	}
	digits = int64(size)
	if negative {
		digits = -digits
	}
	return digits, scale, len(rest) == 0 && count > 0 && count <= maxPlainDigits && size <= math.MaxInt64
}

// appendDigits takes the leading digits of a text into a number, eight at a time while it can.
func appendDigits(n uint64, text []byte) (_ uint64, rest []byte) {
	const ones = 0x0101010101010101
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text) - '0'*ones
		if (word|(word+(0x80-10)*ones))&(0x80*ones) != 0 {
			break
		}
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		n = n*100_000_000 + uint64(uint32(word*10_000+word>>32))
	}
	for ; len(text) > 0 && isDigit(text[0]); text = text[1:] {
		n = n*10 + uint64(text[0]-'0')
	}
	return n, text
}
