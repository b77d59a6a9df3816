package equiv

import (
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// watcher evaluates both plans, and sees how far the rows get.
type watcher struct {
	evaluator *reference.Evaluator
	plans     [2]*operators.Node
	positions map[*operators.Scan]operators.ColID
	random    *rand.Rand

	sites []*site
	// unshared holds the atoms that only one query has, where a difference most likely lies.
	atoms, unshared []*predicate
	// unsharedLimits holds those of limits that only one query has.
	limits, unsharedLimits []threshold

	sampling bool
	// work counts the rows and pairs of rows since reset.
	work  int
	shown []feature
}

func newWatcher(tables *layout, queries [2]*query, random *rand.Rand) *watcher {
	w := &watcher{evaluator: reference.New(), positions: map[*operators.Scan]operators.ColID{}, random: random}
	w.evaluator.AddRelation(tapDef, w.tap)
	w.evaluator.AddRelation(operators.ScanDef, w.scan)

	var found [2]*instrumenter
	var signatures [2][]string
	var limitRows [2][]int64
	for i, q := range queries {
		in := &instrumenter{lineage: &lineage{map[operators.ColID]origin{}, w.positions}, q: q.q}
		in.trace(tables, q.q, q.joined)
		w.plans[i], _ = in.instrument(q.joined, 1)
		for _, atom := range in.atoms {
			signatures[i] = append(signatures[i], atom.signature(q.q))
		}
		for _, limit := range in.limits {
			limitRows[i] = append(limitRows[i], limit.rows)
		}
		found[i] = in
	}
	for i, in := range found {
		w.sites = append(w.sites, in.sites...)
		w.atoms = append(w.atoms, in.atoms...)
		w.limits = append(w.limits, in.limits...)
		w.unshared = append(w.unshared, unshared(in.atoms, signatures[i], signatures[1-i])...)
		w.unsharedLimits = append(w.unsharedLimits, unshared(in.limits, limitRows[i], limitRows[1-i])...)
	}
	return w
}

// unshared returns the items whose keys occur more often among their own than among the others.
func unshared[Item any, Key comparable](items []Item, keys, others []Key) (own []Item) {
	surplus := map[Key]int{}
	for _, key := range keys {
		surplus[key]++
	}
	for _, key := range others {
		surplus[key]--
	}
	for i, item := range items {
		if surplus[keys[i]] > 0 {
			own = append(own, item)
		}
	}
	return own
}

func (w *watcher) reset(sampling bool) {
	w.sampling = sampling
	w.work = 0
	for _, s := range w.sites {
		s.observation = observation{}
	}
	for _, atom := range w.atoms {
		atom.seen = 0
		atom.highestCount = 0
		if sampling {
			atom.sample = nil
		}
	}
}

// reach sums up how far the rows got.
func (w *watcher) reach() (total float64) {
	for _, s := range w.sites {
		total += s.weight * s.progress()
	}
	return total
}

// features returns what the plans were seen to do. The list is valid until the next call.
func (w *watcher) features() []feature {
	w.shown = w.shown[:0]
	for i, s := range w.sites {
		w.shown = s.appendFeatures(w.shown, feature(i*siteFeatures))
	}
	for i, atom := range w.atoms {
		for bit := range outcomes {
			if atom.seen&(1<<bit) != 0 {
				w.shown = append(w.shown, feature(len(w.sites)*siteFeatures+i*outcomes+bit))
			}
		}
	}
	return w.shown
}

// scan gives each row with its position, by which a comparison's operand is traced to its cell.
func (w *watcher) scan(e *reference.Evaluation, node *operators.Node, _ *reference.Scope) ([]reference.Row, error) {
	op := node.Op.(*operators.Scan)
	rows := op.Table.Table.(*tiny.Table).Rows()
	cols, position := op.Cols.List(), w.positions[op]
	out := make([]reference.Row, len(rows))
	for i, values := range rows {
		out[i] = make(reference.Row, 0, len(cols)+1)
		for _, col := range cols {
			out[i] = append(out[i], reference.Cell{Col: col, Value: values[e.Query.Column(col).Ordinal]})
		}
		out[i] = append(out[i], reference.Cell{Col: position, Value: types.NewInt(int64(i))})
	}
	return out, nil
}

// tap passes on the rows that one site gives to another.
type tap struct {
	operators.Trim
	from, to *site
	// last is set on the last input of to.
	last bool
}

var tapDef = &operators.Def{Name: "Tap", Sort: operators.LogicalSort}

func (*tap) Def() *operators.Def { return tapDef }

// withoutTaps returns a plan that can run again without being seen twice.
func withoutTaps(node *operators.Node) *operators.Node {
	if node.Op.Def() == tapDef {
		return withoutTaps(node.Inputs[0])
	}
	plain := operators.NewNode(node.Op)
	for _, input := range node.Inputs {
		plain.Inputs = append(plain.Inputs, withoutTaps(input))
	}
	return plain
}

func (w *watcher) tap(e *reference.Evaluation, node *operators.Node, outer *reference.Scope) ([]reference.Row, error) {
	op := node.Op.(*tap)
	rows, err := e.Rows(node.Inputs[0], outer)
	if err != nil {
		return nil, err
	}
	op.from.rows += len(rows)
	w.work += 1 + 2*len(rows)
	switch {
	case !op.last:
		op.to.left = rows
	case op.to.pairs:
		w.work += len(op.to.left) * len(rows) / 4
		for _, left := range op.to.left {
			w.examine(e, op.to, rows, &reference.Scope{Row: left, Outer: outer})
		}
	default:
		w.examine(e, op.to, rows, outer)
	}
	return rows, nil
}

// examine evaluates a site's predicates on some rows.
func (w *watcher) examine(e *reference.Evaluation, s *site, rows []reference.Row, outer *reference.Scope) {
	if len(s.atoms) == 0 {
		return
	}
	matched := false
	for _, r := range rows {
		if s.examined >= mostExamined {
			return
		}
		s.examined++
		w.work += len(s.atoms) / 2
		scope := &reference.Scope{Row: r, Outer: outer}
		var closeness float64
		if s.condition != nil {
			closeness, _ = s.condition.closeness(e, scope)
		}
		for _, other := range s.others {
			other.closeness(e, scope)
		}
		s.closest = max(s.closest, closeness)
		matched = matched || closeness == 1
		if w.sampling {
			w.sample(e, s, scope, closeness)
		}
	}
	s.unmatched = s.unmatched || !matched
}

// sample keeps one row for each site. The noise gives a turn to those that are further from passing.
func (w *watcher) sample(e *reference.Evaluation, s *site, scope *reference.Scope, closeness float64) {
	score := closeness + 1.5*w.random.Float64()
	if score < s.sampled {
		return
	}
	s.sampled = score
	for _, atom := range s.atoms {
		atom.sample = nil
		values, err := e.Values(atom.scalar.Args, scope)
		if err == nil {
			atom.sample, atom.values = scope, values
		}
	}
}

// blocking returns the atoms of the sites that no row passed.
func (w *watcher) blocking() []*predicate {
	return slices.DeleteFunc(slices.Clone(w.atoms), func(atom *predicate) bool { return !atom.site.blocked() })
}
