// Package sqllogictest reads and checks files in the format of SQLite's logic tests.
package sqllogictest

import (
	"fmt"
	"slices"
	"strings"
)

// engine is the name that skipif and onlyif test for.
const engine = "postgresql"

// Record is a statement or a query, with what it should do.
type Record struct {
	// Line is where the record starts, from 1.
	Line int
	SQL  string
	// IsQuery is set when the rows are to be checked.
	IsQuery bool
	// Fails is set when the record should give an error, whose message must contain Message.
	Fails   bool
	Message string

	// columns has a letter for each column: I for integer, R for real, T for text.
	columns  string
	sortMode string
	expected []string
}

// Parse returns the records that apply to PostgreSQL.
func Parse(text string) ([]Record, error) {
	var records []Record
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	skip := false
	for at := 0; at < len(lines); at++ {
		words := strings.Fields(lines[at])
		switch {
		case len(words) == 0 || words[0][0] == '#' || words[0] == "hash-threshold":
		case words[0] == "halt":
			if !skip {
				return records, nil
			}
			skip = false
		case len(words) > 1 && (words[0] == "skipif" || words[0] == "onlyif"):
			skip = skip || (words[1] == engine) == (words[0] == "skipif")
		case len(words) > 1 && (words[0] == "statement" || words[0] == "query"):
			body := lines[at+1:]
			if end := slices.Index(body, ""); end >= 0 {
				body = body[:end]
			}
			if !skip {
				records = append(records, newRecord(at+1, words, body))
			}
			at, skip = at+len(body), false
		default:
			return nil, fmt.Errorf("line %d: %q does not start a record", at+1, lines[at])
		}
	}
	return records, nil
}

func newRecord(line int, heading, body []string) Record {
	record := Record{Line: line, Fails: heading[1] == "error"}
	if record.Fails {
		record.Message = strings.Join(heading[2:], " ")
	} else if heading[0] == "query" {
		record.IsQuery, record.columns = true, heading[1]
		if len(heading) > 2 {
			record.sortMode = heading[2]
		}
	}
	if divider := slices.Index(body, "----"); divider >= 0 {
		body, record.expected = body[:divider], body[divider+1:]
	}
	record.SQL = strings.Join(body, "\n")
	return record
}
