package cli

import (
	"regexp"
	"strings"

	"github.com/riffle/riffle/engine/files"
)

// rowCount matches the line with which the TPC-H kit's qgen ends a query, after its semicolon. Each
// database that the kit can be built for has its own words, and -1 stands for all the rows.
var rowCount = regexp.MustCompile(`(?i);\s*\n(?:limit|first|where rownum <=|set rowcount|--#SET ROWS_FETCH) (-?\d+);?(?:\s+go)?[ \t]*(?:\r?\n|$)`)

// readQueryFile returns a benchmark's file of SQL, with each of qgen's row counts as a LIMIT.
func readQueryFile(path string, options files.Options) (string, error) {
	text, err := options.ReadText(path)
	return rowCount.ReplaceAllStringFunc(text, func(found string) string {
		// Errors still give the file's line numbers.
		end := ";" + strings.Repeat("\n", strings.Count(found, "\n"))
		if rows := rowCount.FindStringSubmatch(found)[1]; rows[0] != '-' && rows != "0" {
			return " LIMIT " + rows + end
		}
		return end
	}), err
}
