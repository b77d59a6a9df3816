package tiny

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Fill draws new rows, about size for each table. They take so few values that they often match
// and repeat, and some tables are left empty. With zeros, the number 0 is more often among them.
func (d *Database) Fill(random *rand.Rand, size int, zeros bool) {
	// Each database has its own share of NULLs and its own few values.
	nullPercent, first, width := []int{0, 10, 20, 35}[random.IntN(4)], random.IntN(3), 1+random.IntN(4)
	// A zero shows a mistake only where the query as written does not trip over another.
	zeros = zeros && random.IntN(2) == 0
	if zeros {
		first, nullPercent = 1, max(nullPercent, 20)
	}
	// Texts that are nearly equal show a mistake only together.
	var texts []string
	if random.IntN(4) == 0 {
		texts = nearTexts[random.IntN(len(nearTexts))]
	}
	for _, t := range d.Used {
		if t.domains == nil {
			t.domains = d.domainsOf(t.schema)
		}
		t.rows = make([][]types.Value, 1+random.IntN(size))
		if random.IntN(12) == 0 {
			t.rows = nil
		}
		zeroed := -1
		if zeros {
			zeroed = random.IntN(4)
		}
		for i := range t.rows {
			t.rows[i] = make([]types.Value, len(t.domains))
			for j, domain := range t.domains {
				switch {
				case len(domain) == 0 || random.IntN(100) < nullPercent && !t.Required(j):
				case j == zeroed && random.IntN(3) > 0:
					t.rows[i][j] = domain[0]
				case texts != nil && t.schema.Columns[j].Type == types.Text:
					t.rows[i][j] = storedText(t.schema.Columns[j], texts[random.IntN(len(texts))])
				case random.IntN(4) == 0:
					t.rows[i][j] = domain[random.IntN(len(domain))]
				default:
					t.rows[i][j] = domain[(first+random.IntN(width))%len(domain)]
				}
			}
		}
		t.spreadKeys()
		d.refer(t, random)
		t.sort()
	}
	d.Repair()
}

// Each list of nearTexts differs only in case, in a blank, or at one end of a long text.
var nearTexts = [][]string{{"a", "A", "a "}, {"a text of some length 1", "a text of some length 2", "b text of some length 1"}}

// storedText returns as much of a text as a column holds.
func storedText(column catalog.Column, text string) types.Value {
	if column.MaxLength > 0 {
		text = text[:min(len(text), column.MaxLength)]
	}
	if column.TextKind == catalog.Char {
		text = strings.TrimRight(text, " ")
	}
	return types.NewText(text)
}

// spreadKeys gives a row whose key is taken a free one, since Repair would drop it.
func (t *Table) spreadKeys() {
	for _, key := range t.schema.Keys {
		last := key.Columns[len(key.Columns)-1]
		for i, row := range t.rows {
			for _, value := range t.domains[last] {
				if !Found(row, key.Columns, t.rows[:i], key.Columns) {
					break
				}
				row[last] = value
			}
		}
	}
}

// Found reports whether some of a row's values, none NULL, are those that one of rows has at other places.
func Found(row []types.Value, ordinals []int, rows [][]types.Value, at []int) bool {
	return slices.ContainsFunc(rows, func(other []types.Value) bool {
		return slices.EqualFunc(ordinals, at, func(i, j int) bool {
			return !row[i].IsNull() && !other[j].IsNull() && types.Compare(row[i], other[j]) == 0
		})
	})
}

// refer gives rows a parent, since Repair drops those that have none.
func (d *Database) refer(t *Table, random *rand.Rand) {
	for _, key := range t.schema.ForeignKeys {
		parents := d.find(key.Parent).rows
		for _, row := range t.rows {
			if len(parents) == 0 || row[key.Columns[0]].IsNull() {
				continue
			}
			parent := parents[random.IntN(len(parents))]
			for i, ordinal := range key.Columns {
				if value, err := types.Cast(parent[key.ParentColumns[i]], t.schema.Columns[ordinal].Type); err == nil {
					row[ordinal] = value
				}
			}
		}
	}
}

