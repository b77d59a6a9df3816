// Package abridge shortens the text of expressions, so that one long part does not hide those after it.
package abridge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// token matches a literal, a quoted name, a word or any one character.
var token = regexp.MustCompile(`(?s)'(?:[^']|'')*'|"(?:[^"]|"")*"|[\pL\pM\pN_]+|.`)

// cutMark ends a scalar that Describe has cut short, with its parentheses still open.
const cutMark = "…"

// Text cuts each long list in parentheses to its first items, and each name or literal to longest characters.
func Text(text string, longest int) string {
	const keptItems, mostItems = 3, 6
	// list is an open parenthesis. Its kept items end at out[cut].
	type list struct{ items, cut int }
	var open []list
	var out []string
	for _, word := range token.FindAllString(text, -1) {
		last := len(open) - 1
		switch {
		case word == "(":
			open = append(open, list{items: 1})
		case word == "," && last >= 0:
			if open[last].items == keptItems {
				open[last].cut = len(out)
			}
			open[last].items++
		case word == ")" && last >= 0:
			if closed := open[last]; closed.items > mostItems {
				out = append(out[:closed.cut], fmt.Sprintf(", … %d more", closed.items-keptItems))
			}
			open = open[:last]
		case word == cutMark && last >= 0:
			if at := slices.IndexFunc(open, func(l list) bool { return l.items > mostItems }); at >= 0 {
				out = append(out[:open[at].cut], ", ")
			}
			open = nil
		}
		out = append(out, shorten(word, longest))
	}
	return strings.Join(out, "")
}

// shorten drops the middle of a word, since similar names often differ at the end.
func shorten(word string, longest int) string {
	letters := []rune(word)
	if len(letters) <= longest {
		return word
	}
	tail := longest / 3
	return string(letters[:longest-tail-1]) + "…" + string(letters[len(letters)-tail:])
}

// Split cuts text at each separator, which is one word or sign, outside quotes, parentheses and CASE.
func Split(text, separator string) (parts []string) {
	depth, start := 0, 0
	for _, span := range token.FindAllStringIndex(text, -1) {
		switch text[span[0]:span[1]] {
		case "(", "CASE":
			depth++
		case ")", "END":
			depth--
		case cutMark:
			depth = 0
		case separator:
			if depth == 0 {
				parts = append(parts, strings.TrimSpace(text[start:span[0]]))
				start = span[1]
			}
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}
