package parser

import (
	"regexp"
	"strings"

	"github.com/riffle/riffle/sql/internal/ast"
)

var (
	// arrayItem matches a quoted or a bare item, and the comma or the brace after it.
	arrayItem = regexp.MustCompile(`(?s)^\s*(?:"((?:[^"\\]|\\.)*)"|((?:[^"\\{},\s]|\\.)(?:[^"\\{},]|\\.)*?))\s*([,}])`)
	escape    = regexp.MustCompile(`(?s)\\(.)`)
)

// ArrayItems returns the items of a literal such as '{1,2}' or '{a,"b, c"}'. It reports false for any other form.
func ArrayItems(e ast.Expr) (items []ast.Expr, ok bool) {
	literal, ok := e.(*ast.Literal)
	if !ok || literal.Kind != ast.String {
		return nil, false
	}
	rest, opens := strings.CutPrefix(strings.TrimSpace(literal.Text), "{")
	if !opens || strings.TrimSpace(rest) == "}" {
		return nil, opens
	}
	for {
		match := arrayItem.FindStringSubmatch(rest)
		if match == nil {
			return nil, false
		}
		quoted, bare, after := match[1], match[2], match[3]
		item := &ast.Literal{At: literal.At, Kind: ast.String, Text: escape.ReplaceAllString(quoted+bare, "$1")}
		if strings.EqualFold(bare, "null") {
			item.Kind = ast.Null
		}
		items, rest = append(items, item), rest[len(match[0]):]
		if after == "}" {
			return items, rest == ""
		}
	}
}
