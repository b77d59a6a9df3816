package tpch

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
)

const (
	answersVersion = 1
	// tolerance compares numbers to nine digits.
	tolerance = 1e-9
)

// answerFiles has a file for each scale, written by bench/cmd/answers.
//
//go:embed answers/*.json.gz
var answerFiles embed.FS

// answer is a query's rows as text, with nil for NULL.
type answer [][]*string

// sortColumns lists the output columns by which each query is ordered.
var sortColumns = [Queries + 1][]int{
	1: {0, 1}, 2: {0, 2, 1, 3}, 3: {1, 2}, 4: {0}, 5: {1}, 7: {0, 1, 2}, 8: {0}, 9: {0, 1}, 10: {2}, 11: {1}, 12: {0},
	13: {0, 1}, 15: {0}, 16: {0, 1, 2, 3}, 18: {3, 4}, 20: {0}, 21: {0, 1}, 22: {0},
}

// Check compares a query's rows with the reference answer: numbers to nine digits, and tied rows in
// any order. There are answers for seed 0 at scales 0.01, 0.1 and 1; for others, checked is false.
func Check(number int, scale float64, seed uint64, rows [][]types.Value) (checked bool, err error) {
	if err := checkNumber(number); err != nil {
		return false, err
	}
	if !HasAnswers(scale, seed) {
		return false, nil
	}
	want, err := readAnswer(number, scale)
	if err != nil {
		return false, err
	}
	if err := want.compare(rows, sortColumns[number]); err != nil {
		return true, fmt.Errorf("wrong answer to Q%d: %w", number, err)
	}
	return true, nil
}

// HasAnswers reports whether Check has answers for a scale and seed.
func HasAnswers(scale float64, seed uint64) bool {
	return seed == 0 && slices.Contains([]float64{0.01, 0.1, 1}, scale)
}

func readAnswer(number int, scale float64) (answer, error) {
	packed, err := answerFiles.ReadFile(fmt.Sprintf("answers/sf%v.json.gz", scale))
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	// The file is a sequence of JSON values: the version, then each query's rows.
	decoder := json.NewDecoder(text)
	var header struct{ Version int }
	if err := decoder.Decode(&header); err != nil || header.Version != answersVersion {
		return nil, fmt.Errorf("the answers for scale %v are not of version %d", scale, answersVersion)
	}
	var raw json.RawMessage
	for range number {
		if err := decoder.Decode(&raw); err != nil {
			return nil, err
		}
	}
	var rows answer
	return rows, json.Unmarshal(raw, &rows)
}

func (a answer) compare(rows [][]types.Value, sortedBy []int) error {
	if len(rows) != len(a) {
		return fmt.Errorf("it has %d rows, and should have %d", len(rows), len(a))
	}
	for i, row := range rows {
		if len(row) != len(a[i]) {
			return fmt.Errorf("it has %d columns, and should have %d", len(row), len(a[i]))
		}
		match := i
		for !sameRow(row, a[match]) {
			match++
			if match == len(a) || !tied(a[i], a[match], sortedBy) {
				return fmt.Errorf("row %d is %v, and should be %s", i+1, row, describe(a[i]))
			}
		}
		a[i], a[match] = a[match], a[i]
	}
	return nil
}

func tied(a, b []*string, sortedBy []int) bool {
	return !slices.ContainsFunc(sortedBy, func(i int) bool { return describe(a[i:i+1]) != describe(b[i:i+1]) })
}

func sameRow(row []types.Value, want []*string) bool {
	return slices.EqualFunc(row, want, func(value types.Value, text *string) bool {
		if value.IsNull() || text == nil {
			return value.IsNull() && text == nil
		}
		if value.Kind() < types.KindInt16 || value.Kind() > types.KindFloat64 {
			return value.String() == *text
		}
		got, _ := value.AsFloat()
		number, err := strconv.ParseFloat(*text, 64)
		return err == nil && math.Abs(got-number) <= tolerance*math.Abs(number)
	})
}

func describe(row []*string) string {
	cells := make([]string, len(row))
	for i, text := range row {
		cells[i] = "NULL"
		if text != nil {
			cells[i] = *text
		}
	}
	return "[" + strings.Join(cells, " ") + "]"
}
