package parser

import (
	"strings"

	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
)

const (
	// maxQuotedBytes is how much of a token an error repeats.
	maxQuotedBytes = 40
	// minMisspeltBytes is the shortest word that is taken for a misspelt keyword.
	minMisspeltBytes = 4
)

// structuralWords are the keywords whose misspelling most often shows up as a syntax error.
const structuralWords = `SELECT FROM WHERE GROUP HAVING ORDER LIMIT OFFSET JOIN INNER LEFT RIGHT OUTER
	CROSS UNION INTERSECT EXCEPT DISTINCT BETWEEN LIKE WHEN THEN ELSE VALUES WITH OVER PARTITION DESC
	CREATE TABLE VIEW INDEX INSERT INTO DROP ALTER EXPLAIN ANALYZE PRIMARY REFERENCES COPY SHOW RESET`

// unexpected returns the error for a token that the grammar does not allow here.
func (p *parser) unexpected(wanted string) diagnose.Failure {
	switch p.tok.Kind {
	case lexer.Invalid, lexer.Unterminated:
		return syntaxError(p.here(), "%s", p.tok.Text)
	case lexer.EOF:
		return syntaxError(ast.At(p.previous.End), "syntax error at end of input: expected %s", wanted)
	default:
		found := p.text[p.tok.Start:min(p.tok.End, p.tok.Start+maxQuotedBytes)]
		return syntaxError(p.here(), `syntax error at or near "%s": expected %s`, strings.ToValidUTF8(found, ""), wanted).Hint(p.syntaxHint())
	}
}

func (p *parser) syntaxHint() string {
	switch {
	case p.at("`"):
		return `names are quoted with ", and strings with '`
	case p.at("=") && p.previous.Is("="):
		return "equality is written with one ="
	case p.previous.Is("qualify"):
		return "QUALIFY is not supported: filter the window function in an outer query"
	case p.at("describe") || p.at("desc") && p.tok.Start == p.start:
		return `in the shell, \d NAME describes a table`
	case p.at("?"):
		return "parameters are written $1, $2 and so on"
	case p.previous.Is(",") && (p.tok.Kind == lexer.Reserved || p.at(")")):
		return "is there a comma too many before it?"
	}
	// A misspelt keyword often passes for an alias, and the error comes one token later.
	for _, tok := range []lexer.Token{p.tok, p.previous} {
		if tok.Kind != lexer.Word || len(tok.Text) < minMisspeltBytes {
			continue
		}
		if near := spelling.Nearest(tok.Text, strings.Fields(structuralWords)); near != "" && !strings.EqualFold(near, tok.Text) {
			return "did you mean " + near + ` for "` + p.text[tok.Start:tok.End] + `"?`
		}
	}
	return ""
}

// spell writes a keyword or symbol for a message.
func spell(text string) string {
	if upper := strings.ToUpper(text); upper != text {
		return upper
	}
	return `"` + text + `"`
}
