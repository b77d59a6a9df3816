package physical

// HashJoin returns the join whose rows the operator groups.
func (op *GroupJoin) HashJoin() *HashJoin {
	return &HashJoin{Join: op.Join, Keys: op.Keys, Residual: op.Residual, Build: op.Build, Filters: op.Filters, Transfers: op.Transfers}
}
