package binder

import (
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
)

// scope is the relations whose columns a name may mean, and behind them those of enclosing blocks.
type scope struct {
	block     *block
	relations []*relation
	parent    *scope
}

// relation is an item of FROM, or the merged columns of a USING.
type relation struct {
	// name is empty when its columns cannot be qualified.
	name string
	// number is its place in the order in which its block's relations were made.
	number int
	// For a table, columns get their ids when they are first mentioned.
	scan   *operators.Scan
	schema []catalog.Column
	// names and cols describe any other relation. For a table, names renames the first columns.
	names []string
	cols  operators.ColList
	// merged marks the columns that a USING hides from unqualified names and from *.
	merged map[int]bool
	// ordinals indexes a wide relation's names.
	ordinals map[string]int
}

const (
	// wideRelation is the width from which names are found through an index.
	wideRelation = 64
	missing      = -1
	repeated     = -2
)

func (r *relation) width() int { return max(len(r.schema), len(r.cols)) }

func (r *relation) columnName(ordinal int) string {
	if ordinal < len(r.names) {
		return r.names[ordinal]
	}
	return r.schema[ordinal].Name
}

// alias returns a table column's second name, or "", which is no name.
func (r *relation) alias(ordinal int) string {
	if ordinal < len(r.names) {
		return ""
	}
	return r.schema[ordinal].Alias
}

func (r *relation) column(ordinal int) operators.ColID {
	if r.scan == nil {
		return r.cols[ordinal]
	}
	col := r.scan.Table.Column(ordinal)
	r.scan.Cols = r.scan.Cols.Add(col)
	return col
}

// find returns the ordinal of a name, or missing or repeated.
func (r *relation) find(name string, anyCase bool) int {
	if r.width() >= wideRelation && !anyCase {
		return r.findIndexed(name)
	}
	found := missing
	for i := range r.width() {
		if own := r.columnName(i); own == name || r.alias(i) == name || anyCase && strings.EqualFold(own, name) {
			if found != missing {
				return repeated
			}
			found = i
		}
	}
	return found
}

func (r *relation) findIndexed(name string) int {
	if r.ordinals == nil {
		r.ordinals = make(map[string]int, r.width())
		for i := range r.width() {
			if _, seen := r.ordinals[r.columnName(i)]; seen {
				r.ordinals[r.columnName(i)] = repeated
			} else {
				r.ordinals[r.columnName(i)], r.ordinals[r.alias(i)] = i, i
			}
		}
	}
	if ordinal, ok := r.ordinals[name]; ok {
		return ordinal
	}
	return missing
}

// place is a column of a relation. Its relation is nil when there is none.
type place struct {
	relation *relation
	ordinal  int
}

// findColumn looks for an unqualified name among some relations.
func findColumn(relations []*relation, name ast.Name, anyCase bool) place {
	var found place
	for _, r := range relations {
		ordinal := r.find(name.Text, anyCase)
		if ordinal == missing || r.merged[ordinal] {
			continue
		}
		if ordinal == repeated || found.relation != nil {
			panic(ambiguousColumn(name, found.relation, r))
		}
		found = place{r, ordinal}
	}
	return found
}

// findRelation looks for a qualifier, from the innermost scope outwards.
func (b *binder) findRelation(name string, pos int) (*relation, *block) {
	for _, anyCase := range [...]bool{false, true} {
		for s := b.scope; s != nil; s = s.parent {
			for _, r := range s.relations {
				if r.name == name || anyCase && strings.EqualFold(r.name, name) {
					return r, s.block
				}
			}
		}
	}
	panic(b.unknownQualifier(name, pos))
}

// column binds a column's name. An unquoted name that matches nothing exactly may match in another
// case, since files often have names with capitals.
func (b *binder) column(c *ast.Column) operand {
	if c.Table != "" {
		return b.qualifiedColumn(c)
	}
	for _, anyCase := range [...]bool{false, true} {
		for s := b.scope; s != nil && (!anyCase || !c.Quoted); s = s.parent {
			if found := findColumn(s.relations, c.Name, anyCase); found.relation != nil {
				return b.read(s.block, found, c.Pos())
			}
		}
		if b.block.clause == inOrderBy {
			if i := b.findTarget(c.Name); i != missing {
				// The select list has already been told of the operand, so it cannot be moved.
				if o := b.block.targets[i].operand; o.scalar == nil || !o.scalar.Volatile() {
					return o
				}
				panic(diagnose.Unsupported(c.Pos(), "a volatile output column inside an ORDER BY expression"))
			}
		}
	}
	panic(b.unknownColumn(c))
}

func (b *binder) qualifiedColumn(c *ast.Column) operand {
	r, owner := b.findRelation(c.Table, c.Pos())
	ordinal := r.find(c.Text, false)
	if ordinal == missing && !c.Quoted {
		ordinal = r.find(c.Text, true)
	}
	switch ordinal {
	case missing:
		panic(b.unknownColumn(c))
	case repeated:
		panic(ambiguousColumn(c.Name, nil, r))
	}
	return b.read(owner, place{r, ordinal}, c.Pos())
}

func (b *binder) read(owner *block, at place, pos int) operand {
	col := at.relation.column(at.ordinal)
	b.mention(reference{block: owner, relation: at.relation, col: col, pos: pos})
	return computed(b.q.Col(col), pos)
}
