package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/types"
)

// checkAnswers compares a file's first result with NAME.csv in dir, its second with NAME.2.csv,
// and so on, or with the same as .ans. It reports whether there was an answer for each.
func checkAnswers(dir, name string, results []*riffle.Result) (checked bool, err error) {
	if dir == "" {
		return false, nil
	}
	checked = len(results) > 0
	for i, result := range results {
		stem := filepath.Join(dir, name)
		if i > 0 {
			stem += fmt.Sprint(".", i+1)
		}
		path := stem + ".ans"
		if _, err := os.Stat(path); err != nil {
			path = stem + ".csv"
		}
		if err := checkAnswer(path, result); errors.Is(err, fs.ErrNotExist) {
			checked = false
		} else if err != nil {
			return true, fmt.Errorf("%s: %w", path, err)
		}
	}
	return checked, nil
}

func checkAnswer(path string, result *riffle.Result) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var want [][]types.Value
	for rest := string(text); rest != ""; {
		var record []types.Value
		record, rest = cutRecord(rest)
		if len(record) != len(result.Types) {
			return fmt.Errorf("row %d has %d columns, and the query gives %d", len(want)+1, len(record), len(result.Types))
		}
		want = append(want, record)
	}
	want = want[min(1, len(want)):] // the header
	for _, record := range want {
		for i, field := range record {
			record[i] = expectedValue(field, result.Types[i])
		}
	}
	return reference.CompareAnswer(result.Plan.Query, want, result.Values())
}

// expectedValue reads a field as a value of type t. One that is no such value stays as it is, and so matches nothing.
func expectedValue(field types.Value, t types.Type) types.Value {
	if t.IsNumeric() && !t.IsFloat() {
		// Casting would round away digits that the result lacks. Another system may give a float here.
		_, fraction, _ := strings.Cut(field.Text(), ".")
		if len(strings.TrimRight(fraction, "0")) > int(t.Scale) || t.IsInteger() && fraction != "" {
			t = types.Float64
		}
	}
	if v, err := types.Cast(field, t); err == nil {
		return v
	}
	return field
}

// cutRecord reads one line of CSV. Unlike encoding/csv, it tells NULL, which is an empty field or
// an empty line, from "".
func cutRecord(text string) (record []types.Value, rest string) {
	for {
		quoted, end := false, 0
		for ; end < len(text) && (quoted || text[end] != ',' && text[end] != '\n'); end++ {
			quoted = quoted != (text[end] == '"')
		}
		switch field := strings.TrimSuffix(text[:end], "\r"); {
		case field == "":
			record = append(record, types.Null)
		case field[0] == '"':
			record = append(record, types.NewText(strings.ReplaceAll(strings.TrimSuffix(field[1:], `"`), `""`, `"`)))
		default:
			record = append(record, types.NewText(field))
		}
		if end == len(text) || text[end] == '\n' {
			return record, text[min(end+1, len(text)):]
		}
		text = text[end+1:]
	}
}
