// Package template writes times and numbers, and reads times, by the templates of PostgreSQL's
// to_char and to_timestamp, with English names.
package template

import (
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// part is a field of a template, or else one character of literal text.
type part struct {
	// field is in upper case. Written has the template's own case, which names follow.
	field, written string
	// quoted is set for a character between double quotes.
	quoted bool
	// compact marks the prefix FM, which drops padding, and unpadded TM, which drops only that of names.
	compact, unpadded bool
	// ordinal is the suffix TH or th, or "".
	ordinal string
}

// split cuts a template into parts. Each of fields comes before any other that it begins with,
// and counts in upper or in lower case. Only the fields of times have prefixes and suffixes.
func split(template string, fields []string, ofTimes bool) (parts []part) {
	for template != "" {
		var p part
		if ofTimes {
			template, p.compact = cutWord(template, "FM")
			if !p.compact {
				template, p.unpadded = cutWord(template, "TM")
			}
		}
		p.field = fieldAt(template, fields)
		if p.field == "" {
			parts, template = appendLiteral(parts, template)
			continue
		}
		p.written, template = template[:len(p.field)], template[len(p.field):]
		if rest, found := cutWord(template, "TH"); found && ofTimes {
			p.ordinal, template = template[:len("TH")], rest
		} else if ofTimes {
			template = strings.TrimPrefix(template, "SP")
		}
		parts = append(parts, p)
	}
	return parts
}

func cutWord(text, word string) (rest string, found bool) {
	if len(text) < len(word) || text[0]|0x20 != word[0]|0x20 {
		return text, false
	}
	if start := text[:len(word)]; start != word && start != strings.ToLower(word) {
		return text, false
	}
	return text[len(word):], true
}

func fieldAt(template string, fields []string) string {
	for _, field := range fields {
		if _, found := cutWord(template, field); found || isName(field) && strings.HasPrefix(template, field[:1]+strings.ToLower(field[1:])) {
			return field
		}
	}
	return ""
}

func isName(field string) bool {
	return field == "MONTH" || field == "MON" || field == "DAY" || field == "DY"
}

// appendLiteral takes one character, or all those between double quotes. A backslash makes a quote
// literal, and between quotes any character.
func appendLiteral(parts []part, template string) (_ []part, rest string) {
	rest, quoted := strings.CutPrefix(template, `"`)
	for more := true; more && rest != ""; more = quoted {
		if quoted && rest[0] == '"' {
			return parts, rest[1:]
		}
		if len(rest) > 1 && rest[0] == '\\' && (quoted || rest[1] == '"') {
			rest = rest[1:]
		}
		_, size := utf8.DecodeRuneInString(rest)
		parts, rest = append(parts, part{written: rest[:size], quoted: quoted}), rest[size:]
	}
	return parts, rest
}

// ordinalSuffix returns st, nd, rd or th for a number's digits, in the case that th is written in.
func ordinalSuffix(digits, th string) string {
	suffix := "th"
	if last := digits[len(digits)-1]; last >= '1' && last <= '3' && !strings.HasSuffix(digits[:len(digits)-1], "1") {
		suffix = [...]string{"st", "nd", "rd"}[last-'1']
	}
	if th == "TH" {
		return strings.ToUpper(suffix)
	}
	return suffix
}

func unsupported(p part, where string) error {
	return types.Errorf(types.FeatureNotSupported, "the template pattern %q is not supported %s", p.written, where)
}
