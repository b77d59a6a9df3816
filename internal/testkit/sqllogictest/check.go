package sqllogictest

import (
	"crypto/md5"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
)

// Check returns an error if the outcome of running the record is not the expected one.
// Expected rows may be written one value a line, one row a line with tabs, or as a hash.
func (r *Record) Check(rows [][]types.Value, err error) error {
	switch {
	case r.Fails && err == nil:
		return fmt.Errorf("it succeeded, and should fail with %q", r.Message)
	case r.Fails && strings.Contains(err.Error(), r.Message):
		return nil
	case err != nil || !r.IsQuery:
		return err
	case len(rows) > 0 && len(rows[0]) != len(r.columns):
		return fmt.Errorf("got %d columns for %d", len(rows[0]), len(r.columns))
	}
	got := r.render(rows)
	var want []string
	for _, line := range r.expected {
		want = append(want, strings.Split(line, "\t")...)
	}
	if len(want) == 1 && strings.Contains(want[0], " values hashing to ") {
		got = []string{fmt.Sprintf("%d values hashing to %x", len(got), md5.Sum([]byte(strings.Join(got, "\n")+"\n")))}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("got %q\nwant %q", got, want)
	}
	return nil
}

// render returns the values as text, in the order that the record asks for.
func (r *Record) render(rows [][]types.Value) []string {
	texts := make([][]string, len(rows))
	for i, row := range rows {
		for j, v := range row {
			texts[i] = append(texts[i], renderValue(v, r.columns[j]))
		}
	}
	if r.sortMode == "rowsort" {
		slices.SortFunc(texts, slices.Compare)
	}
	values := slices.Concat(texts...)
	if r.sortMode == "valuesort" {
		slices.Sort(values)
	}
	return values
}

func renderValue(v types.Value, column byte) string {
	f, _ := v.AsFloat()
	switch numeric := (types.Type{Kind: v.Kind()}).IsNumeric(); {
	case numeric && column == 'R':
		return strconv.FormatFloat(f, 'f', 3, 64)
	case numeric && column == 'I' && v.Kind() != types.KindInt64:
		if whole := math.Trunc(f); whole != 0 {
			return strconv.FormatFloat(whole, 'f', 0, 64)
		}
		return "0"
	case v == types.NewText(""):
		return "(empty)"
	}
	return v.String()
}
