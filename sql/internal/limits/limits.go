// Package limits states how large a statement may be. The limits keep every recursion over a
// statement, here and in the optimizer, within bounds.
package limits

const (
	// StatementBytes bounds a statement's text, together with the text of each view at each use.
	StatementBytes = 32 << 20
	// Depth bounds the nesting of expressions, parentheses, joins and set operations.
	// A chain such as a + b + c nests; lists, and chains of AND, OR or one set operator, do not.
	Depth = 4000
	// QueryDepth bounds the nesting of subqueries and views.
	QueryDepth = 200
	// JoinTables bounds the tables in one FROM, and the subqueries in one SELECT.
	JoinTables = 500
	// Expansion bounds the tables and SELECTs of a statement in which each use of a view or WITH
	// query is written out.
	Expansion = 50000
	// RepeatedSize bounds an operand that BETWEEN, NULLIF and the like repeat. Nesting those
	// doubles an expression at each level.
	RepeatedSize = 20000
	// Columns bounds the columns of a table or a select list.
	Columns = 10000
	// GroupingSets bounds the sets of one GROUP BY.
	GroupingSets = 4096
	// Params is the highest parameter number.
	Params = 65535
)
