// Package migrate updates SQL that an earlier release stored.
package migrate

import "regexp"

// imitatedType matches a quoted string or name, which stays, or else the name of time or uuid in a cast or before a literal.
var imitatedType = regexp.MustCompile(`(?i)'(?:[^']|'')*'|"[^"]*"|(::\s*)` + typeName + `|(\bas\s+)` + typeName + `(\s*\))|\b` + typeName + `(\s*'(?:[^']|'')*')`)

const typeName = `(?:time(?:\s+without\s+time\s+zone)?|uuid)\b`

// TypesAsText rewrites a query of a version 1 file, in which time and uuid were other names for text.
// The columns that were declared with them are stored as text, so its casts must say text too.
func TypesAsText(query string) string {
	return imitatedType.ReplaceAllStringFunc(query, func(found string) string {
		if found[0] == '\'' || found[0] == '"' {
			return found
		}
		return imitatedType.ReplaceAllString(found, "${1}${2}text${3}${4}")
	})
}
