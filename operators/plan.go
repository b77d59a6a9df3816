package operators

// Cost is the work that a plan is expected to take. The default model's unit is a nanosecond on one core.
type Cost float64

// Estimate is what an estimator expects of a relation.
type Estimate struct {
	// Rows may be below one, so that it does not depend on the order in which joins were estimated.
	Rows float64
	// Detail is the estimator's own knowledge of the relation, which it reads back for the operators above.
	Detail EstimateDetail
}

// EstimateDetail is an estimator's knowledge of a relation beyond its number of rows.
type EstimateDetail interface {
	// Distinct estimates how many combinations of the columns the relation holds.
	Distinct(cols ColSet) float64
	// Selectivity estimates the share of rows that pass conds, in the cross product of the tables
	// joined in the relation. With Agreement, it lets join orders be sized without being built.
	Selectivity(conds Conds) float64
	// Agreement estimates the share of pairs of rows, from two joins of some of those tables, that
	// agree on classes. The columns of a class that lie on one side are equal there already.
	Agreement(classes Classes, left, right ColSet) float64
}

// Plan is a physical plan, the optimizer's result.
type Plan struct {
	// Query describes the plan's columns, and names the result's.
	Query *Query
	// Root's operator is a physical Output.
	Root *PlanNode
}

// PlanNode is a physical operator with its inputs.
type PlanNode struct {
	Op     Operator
	Inputs []*PlanNode
	// Cols are the columns that the operators above read. The node need give no others.
	Cols ColSet
	Rows float64
	// Cost includes the inputs'.
	Cost Cost
	// Required is what the operator above needs of the node, and Keys are as in Props. Another plan can take
	// its place by the first, and make use of its rows by the second.
	Required Required
	Keys     []ColSet
}
