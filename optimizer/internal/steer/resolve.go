package steer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/operators"
)

// unnamed is the member of a set of tables that stands for all that no hint names.
const unnamed = joinorder.MaxRelations - 1

// Hints are a query's hints, with their tables found.
type Hints struct {
	all []*Hint
	// numbers holds the member of a set that stands for each table that a hint names.
	numbers map[*operators.TableRef]int
}

// join is a join that a hint is about. Outer is empty unless the hint says which side is which.
type join struct{ tables, outer joinorder.Set }

// Resolve finds the tables that hints name.
func Resolve(q *operators.Query, all []*Hint) *Hints {
	hints := &Hints{all: all, numbers: map[*operators.TableRef]int{}}
	names := tableNames(q)
	type subject struct {
		kind   kind
		tables joinorder.Set
	}
	latest := map[subject]*Hint{}
	for _, h := range all {
		if h.Problem != "" {
			continue
		}
		hints.find(h, names, h.args)
		if h.Problem != "" || h.kind == notMethod {
			continue
		}
		if earlier := latest[subject{h.kind, h.tables}]; earlier != nil {
			earlier.Problem = h.Text + " replaces it"
		}
		latest[subject{h.kind, h.tables}] = h
	}
	return hints
}

// find returns the tables in a list, and notes the joins that it makes.
func (hs *Hints) find(h *Hint, names map[string]*operators.TableRef, list []*item) (tables joinorder.Set) {
	top := list[0] == h.args[0]
	for i, it := range list {
		before := tables
		if it.name == "" {
			tables = tables.Union(hs.find(h, names, it.list))
		} else {
			tables = tables.Union(hs.table(h, names, it))
		}
		switch {
		case i == 0:
		case !top:
			h.joins = append(h.joins, join{tables, before})
		case h.kind == leading || i == len(list)-1:
			h.joins = append(h.joins, join{tables: tables})
		}
	}
	return tables
}

func (hs *Hints) table(h *Hint, names map[string]*operators.TableRef, it *item) joinorder.Set {
	ref := names[it.name]
	if ref == nil && !it.quoted {
		ref = names[strings.ToLower(it.name)]
	}
	if ref == nil {
		h.Problem = noSuchTable(it.name, names)
		return joinorder.Set{}
	}
	if second := names[ref.Alias+"_1"]; names[ref.Alias] == ref && second != nil && second.Alias == ref.Alias {
		h.ambiguous = ref.Alias
	}
	if _, ok := hs.numbers[ref]; !ok {
		if len(hs.numbers) == unnamed {
			h.Problem = fmt.Sprintf("hints can name at most %d tables", unnamed)
			return joinorder.Set{}
		}
		hs.numbers[ref] = len(hs.numbers)
	}
	table := joinorder.Single(hs.numbers[ref])
	if h.tables.Intersects(table) {
		h.Problem = fmt.Sprintf("it names %s twice", it.name)
	}
	h.tables = h.tables.Union(table)
	return table
}

func noSuchTable(name string, names map[string]*operators.TableRef) string {
	known := slices.Sorted(maps.Keys(names))
	problem := fmt.Sprintf("the query reads no table as %q", name)
	for _, alias := range known {
		if names[alias].Table.Schema().Name == name {
			return problem + "; use its alias, " + alias
		}
	}
	if near := spelling.Nearest(name, known); near != "" {
		problem += "; did you mean " + near + "?"
	}
	return problem
}

// tableNames names each mention of a table by its alias. Later mentions under one alias are
// alias_1, alias_2 and so on.
func tableNames(q *operators.Query) map[string]*operators.TableRef {
	var refs []*operators.TableRef
	for stack := []*operators.Node{q.Root}; len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], node.Inputs...)
		if scan, ok := node.Op.(*operators.Scan); ok {
			refs = append(refs, scan.Table)
		}
	}
	slices.SortFunc(refs, func(a, b *operators.TableRef) int { return a.Index() - b.Index() })
	names := map[string]*operators.TableRef{}
	var repeated []*operators.TableRef
	for _, ref := range slices.Compact(refs) {
		if names[ref.Alias] == nil {
			names[ref.Alias] = ref
		} else {
			repeated = append(repeated, ref)
		}
	}
	last := map[string]int{}
	for _, ref := range repeated {
		name := ref.Alias
		for names[name] != nil {
			last[ref.Alias]++
			name = fmt.Sprintf("%s_%d", ref.Alias, last[ref.Alias])
		}
		names[name] = ref
	}
	return names
}

// Shapes returns the hints that rule plans out, those on the order of joins first.
func (hs *Hints) Shapes() []*Hint {
	shapes := slices.DeleteFunc(slices.Clone(hs.all), func(h *Hint) bool { return h.Problem != "" || h.kind == rows })
	slices.SortStableFunc(shapes, func(a, b *Hint) int { return int(min(a.kind, method)) - int(min(b.kind, method)) })
	return shapes
}
