package binder

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// regrouper restates expressions that were bound over the columns of FROM in terms of the keys of
// GROUP BY, and rejects those that need more.
type regrouper struct {
	*binder
	*grouping
	// mentioned holds the references to FROM, outside any aggregate, in the clauses after GROUP BY.
	mentioned []reference
	ungrouped operators.ColSet
}

// group puts the block's aggregation over input, and rewrites everything that comes after it.
func (b *binder) group(input *operators.Node, firstReference int, having []conjunct) *operators.Node {
	here := b.block
	if here.grouping == nil {
		here.grouping = &grouping{}
	}
	r := regrouper{binder: b, grouping: here.grouping}
	var cols operators.ColList
	for _, ref := range b.references[firstReference:] {
		if ref.block == here && ref.relation != nil {
			r.mentioned, cols = append(r.mentioned, ref), append(cols, ref.col)
		}
	}
	r.ungrouped = cols.Set()
	for _, ref := range r.mentioned {
		if _, grouped := r.byScalar[b.q.Col(ref.col)]; ref.nested && !grouped {
			r.dependentKey(ref)
		}
	}
	r.rewriteBlock(having)
	return r.node(r.projector.over(applySteps(input, here.beforeAggs)))
}

func (r *regrouper) rewriteBlock(having []conjunct) {
	here := r.block
	rewriter := &operators.Rewriter{Query: r.q, Scalar: r.rewrite}
	for i := range here.targets {
		if t := &here.targets[i]; t.scalar != nil {
			t.scalar = r.rewrite(t.scalar)
		}
	}
	for i := range having {
		having[i].test = r.rewrite(having[i].test)
		r.rewriteSteps(having[i].steps, rewriter)
	}
	for _, w := range here.windows {
		w.partition, w.keys, w.calls = w.partition.Rewrite(rewriter), w.keys.Rewrite(rewriter), w.calls.Rewrite(rewriter)
	}
	r.rewriteSteps(here.beforeWindows, rewriter)
	r.rewriteSteps(here.steps, rewriter)
}

func (r *regrouper) rewrite(s *operators.Scalar) *operators.Scalar {
	if i, ok := r.byScalar[s]; ok && !s.IsConst() {
		return r.q.Col(r.keys[i].result)
	}
	col := s.AsColumn()
	if col == 0 || !r.ungrouped.Contains(col) {
		return r.q.MapArgs(s, r.rewrite)
	}
	// The last mention is the likelier culprit: an earlier one may be inside a grouped expression.
	last := len(r.mentioned) - 1
	for r.mentioned[last].col != col {
		last--
	}
	return r.q.Col(r.dependentKey(r.mentioned[last]))
}

func (r *regrouper) rewriteSteps(steps []step, rewriter *operators.Rewriter) {
	for i := range steps {
		s := &steps[i]
		s.op = s.op.Rewrite(rewriter)
		if r.setIndex == 0 || s.correlated.Empty() {
			continue
		}
		results := map[operators.ColID]operators.ColID{}
		for _, key := range r.keys {
			results[key.source] = key.result
		}
		rename := func(col operators.ColID) operators.ColID { return cmp.Or(results[col], col) }
		rewriteTree(s.subquery, &operators.Rewriter{Query: r.q, Column: rename})
	}
}

func rewriteTree(node *operators.Node, rewriter *operators.Rewriter) {
	node.Op = node.Op.Rewrite(rewriter)
	for _, input := range node.Inputs {
		rewriteTree(input, rewriter)
	}
}

// dependentKey makes a key of a column whose table's primary key is in every set, and returns its
// result column. Any other column is an error.
func (r *regrouper) dependentKey(ref reference) operators.ColID {
	if !r.groupsByPrimaryKey(ref.relation) {
		name := r.q.Column(ref.col).Name
		if ordinal := slices.Index(ref.relation.cols, ref.col); ordinal >= 0 {
			name = ref.relation.names[ordinal]
		}
		if ref.relation.name != "" {
			name = ref.relation.name + "." + name
		}
		panic(diagnose.At(ref.pos, types.GroupingError, "column %q must appear in GROUP BY or be used in an aggregate function", name))
	}
	i := r.addKey(r.q.Col(ref.col), "")
	if r.setIndex != 0 {
		r.keys[i].result = r.copyColumn(ref.col)
	}
	for j := range r.sets {
		r.sets[j] = append(r.sets[j], i)
	}
	return r.keys[i].result
}

func (r *regrouper) groupsByPrimaryKey(rel *relation) bool {
	if rel.scan == nil || len(r.keys) == 0 {
		return false
	}
	table := rel.scan.Table
	for _, key := range table.Table.Schema().Keys {
		cols, mentioned := table.Columns(key.Columns)
		if key.Primary && mentioned {
			byKey := !slices.ContainsFunc(r.sets, func(set []int) bool {
				return !cols.SubsetOf(r.columns(set, func(k groupKey) operators.ColID { return k.source }))
			})
			if byKey {
				r.deferred.groupedByKey = append(r.deferred.groupedByKey, table)
			}
			return byKey
		}
	}
	return false
}

func (g *grouping) columns(set []int, pick func(groupKey) operators.ColID) operators.ColSet {
	cols := make(operators.ColList, len(set))
	for i, key := range set {
		cols[i] = pick(g.keys[key])
	}
	return cols.Set()
}

func (r *regrouper) node(input *operators.Node) *operators.Node {
	op := operators.Grouping{SetIndex: r.setIndex}
	for _, key := range r.keys {
		op.Keys, op.Sources = append(op.Keys, key.result), append(op.Sources, key.source)
	}
	if r.setIndex == 0 {
		return operators.NewNode(&operators.Aggregate{Keys: op.Sources.Set(), Aggs: r.block.aggs}, input)
	}
	for _, set := range r.sets {
		op.Sets = append(op.Sets, r.columns(set, func(k groupKey) operators.ColID { return k.result }))
	}
	return operators.NewNode(&operators.GroupingSets{Grouping: op, Aggs: r.block.aggs}, input)
}
