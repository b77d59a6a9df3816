package unparse

import "github.com/riffle/riffle/operators"

// recursive writes a recursive query as a subquery with a WITH of its own, so that it may be correlated.
func (p *printer) recursive(node *operators.Node, op *operators.RecursiveUnion) *block {
	if p.dialect == Spark {
		panic(p.refuse("a recursive query"))
	}
	if len(op.Partition) > 0 {
		panic(p.refuse("a recursive query that a limit ends for each outer row"))
	}
	name, names := p.withName(), p.columnNames(op.Cols)
	p.recursions++
	seed := p.castToOwnTypes(node.Inputs[0].Inputs[0], op.Seed)

	// SQL allows the step one plain mention of the query, and any number of a WITH query that copies it.
	working := sharedPlan{name: p.withName(), columns: map[operators.ColID]string{}}
	for i, col := range op.Seed {
		working.columns[col] = names[i]
	}
	p.shared[op.ID] = working
	step := p.castToOwnTypes(node.Inputs[1], op.Step)
	step.with = []string{working.name + " AS (SELECT * FROM " + name + ")"}
	p.recursions--

	union := "UNION ALL"
	if op.Distinct {
		union = "UNION"
	}
	definition := nested(p.render(seed, op.Seed, names) + newline + union + newline + nested(p.render(step, op.Step, names)))
	return p.derive(nested("WITH RECURSIVE "+name+" AS "+definition+newline+"SELECT * FROM "+name), "t", op.Cols, names)
}

// castToOwnTypes returns a block in which some columns are cast to their own types, on which the seed and the step must agree exactly.
func (p *printer) castToOwnTypes(node *operators.Node, cols operators.ColList) *block {
	b := p.wrap(p.relation(node, cols.Set()))
	for col := range cols.Set().All() {
		b.cols[col] = atom("CAST(" + p.column(col, scope{b}).text + " AS " + p.typeName(p.q.Column(col).Type) + ")")
	}
	return b
}
