// Package outline describes where the parts of a statement lie in its text. It is for tools that
// edit SQL and leave the rest of it as it was written. sql.Outline makes one.
package outline

// Kind is a class of Part.
type Kind uint8

// The kinds of Part. The first two have no parts of their own.
const (
	// Token is a keyword, a name, a symbol or a parameter.
	Token Kind = iota
	// Literal is a number or a quoted string.
	Literal
	// Query is a whole query: its WITH, its first operand, and a Clause for each set operation,
	// ORDER BY, LIMIT and OFFSET.
	Query
	// Select is SELECT, its List, and a Clause for each of FROM, WHERE, GROUP BY, HAVING and WINDOW.
	Select
	// Clause is a keyword and what follows it. Its Word is the keyword.
	Clause
	// List is Items with commas between them.
	List
	// Item is one entry of a List.
	Item
	// Source is a table, a call, a subquery or a join in parentheses, with its alias.
	Source
	// Join is a JOIN's keywords, right side and condition. Its left side is the parts before it.
	Join
	// Column is a column's name, with any qualifiers.
	Column
	// Call is a call of a function, with any FILTER or OVER.
	Call
	// Logic is a chain of AND, or one of OR.
	Logic
	// Expr is any other expression.
	Expr
)

// Part is a stretch of text that the parser read as one thing.
type Part struct {
	Kind Kind
	// Start and End are offsets in bytes.
	Start, End int
	// Word is its first token, without quotes, and in lower case unless it had them.
	Word string
	// Parts cover all of it but white space and comments, in order.
	Parts []Part
}

// Is reports whether p is the given keyword, name or symbol.
func (p Part) Is(word string) bool { return p.Kind == Token && p.Word == word }

// Last returns the last of its parts, or p itself if it has none.
func (p Part) Last() Part {
	if len(p.Parts) == 0 {
		return p
	}
	return p.Parts[len(p.Parts)-1]
}

// Of returns those of its own parts that are of a kind.
func (p Part) Of(kind Kind) (parts []Part) {
	for _, part := range p.Parts {
		if part.Kind == kind {
			parts = append(parts, part)
		}
	}
	return parts
}
