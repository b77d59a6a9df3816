package callcheck

import (
	"math/rand/v2"
	"strings"

	"github.com/riffle/riffle/types"
)

// Text means many things to functions, so it is drawn from one of several vocabularies.
var (
	fields = words("microseconds|milliseconds|second|minute|hour|day|week|month|quarter|year|decade|century|millennium|" +
		"dow|isodow|doy|isoyear|epoch|julian|timezone|timezone_hour|timezone_minute")
	plain = words("|a|b|ab|abc|A|abcabc| |  a b  |a  |Zoë|ÉCOLE élève|straße|İstanbul|ǅ|日本語|a,b,,c|,|hello World_x 2nd|it's|a\\b|%|_|a%b|a\nb|a\tb|12|x1 y22|😀|ΣΑΣ")
	// The pieces that patterns and templates are put together from.
	regexpPieces = strings.Fields(`a b c ab . . * + ? *? +? ^ $ | ( ) (a) (b|) (a|ab) (?:b) (.) {2} {1,2} {0,1}? [a-c] [^a] [[:alpha:]] [[:upper:]] [[:alnum:]_] ` +
		`[[:space:]] [[:punct:]] \w \W \d \s \S \m \M \y \Y \A \Z \b \1 \& \. \\ \n é ë (?i) (?=b) (?!b) (?<=a) , % _ #" # ! !%`)
	timePieces = append(strings.Fields(`YYYY YY Y,YYY Y IYYY IY MM Mon MON Month month DD DDD IDDD D ID Dy DY Day HH HH12 HH24 MI SS MS US FF1 FF3 FF6 SSSS `+
		`AM pm A.M. BC ad B.C. WW IW W Q CC J RM rm TZ tz TZH TZM OF FM FX TM th TH - - / : . , "T" "a\"b" x`), " ", " ", " ")
	numberPieces = append(strings.Fields(`9 9 9 99 999 9999 0 00 000 . . , , D G S MI PL SG PR FM L V TH th RN EEEE B "x" $ %`), " ")
	formatPieces = append(strings.Fields(`%s %s %I %L %% %1$s %2$s %5s %-5s %*s %2$L %x % a é`), " ")
	options      = words("g|i|gi|n|c|s|m|p|w|x|q|e|b|t|z|hex|base64|escape|HEX|61|YWJj|6|NFC")
	zoneNames    = append(words("utc|EST|CET|PDT|MSK|UTC+3|+05:30|-8|EST5EDT|europe/paris|Mars/Base|Z|GMT-2|Etc/GMT+5"), zones...)
	// spellings are other ways to write times and numbers.
	spellings = words("January 8, 1999|1999-Jan-08|08-Jan-1999|8 Jan 99|19990108|990108|1999.008|J2451187|1/8/1999|2024/2/3|2024-02-30|epoch|allballs|infinity|" +
		"2024-01-31T12:00:00Z|20240131T120000|040506|04:05 PM|12:00 AM|Wed Jan 31 12:00:00 2024 PST|2024-01-31 12:00:60|1 12:59:10|@ 1 day 2 hours ago|PT1.5S|" +
		"P0001-02-03T04:05:06|1 decade|2 mons|1.5 weeks| 42 |+7|1e2|1.|.5|0x1F|1_000|--1|1e|nan|inf|1,5")
)

// A vocabulary draws a text.
type vocabulary func(r *rand.Rand) string

func from(choices []string) vocabulary {
	return func(r *rand.Rand) string { return oneOf(r, choices) }
}

func joined(pieces []string, most int) vocabulary {
	return func(r *rand.Rand) (text string) {
		for range 1 + r.IntN(most) {
			text += oneOf(r, pieces)
		}
		return text
	}
}

// anyLiteral is the text of a value of another type, now and then with a character left out.
func anyLiteral(r *rand.Rand) string {
	t := oneOf(r, types.All())
	if t == types.Text {
		return oneOf(r, spellings)
	}
	text := draw(r, t)
	if at := r.IntN(len(text) + 1); at < len(text) && r.IntN(8) == 0 {
		return text[:at] + text[at+1:]
	}
	return text
}

// vocabularyFor picks one for an argument of a call. The name only makes the apt ones likelier.
func vocabularyFor(r *rand.Rand, name string, position int) vocabulary {
	mentions := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(name, part) {
				return r.IntN(8) > 0
			}
		}
		return false
	}
	switch {
	case position == 1 && mentions("regexp", "~", "SIMILAR", "LIKE", "substring"):
		return joined(regexpPieces, 4)
	case position == 1 && mentions("to_"):
		return oneOf(r, []vocabulary{joined(timePieces, 5), joined(numberPieces, 6), from(words("YYYY-MM-DD|YYYY-MM-DD HH24:MI:SS|YYYYMMDD|HH24:MI|999999.99"))})
	case position == 0 && mentions("format"):
		return joined(formatPieces, 3)
	case position == 0 && mentions("date_", "extract"):
		return from(fields)
	case position == 0 && mentions("CAST", "to_"):
		return oneOf(r, []vocabulary{anyLiteral, anyLiteral, from(spellings)})
	case mentions("zone", "ZONE", "tz", "date_trunc"):
		return from(zoneNames)
	case position > 0 && mentions("code") || position > 2 && mentions("regexp"):
		return from(options)
	case r.IntN(4) > 0:
		return from(plain)
	}
	return oneOf(r, []vocabulary{anyLiteral, from(fields), from(options), from(zoneNames), joined(regexpPieces, 3), joined(timePieces, 3)})
}
