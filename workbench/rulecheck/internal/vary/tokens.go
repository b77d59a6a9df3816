package vary

import (
	"slices"
	"strings"
)

// token is a word, a phrase such as LEFT JOIN, a qualified name, a literal, a symbol, or all that
// a pair of parentheses holds.
type token struct {
	span
	// word is the text in lower case, or "(" for parentheses.
	word  string
	inner []token
}

type span struct{ start, end int }

func spanOf(tokens []token) span { return span{tokens[0].start, tokens[len(tokens)-1].end} }

// continues reports whether a word extends a phrase.
func continues(phrase, word string) bool {
	switch phrase {
	case "left", "right", "full":
		return word == "outer" || word == "join"
	case "inner", "cross", "left outer", "right outer", "full outer":
		return word == "join"
	case "group", "order", "partition":
		return word == "by"
	case "union", "intersect", "except":
		return word == "all"
	case "is":
		return word == "not" || continues("is not", word)
	case "is not":
		return word == "null" || word == "distinct" || word == "true" || word == "false"
	case "is distinct", "is not distinct":
		return word == "from"
	case "not":
		return word == "in" || word == "exists" || word == "like"
	}
	return false
}

func inName(c byte) bool {
	return c == '_' || c == '.' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

// tokenize reads from an offset up to an unmatched closing parenthesis, and returns the offset after it.
func tokenize(text string, at int) (tokens []token, end int) {
	for at < len(text) {
		t := token{span: span{at, at + 1}}
		switch c := text[at]; {
		case c <= ' ':
			at++
			continue
		case strings.HasPrefix(text[at:], "--"):
			at += strings.IndexByte(text[at:]+"\n", '\n')
			continue
		case c == ')':
			return tokens, at + 1
		case c == '(':
			t.word = "("
			t.inner, t.end = tokenize(text, at+1)
		case c == '\'' || c == '"':
			t.end = min(len(text), t.end+strings.IndexByte(text[t.end:]+string(c), c)+1)
		case inName(c):
			for t.end < len(text) && (inName(text[t.end]) || text[t.end] == '*' && text[t.end-1] == '.') {
				t.end++
			}
		case t.end < len(text) && slices.Contains([]string{"<=", ">=", "<>", "!=", "::", "||"}, text[at:at+2]):
			t.end++
		}
		if t.word == "" {
			t.word = strings.ToLower(text[at:t.end])
		}
		if last := len(tokens) - 1; last >= 0 && continues(tokens[last].word, t.word) {
			tokens[last].word, tokens[last].end = tokens[last].word+" "+t.word, t.end
		} else {
			tokens = append(tokens, t)
		}
		at = t.end
	}
	return tokens, at
}

// piece is a run of tokens, with the separator before it. The first piece's separator is empty.
type piece struct {
	lead token
	body []token
}

// whole returns the span of the separator and the run.
func (p piece) whole() span { return span{p.lead.start, spanOf(p.body).end} }

// split cuts tokens at separators, and leaves out the empty runs.
func split(tokens []token, separates func(word string) bool) []piece {
	var pieces []piece
	var lead token
	for len(tokens) > 0 {
		at := slices.IndexFunc(tokens, func(t token) bool { return separates(t.word) })
		if at < 0 {
			return append(pieces, piece{lead, tokens})
		}
		if at > 0 {
			pieces = append(pieces, piece{lead, tokens[:at]})
		}
		lead, tokens = tokens[at], tokens[at+1:]
	}
	return pieces
}

func anyOf(words ...string) func(string) bool {
	return func(word string) bool { return slices.Contains(words, word) }
}

func (t token) isNumber() bool { return t.word != "" && t.word[0] >= '0' && t.word[0] <= '9' }

func (t token) isQuery() bool {
	return len(t.inner) > 0 && (anyOf("select", "with", "values")(t.inner[0].word) || t.inner[0].isQuery() && (len(t.inner) == 1 || isSetOperator(t.inner[1].word)))
}

func isSetOperator(word string) bool {
	return anyOf("union", "intersect", "except")(strings.TrimSuffix(word, " all"))
}
