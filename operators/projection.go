package operators

// Projection defines a column as a scalar of the same type.
type Projection struct {
	Col  ColID
	Expr *Scalar
}

// Projections is a list of computed columns.
type Projections = List[Projection]

// Hash implements Field.
func (p Projection) Hash(h Hash) Hash { return p.Expr.Hash(p.Col.Hash(h)) }

// Equal implements Field.
func (p Projection) Equal(other Projection) bool { return p == other }

// Rewrite implements Field.
func (p Projection) Rewrite(r *Rewriter) Projection {
	return Projection{Col: p.Col.Rewrite(r), Expr: p.Expr.Rewrite(r)}
}

// Use implements Field.
func (p Projection) Use(u *Usage) {
	u.Defines = u.Defines.Add(p.Col)
	p.Expr.Use(u)
}

// Describe implements Field.
func (p Projection) Describe(q *Query) string { return p.Col.Describe(q) + " := " + p.Expr.Describe(q) }
