// Package ruledsl is what a tool needs of Riffle's rule language, which docs/rule-language.md
// describes: its standard layout, and its errors. Package gen checks the language and compiles it to Go.
//
// The syntax tree is internal, so that the language can grow.
package ruledsl

import "github.com/riffle/riffle/internal/rulelang"

// Error is a mistake in a .rules file. Its Pos has the file, line and column, and its Message says what is wrong.
type Error = rulelang.Error

// Format returns a .rules file in the standard layout. It changes only white space, and keeps
// comments and the line breaks within a clause. Its error is an *Error.
func Format(name string, source []byte) ([]byte, error) { return rulelang.Format(name, source) }
