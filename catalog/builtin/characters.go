package builtin

import (
	"encoding/binary"
	"unicode/utf8"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func isASCII(text string) bool {
	seen := uint64(0)
	if len(text) < 8 {
		for i := range len(text) {
			seen |= uint64(text[i])
		}
		return seen&highBits == 0
	}
	// The last word may overlap the one before.
	seen = binary.LittleEndian.Uint64([]byte(text[len(text)-8:]))
	for ; len(text) > 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	return seen&highBits == 0
}

func characters(text string) int64 {
	if isASCII(text) {
		return int64(len(text))
	}
	return int64(utf8.RuneCountInString(text))
}

// firstCharacters returns the first n characters of text, or all if it has no more.
func firstCharacters(text string, n int64) string {
	if n >= int64(len(text)) {
		return text
	}
	if head := text[:max(n, 0)]; isASCII(head) {
		return head
	}
	for at := range text {
		if n == 0 {
			return text[:at]
		}
		n--
	}
	return text
}

func skipCharacters(text string, n int64) string { return text[len(firstCharacters(text, n)):] }

// lastCharacters takes an n that is not negative.
func lastCharacters(text string, n int64) string {
	if n >= int64(len(text)) {
		return text
	}
	if tail := text[int64(len(text))-n:]; isASCII(tail) {
		return tail
	}
	return skipCharacters(text, characters(text)-n)
}

// appendMapped appends what a mapping makes of each character, and leaves out one for which it gives -1.
func appendMapped(out []byte, text string, mapping func(rune) rune) []byte {
	for _, r := range text {
		if r = mapping(r); r >= 0 {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}
