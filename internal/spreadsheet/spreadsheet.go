// Package spreadsheet keeps text in a CSV file from running as a formula.
package spreadsheet

import "strings"

// Guard puts an apostrophe before text that a spreadsheet would evaluate. Quotes do not prevent that.
func Guard(text string) string {
	if rest := strings.TrimLeft(text, " \n"); rest != "" && strings.IndexByte("=+-@\t\r", rest[0]) >= 0 {
		return "'" + text
	}
	return text
}
