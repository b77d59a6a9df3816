package lexer

import (
	"slices"
	"strings"
)

// reservedWords cannot name a table or column without quotes. They are PostgreSQL's, less a few
// that mean nothing here, such as USER.
const reservedWords = `all and any array as asc asymmetric between both case cast check collate column
	constraint create cross current_date current_time current_timestamp default desc distinct else
	end except false fetch for foreign from full group having ilike in inner intersect into is
	isnull join lateral leading left like limit localtime localtimestamp natural not notnull null
	offset on only or order outer primary references returning right select similar some symmetric
	table tablesample then to trailing true union unique using values when where window with`

// otherWords have a meaning in some places, and are names elsewhere.
const otherWords = `add alter analyze avg bigint boolean by bytea cascade char character coalesce copy
	count cube current date day decimal double drop enforced escape exists explain extract filter
	first float following format grouping groups hour if index insert int integer interval key last
	materialized max min minute month next nullif nulls numeric over overlay partition position
	preceding precision range real replace reset restrict rollup row rows second set sets show
	smallint substring sum text ties timestamp trim unbounded unknown varchar varying view within
	year`

// longestKeyword is at least the length of any keyword.
const longestKeyword = 24

type keyword struct {
	text string
	kind Kind
}

// keywords lets a keyword in upper case become a token without allocating. It is never changed.
var keywords = func() map[string]keyword {
	all := map[string]keyword{}
	for word := range strings.FieldsSeq(reservedWords) {
		all[word] = keyword{word, Reserved}
	}
	for word := range strings.FieldsSeq(otherWords) {
		all[word] = keyword{word, Word}
	}
	return all
}()

// Keywords lists the keywords in upper case, in order.
func Keywords() []string {
	words := strings.Fields(strings.ToUpper(reservedWords + " " + otherWords))
	slices.Sort(words)
	return words
}

// fold returns a word with its ASCII letters in lower case, and its kind.
func fold(word string, hasUpper bool) (string, Kind) {
	if !hasUpper {
		if known, ok := keywords[word]; ok {
			return word, known.kind
		}
		return word, Word
	}
	lower := append(make([]byte, 0, longestKeyword), word...)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c + 'a' - 'A'
		}
	}
	if known, ok := keywords[string(lower)]; ok {
		return known.text, known.kind
	}
	return string(lower), Word
}

// IsKeyword reports whether a word in lower case means something to the parser.
func IsKeyword(word string) bool {
	_, ok := keywords[word]
	return ok
}
