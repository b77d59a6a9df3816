package redraw

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// pool holds a domain's distinct values in ascending order, or evenly spaced ones if there are many.
type pool struct {
	values   []string
	complete bool
}

const mostValues = 4096

// poolOf reads a domain's values. Of a table that another of the query's refers to, only the rows that
// are referred to count: most of a calendar's years have no sales.
func (r *Redrawer) poolOf(ctx context.Context, d domain, tables []catalog.Table) (*pool, error) {
	value := quoteName(d.column)
	switch {
	case d.prefix > 0:
		value = fmt.Sprintf("left(%s, %d)", value, d.prefix)
	case d.kind == calendar:
		value += "::date"
	}
	query := fmt.Sprintf("SELECT DISTINCT %[1]s FROM %[2]s WHERE %[1]s IS NOT NULL%[3]s ORDER BY 1", value, quoteName(d.table), referred(d.table, tables))
	if known := r.pools[query]; known != nil {
		return known, nil
	}
	result, err := r.db.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	stride := result.Len()/mostValues + 1
	p := &pool{complete: stride == 1}
	i := 0
	for row := range result.Rows() {
		if i%stride == 0 || i == result.Len()-1 {
			p.values = append(p.values, row[0].String())
		}
		i++
	}
	r.pools[query] = p
	return p, nil
}

// referred returns the conjunct that keeps the rows of a table to which the largest of the others refers, if any does.
func referred(name string, tables []catalog.Table) (conjunct string) {
	parent := tables[slices.IndexFunc(tables, func(t catalog.Table) bool { return t.Schema().Name == name })].Schema()
	most := 0.0
	for _, table := range tables {
		child, statistics := table.Schema(), table.Statistics()
		for _, key := range child.ForeignKeys {
			if key.Parent == name && child != parent && len(key.Columns) == 1 && statistics != nil && statistics.Rows > most {
				most = statistics.Rows
				conjunct = fmt.Sprintf(" AND %s IN (SELECT %s FROM %s)",
					quoteName(parent.Columns[key.ParentColumns[0]].Name), quoteName(child.Columns[key.Columns[0]].Name), quoteName(child.Name))
			}
		}
	}
	return conjunct
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// number returns the constant as a number, which for a date counts days.
func (c constant) number() (*big.Rat, bool) { return numberOf(c.text, c.domain.kind) }

func numberOf(text string, k kind) (*big.Rat, bool) {
	switch k {
	case numeric:
		if _, err := types.Parse(text, types.Float64); err == nil {
			return new(big.Rat).SetString(text)
		}
	case calendar:
		day, _ := splitDay(text)
		date, err := types.Parse(day, types.Date)
		if err == nil {
			return big.NewRat(date.Int(), 1), true
		}
	}
	return nil, false
}

// splitDay parts a timestamp into its date and the rest.
func splitDay(text string) (day, rest string) {
	if at := strings.IndexAny(text, " T"); at >= 0 {
		return text[:at], text[at:]
	}
	return text, ""
}

// shifted returns the text of the constant plus a number.
func (c constant) shifted(by *big.Rat) string {
	n, _ := c.number()
	n.Add(n, by)
	if c.domain.kind == calendar {
		_, clock := splitDay(c.text)
		return types.NewDate(int32(n.Num().Int64())).String() + clock
	}
	places, _ := n.FloatPrec()
	_, written, _ := strings.Cut(c.text, ".")
	return n.FloatString(max(places, len(written)))
}

// literal returns a value as SQL in the constant's place.
func (c constant) literal(value string) string {
	if c.quoted {
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return value
}
