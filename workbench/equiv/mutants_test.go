package equiv_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/sql/outline"
)

// edit replaces a stretch of a query.
type edit struct {
	start, end int
	text       string
}

var swaps = map[string][]string{
	"=": {"<>", "<=", ">="}, "<>": {"="}, "<": {"<=", ">"}, "<=": {"<", "="}, ">": {">=", "<"}, ">=": {">", "="},
	"+": {"-"}, "-": {"+"}, "*": {"+"}, "/": {"*"}, "and": {"OR"}, "or": {"AND"}, "not": {""}, "distinct": {""}, "all": {""},
	"like": {"NOT LIKE"}, "in": {"NOT IN"}, "exists": {"NOT EXISTS"}, "between": {"NOT BETWEEN"}, "union": {"UNION ALL", "EXCEPT"},
	"left": {"", "FULL"}, "full": {"LEFT"}, "right": {"LEFT"}, "join": {"LEFT JOIN"}, "desc": {"ASC"}, "asc": {"DESC"},
	"sum": {"max", "avg"}, "avg": {"sum", "min"}, "min": {"max"}, "max": {"min"}, "count": {"max"},
	"rank": {"dense_rank", "row_number"}, "dense_rank": {"rank"}, "row_number": {"rank"}, "upper": {"lower"}, "lower": {"upper"},
}

// mutantsOf returns a query with each small change, in a random order. Some are not valid.
func mutantsOf(query string, random *rand.Rand) (mutants []string) {
	parts, err := sql.Outline(query)
	if err != nil {
		return nil
	}
	for _, e := range editsOf(query, parts[0]) {
		mutants = append(mutants, query[:e.start]+e.text+query[e.end:])
	}
	random.Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	return mutants
}

func editsOf(query string, part outline.Part) (edits []edit) {
	var texts []string
	switch part.Kind {
	case outline.Token:
		texts = swaps[part.Word]
	case outline.Literal:
		texts = otherLiterals(query[part.Start:part.End])
	case outline.Clause:
		if slices.Contains([]string{"where", "having", "limit"}, part.Word) {
			texts = []string{""}
		}
	case outline.Select:
		edits = append(edits, edit{part.Parts[0].End, part.Parts[0].End, " DISTINCT"})
	case outline.Logic:
		for i := 2; i < len(part.Parts); i += 2 {
			edits = append(edits, edit{part.Parts[i-1].Start, part.Parts[i].End, ""})
		}
	}
	for _, text := range texts {
		edits = append(edits, edit{part.Start, part.End, text})
	}
	for _, inner := range part.Parts {
		edits = append(edits, editsOf(query, inner)...)
	}
	return edits
}

var date = regexp.MustCompile(`^'\d{4}-\d\d-\d\d'$`)

func otherLiterals(literal string) []string {
	if x, err := strconv.ParseFloat(literal, 64); err == nil {
		return []string{strconv.FormatFloat(x+1, 'f', -1, 64), strconv.FormatFloat(x*2, 'f', -1, 64)}
	}
	switch {
	case date.MatchString(literal):
		return []string{literal[:9] + "15'"}
	case strings.Contains(literal, "%"):
		return []string{strings.Replace(literal, "%", "", 1), "'%" + literal[1:]}
	}
	return []string{literal[:len(literal)-1] + "1'"}
}
