package files

import (
	"net/url"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/types"
)

// nullPartition is the value of a folder that holds the rows whose key is NULL.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partitionKey is a folder named key=value, which gives every row below it that value.
type partitionKey struct{ name, value string }

func parsePartition(folder string) (partitionKey, bool) {
	name, value, ok := strings.Cut(folder, "=")
	return partitionKey{unescape(name), unescape(value)}, ok && name != ""
}

// withKeyOf adds a folder's key, if it has one, to those of the folders around it.
func withKeyOf(keys []partitionKey, folder string) []partitionKey {
	if key, ok := parsePartition(folder); ok {
		return append(slices.Clip(keys), key)
	}
	return keys
}

// unescape keeps a % that begins no escape, as Hive does.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// partitionColumns gives each key the type that all its values have.
func partitionColumns(parts []*part) []catalog.Column {
	var columns []catalog.Column
	var surveys []spelling.Survey
	for _, p := range parts {
		for _, key := range p.keys {
			name := strings.ToLower(key.name)
			i := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name })
			if i < 0 {
				i, surveys = len(columns), append(surveys, spelling.Survey{})
				columns = append(columns, catalog.Column{Name: name, Alias: alias(key.name, name)})
			}
			surveyPartition(&surveys[i], key.value)
		}
	}
	for i := range columns {
		columns[i].Type = surveys[i].Type(spelling.DecimalPoint)
		if columns[i].Type == types.Unknown {
			columns[i].Type = types.Text
		}
	}
	return columns
}

// surveyPartition takes only what SQL reads as a value: programs write these names.
func surveyPartition(s *spelling.Survey, value string) {
	readsAs := func(t types.Type) bool { _, err := types.Parse(value, t); return err == nil }
	switch _, isBool := spelling.Bool([]byte(value)); {
	case value == nullPartition:
	case len(value) == 2 && value[0] == '0' && readsAs(types.Int64):
		// month=01 is a number.
		s.Add([]byte(value[1:]), 1, spelling.DecimalPoint)
	case isBool || readsAs(types.Float64) || readsAs(types.TimestampTZ):
		s.Add([]byte(value), 1, spelling.DecimalPoint|spelling.AnyOrder)
	default:
		s.AddText()
	}
}

// partitionValue returns the value that a file's folders give a column, if they do.
func (p *part) partitionValue(column catalog.Column) (value types.Value, ok bool, err error) {
	i := slices.IndexFunc(p.keys, func(key partitionKey) bool { return strings.EqualFold(key.name, column.Name) })
	if i < 0 || p.keys[i].value == nullPartition {
		return types.Null, i >= 0, nil
	}
	value, err = p.zone.Parse(p.keys[i].value, column.Type)
	return value, true, inFile(p.path+", column "+column.Name, err)
}
