package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// joinUsing builds a USING or NATURAL join. Its merged columns become a relation with no name, which
// comes first under * and hides the columns that it merges.
func (b *binder) joinUsing(j *joining) *operators.Node {
	here := b.block
	lefts, rights := here.relations[j.leftStart:j.rightStart], here.relations[j.rightStart:]
	names := j.Using
	if j.Natural {
		names = commonNames(lefts, rights, j.At)
	}
	merged := &relation{number: here.nextRelation}
	var tests []*operators.Scalar
	var p projector
	for _, name := range names {
		if slices.Contains(merged.names, name.Text) {
			panic(duplicateColumn(name))
		}
		left, right := b.usingColumn(lefts, name, "left"), b.usingColumn(rights, name, "right")
		common := b.commonType("JOIN USING", []operand{left, right})
		tests = append(tests, b.compare(left, types.Equal, right, name.Pos()))
		value := b.as(left, common)
		switch j.Kind {
		case "right":
			value = b.as(right, common)
		case "full":
			value = b.q.Scalar(&operators.Coalesce{}, value, b.as(right, common))
		}
		merged.names, merged.cols = append(merged.names, name.Text), append(merged.cols, b.project(&p, value, name.Text))
	}
	here.nextRelation++
	here.relations = slices.Insert(here.relations, j.leftStart, merged)
	return p.over(j.node(operators.NewConds(tests...)))
}

// usingColumn finds a column on one side of a join, and hides it.
func (b *binder) usingColumn(relations []*relation, name ast.Name, side string) operand {
	found := findColumn(relations, name, false)
	if found.relation == nil && !name.Quoted {
		found = findColumn(relations, name, true)
	}
	if found.relation == nil {
		panic(diagnose.At(name.Pos(), types.UndefinedColumn, "column %q of USING does not exist on the %s side of the join", name.Text, side).
			Hint(diagnose.Suggest(name.Text, visibleNames(relations))))
	}
	if found.relation.merged == nil {
		found.relation.merged = map[int]bool{}
	}
	found.relation.merged[found.ordinal] = true
	return computed(b.q.Col(found.relation.column(found.ordinal)), name.Pos())
}

func commonNames(lefts, rights []*relation, at ast.At) []ast.Name {
	var names []ast.Name
	for _, text := range visibleNames(lefts) {
		if name := (ast.Name{At: at, Text: text, Quoted: true}); findColumn(rights, name, false).relation != nil {
			names = append(names, name)
		}
	}
	return names
}

func visibleNames(relations []*relation) []string {
	var names []string
	for _, r := range relations {
		for i := range r.width() {
			if !r.merged[i] {
				names = append(names, r.columnName(i))
			}
		}
	}
	return names
}