func (t *Table) sort() {
	for _, ordinal := range t.sorted {
		values := make([]types.Value, len(t.rows))
		for i, row := range t.rows {
			values[i] = row[ordinal]
		}
		// Repair drops a row with a NULL here.
		if slices.ContainsFunc(values, types.Value.IsNull) {
			continue
		}
		slices.SortStableFunc(values, types.Compare)
		for i, row := range t.rows {
			row[ordinal] = values[i]
		}
	}
}

// Repair drops the rows that break a constraint.
func (d *Database) Repair() {
	for dropped := true; dropped; {
		dropped = false
		for _, t := range d.Used {
			kept := make([][]types.Value, 0, len(t.rows))
			for _, row := range t.rows {
				if d.admits(t, kept, row) {
					kept = append(kept, row)
				}
			}
			dropped, t.rows = dropped || len(kept) < len(t.rows), kept
		}
	}
}

func (d *Database) admits(t *Table, earlier [][]types.Value, row []types.Value) bool {
	hasNull := func(ordinals []int) bool {
		return slices.ContainsFunc(ordinals, func(ordinal int) bool { return row[ordinal].IsNull() })
	}
	for ordinal, value := range row {
		if value.IsNull() && t.Required(ordinal) {
			return false
		}
	}
	return !slices.ContainsFunc(t.schema.Keys, func(key catalog.Key) bool { return Found(row, key.Columns, earlier, key.Columns) }) &&
		!slices.ContainsFunc(t.schema.ForeignKeys, func(key catalog.ForeignKey) bool {
			parent := d.find(key.Parent)
			return !hasNull(key.Columns) && !Found(row, key.Columns, parent.rows, key.ParentColumns)
		})
}

func (d *Database) domainsOf(schema *catalog.Schema) [][]types.Value {
	domains := make([][]types.Value, len(schema.Columns))
	for i, column := range schema.Columns {
		add := func(v types.Value, err error) {
			fits := column.MaxLength == 0 || len(v.Text()) <= column.MaxLength
			if err == nil && !v.IsNull() && fits && !slices.Contains(domains[i], v) {
				domains[i] = append(domains[i], v)
			}
		}
		for _, v := range SmallValues(column.Type) {
			add(v, nil)
		}
		for _, constant := range d.constants {
			if kind := (types.Type{Kind: constant.Kind()}); kind.Kind != column.Type.Kind && (!kind.IsNumeric() || !column.Type.IsNumeric()) {
				continue
			}
			add(types.Cast(constant, column.Type))
			for _, step := range []float64{-1, 1} {
				if x, ok := constant.AsFloat(); ok {
					add(types.Parse(strconv.FormatFloat(max(x+step, 0), 'f', -1, 64), column.Type))
				}
				if constant.Kind() == types.KindDate {
					add(types.NewDate(int32(constant.Int())+int32(step)), nil)
				}
			}
		}
	}
	return domains
}

// SmallValues returns a few values of a type, the plainest first.
func SmallValues(t types.Type) (values []types.Value) {
	for _, text := range smallTexts(t) {
		v, err := types.Parse(text, t)
		if err == nil && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

func smallTexts(t types.Type) []string {
	switch {
	case t == types.Numeric:
		return []string{"0", "1", "2", "1.0", "1.5", "4", "-1"}
	case t.IsNumeric():
		return []string{"0", "1", "2", "3", "1.5", "4", "-1"}
	case t == types.Bool:
		return []string{"true", "false"}
	case t == types.Time:
		return []string{"00:00", "09:00", "10:00", "12:30", "24:00"}
	case t == types.UUID:
		return []string{strings.Repeat("0", 32), strings.Repeat("1", 32), strings.Repeat("a", 32), strings.Repeat("f", 32)}
	case t.HasDate():
		return []string{"2020-01-01", "2020-01-02", "2020-01-03", "2020-01-04", "2020-01-05", "2020-01-02 12:00:00", "12020-01-01"}
	case t == types.Interval:
		return []string{"0 days", "1 day", "24 hours", "1 month"}
	}
	return []string{"a", "ab", "b", "1", ""}
}
