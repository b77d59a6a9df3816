package experiment

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
)

// Folder is a workload in files.
type Folder struct {
	// Queries holds a NAME.sql for each. Answers, if set, may hold the result of each in NAME.csv.
	Queries, Answers string
	// Spelling gives the queries' encoding.
	Spelling files.Options
}

// Read returns the query in one of the Files. It has its Name even after an error.
func (f Folder) Read(file string) (Query, error) {
	name := strings.TrimSuffix(file, filepath.Ext(file))
	text, err := readQueryFile(filepath.Join(f.Queries, file), f.Spelling)
	check := func(results []*riffle.Result) (bool, error) { return checkAnswers(f.Answers, name, results) }
	return Query{Name: name, Text: text, Check: check}, err
}

// Files lists the .sql files, with 2.sql before 10.sql.
func (f Folder) Files() ([]string, error) {
	entries, err := os.ReadDir(f.Queries)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".sql") && name != "schema.sql" && name[0] != '.' {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s holds no .sql file", f.Queries)
	}
	slices.SortStableFunc(names, func(a, b string) int {
		aStem, aNumber := firstNumber(a)
		bStem, bNumber := firstNumber(b)
		return cmp.Or(cmp.Compare(aStem, bStem), cmp.Compare(len(aNumber), len(bNumber)), cmp.Compare(aNumber, bNumber))
	})
	return names, nil
}

func firstNumber(name string) (before, number string) {
	const digits = "0123456789"
	at := strings.IndexAny(name, digits)
	if at < 0 {
		return name, ""
	}
	return name[:at], strings.TrimLeft(name[at:len(name)-len(strings.TrimLeft(name[at:], digits))], "0")
}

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
