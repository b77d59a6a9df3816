package lookup

import (
	"errors"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

type indexJoin struct {
	*pairing
	reader  reader
	scan    *physical.IndexScan
	search  ReadFunc
	account *exec.Account
	// values are the scalars of the ranges, and outer the input's columns that the scan's conjuncts read.
	values []*operators.Scalar
	slotOf map[*operators.Scalar]int
	outer  operators.ColList
	// These place, among the columns that are read, all and those that are kept; and outer in the input.
	entrySlots, keptSlots, outerSlots []int
}

// IndexJoin implements physical.IndexJoin.
func IndexJoin(x *exec.Context, node *operators.PlanNode, read ReadFunc, out exec.Sink) error {
	op := node.Op.(*physical.IndexJoin)
	j := &indexJoin{
		pairing: newPairing(x, node, op.Join, op.Cols, op.Residual), scan: op.Scan(), search: read,
		account: x.NewAccount("an index join"), slotOf: map[*operators.Scalar]int{}, outer: op.Conds.Cols().Minus(op.Cols).List(),
	}
	defer j.account.Close()
	j.reader = reader{x: x, name: op.Table.Table.Schema().Name, cols: j.fetched.Union(op.Conds.Cols().Intersect(op.Cols)).List()}
	j.entrySlots = exec.Find(j.reader.cols, j.reader.cols)
	j.keptSlots = exec.Find(j.reader.cols, j.fetched.List())
	j.outerSlots = exec.Find(j.streamCols, j.outer)
	if j.keyDecides() {
		j.scan.Limit.Count = 1
	}
	note := &operators.Rewriter{Query: x.Query, Scalar: func(s *operators.Scalar) *operators.Scalar {
		j.slotOf[s] = len(j.values)
		j.values = append(j.values, s)
		return s
	}}
	op.Ranges.Rewrite(note)
	op.Partitions.Rewrite(note)

	searchers := exec.NewLocal(x, j.newSearcher)
	return x.Run(node.Inputs[0], inGrowingParts(x, func(worker int, seq int64, batch *vector.Batch) error {
		return searchers.Get(worker).join(batch, func(joined *vector.Batch) error { return out(worker, seq, joined) })
	}))
}

// searcher is one worker's part of an index join.
type searcher struct {
	*indexJoin
	program *eval.Program
	conds   *eval.Filter
	matcher *matcher

	// matches holds the rows found so far, and spans says which are whose.
	matches []*vector.Builder
	spans   []span
	count   int32
	bytes   int

	passed, part vector.Batch
}

func (j *indexJoin) newSearcher() *searcher {
	return &searcher{
		indexJoin: j, matcher: j.newMatcher(), matches: newBuilders(j.x.Types(j.fetched.List())),
		program: eval.NewProgram(j.x.Input(j.streamCols), j.values...),
		conds:   eval.NewFilter(j.x.Input(slices.Concat(j.reader.cols, j.outer)), j.scan.Conds),
	}
}

// join gives the rows that come of a batch of the input.
func (s *searcher) join(batch *vector.Batch, give func(*vector.Batch) error) error {
	values, err := s.program.Eval(batch)
	if err != nil {
		return err
	}
	for row := range batch.Len() {
		start := s.count
		if err := s.find(batch, values, row); err != nil {
			return err
		}
		s.spans = append(s.spans, span{start: start, end: s.count})
		if s.count < vector.BatchRows && row < batch.Len()-1 {
			continue
		}
		s.part.Cut(batch, row+1-len(s.spans), row+1)
		if err := s.flush(give); err != nil {
			return err
		}
	}
	return nil
}

// find adds the matches of one row, given the values of the ranges' scalars for its batch.
func (s *searcher) find(batch *vector.Batch, values []*vector.Vector, row int) error {
	x := s.x
	request, err := s.scan.Request(x.Query, func(scalar *operators.Scalar) (types.Value, error) { return values[s.slotOf[scalar]].Value(row), nil })
	if err != nil || len(request.Partitions) == 0 || len(request.Ranges) == 0 {
		return err
	}
	request.Columns = x.Query.Ordinals(s.reader.cols)
	keep := limited(s.scan.Limit, s.keep)
	err = s.reader.read(
		func(emit func(*vector.Batch) error) error { return s.search(x.Ctx, request, emit) },
		func(entries *vector.Batch) error {
			columns := exec.Columns(entries, s.entrySlots)
			for _, slot := range s.outerSlots {
				column := batch.Column(slot)
				columns = append(columns, vector.Repeat(column.Type(), column.Value(row), entries.Len()))
			}
			rows, err := s.conds.Select(vector.NewBatch(entries.Len(), columns...))
			if err != nil || len(rows) == 0 {
				return err
			}
			s.passed.Pick(entries, rows)
			return keep(0, 0, &s.passed)
		})
	if errors.Is(err, errLimitReached) {
		return nil
	}
	return err
}

func (s *searcher) keep(_ int, _ int64, rows *vector.Batch) error {
	size := 0
	for i, slot := range s.keptSlots {
		s.matches[i].AppendVector(rows.Column(slot))
		size += s.matches[i].Size()
	}
	s.count += int32(rows.Len())
	return s.account.Track(&s.bytes, size)
}

// flush pairs the rows in part with their matches.
func (s *searcher) flush(give func(*vector.Batch) error) error {
	for _, column := range s.matches {
		column.Append(types.Null)
	}
	f := &found{rows: vector.NewBatch(int(s.count)+1, finish(s.matches)...), padding: s.count, matches: s.spans}
	s.matches = newBuilders(s.x.Types(s.fetched.List()))
	s.spans = s.spans[:0]
	s.count = 0
	return s.matcher.run(chunk{&s.part, vector.Sequence(len(f.matches))}, f, give)
}
