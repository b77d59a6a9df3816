package files

import (
	"fmt"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// columnNames turns a file's names into distinct ones in lower case, which SQL can use without quotes.
// A name that is like that already is never given to another column, so ID,id becomes id_2,id.
func columnNames(header []string) []string {
	names := make([]string, len(header))
	// last holds, for each name that is taken, the last number that was put after it.
	last := map[string]int{}
	for i, name := range header {
		if name != "" && name == strings.ToLower(strings.TrimSpace(name)) && last[name] == 0 {
			names[i], last[name] = name, 1
		}
	}
	for i, written := range header {
		if names[i] != "" {
			continue
		}
		base := strings.ToLower(strings.TrimSpace(written))
		if base == "" {
			base = fmt.Sprintf("column%d", i+1)
		}
		for names[i] = base; last[names[i]] > 0; {
			last[base]++
			names[i] = fmt.Sprintf("%s_%d", base, last[base])
		}
		last[names[i]] = 1
	}
	return names
}

// alias returns a column's name as its file spells it, if that has capitals.
func alias(written, name string) string {
	written = strings.TrimSpace(written)
	if written != name && strings.ToLower(written) != written {
		return written
	}
	return ""
}

// nameIndex finds the columns of a header.
type nameIndex struct{ exact, folded map[string]int }

func indexNames(header []string) nameIndex {
	index := nameIndex{make(map[string]int, len(header)), make(map[string]int, len(header))}
	for i, name := range columnNames(header) {
		if _, repeated := index.exact[header[i]]; !repeated {
			index.exact[header[i]] = i
		}
		index.folded[name] = i
	}
	return index
}

// find looks for the exact name, or else for it in any case.
func (index nameIndex) find(name string) (position int, ok bool) {
	position, ok = index.exact[name]
	if !ok {
		position, ok = index.folded[strings.ToLower(name)]
	}
	return position, ok
}

// matchColumns finds each wanted column in a header.
func matchColumns(header []string, wanted []catalog.Column) ([]int, *types.Error) {
	index, positions, used := indexNames(header), make([]int, len(wanted)), make([]bool, len(header))
	for i, column := range wanted {
		position, ok := index.find(column.Name)
		if !ok || used[position] {
			return nil, missingColumn(header, column.Name)
		}
		positions[i], used[position] = position, true
	}
	return positions, nil
}

func missingColumn(header []string, name string) *types.Error {
	return hinted(types.Errorf(types.UndefinedColumn, "the file has no column %q", name), "its columns are %s", strings.Join(header, ", "))
}
