package join

import (
	"slices"
	"sync"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Hash implements physical.HashJoin.
func Hash(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	return newJoin(x, node, node.Op.(*physical.HashJoin), out).run((*buildKeys).index)
}

// Merge implements physical.MergeJoin.
func Merge(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.MergeJoin)
	general := &physical.HashJoin{Join: op.Join, Keys: op.Keys, Residual: op.Residual, Build: physical.Right}
	return newJoin(x, node, general, out).run((*buildKeys).sortedIndex)
}

// NestedLoop implements physical.NestedLoopJoin.
func NestedLoop(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.NestedLoopJoin)
	return newJoin(x, node, &physical.HashJoin{Join: op.Join, Residual: op.On, Build: physical.Right}, out).run((*buildKeys).crossIndex)
}

// sides gives, for each column of a batch of pairs, its slot on one side and -1 on the other.
type sides struct {
	probe, build []int
}

type join struct {
	x            *exec.Context
	node         *operators.PlanNode
	op           *physical.HashJoin
	kind         operators.JoinKind
	build, probe *operators.PlanNode
	out          exec.Sink
	account      *exec.Account
	// inMemory is set if it must not spill.
	inMemory bool
	// folder, if set, is what out belongs to.
	folder Folder

	// test is the Test to evaluate on each matching pair, or nil if matching is all that it asks.
	test *operators.Scalar
	// nullAware is set when the keys from firstUnknown on are the Test.
	nullAware    bool
	firstUnknown int
	// keepsProbe and keepsBuild tell whether a side's rows are given, or decided, apart from any pair.
	keepsProbe, keepsBuild bool

	probeCols, buildCols, givenCols, pairCols operators.ColList
	given, pair                               sides
	markSlot                                  int

	buildSide
	// collected has, for each column of buildRows, its slot in the build side's batches. Computed keys follow those.
	collected []int
	// outcomes holds the outcome of each build row when keepsBuild is set. It is used atomically.
	outcomes []int32
	nulls    nullState
	// searches is set if the plan asks for a search by bounds, and first if that has a limit.
	searches bool
	first    *physical.TopNJoin
	// These are set where they save walking chains.
	ranges     *ranges
	inequality *inequality
	sweep      *sweep
	// filtered is set when a scan drops every probe row that has no match, and the others pass as they are.
	filtered bool
}

// buildSide is the build rows and their index.
type buildSide struct {
	// buildRows has size rows. If probe rows are padded, a row of NULLs follows them.
	buildRows *vector.Batch
	size      int
	keys      []*vector.Vector
	// index is nil if there is nothing to look up.
	index *index
	// spilled, if set, has the rows in place of all that.
	spilled *spilledInput
}

// The outcomes of a row: the three-valued OR over its matches.
const (
	unmatched int32 = iota
	matched
	unknown
)

func newJoin(x *exec.Context, node *operators.PlanNode, op *physical.HashJoin, out exec.Sink) *join {
	j := &join{x: x, node: node, op: op, kind: op.Join.Kind, build: node.Inputs[op.Build], probe: node.Inputs[1-op.Build], out: out}
	j.firstUnknown = slices.IndexFunc(op.Keys, func(key physical.JoinKey) bool { return key.Nulls == physical.NullsUnknown })
	j.nullAware, j.nulls.classes = j.firstUnknown >= 0, sync.OnceValues(j.classify)
	paired := op.Residual.Cols()
	if test := op.Join.Test; test != nil && !test.IsTrue() && !j.nullAware {
		j.test, paired = test, paired.Union(test.Cols())
	}
	j.keepsProbe = j.kind == operators.Full || j.kind != operators.Inner && op.Build == physical.Right
	j.keepsBuild = j.kind == operators.Full || j.kind != operators.Inner && op.Build == physical.Left
	j.probeCols = j.probe.Cols.List()
	j.givenCols = node.Cols.List()
	j.pairCols = paired.List()
	j.buildCols = j.build.Cols.Intersect(node.Cols.Union(paired)).List()
	j.given, j.pair = j.locate(j.givenCols), j.locate(j.pairCols)
	j.markSlot = slices.Index(j.givenCols, op.Join.Mark)
	// Slots reports any column that neither side gives.
	x.Slots(nil, node.Cols.Union(paired).Minus(j.probe.Cols).Minus(j.build.Cols).Remove(op.Join.Mark).List())
	return j
}

// keepColumns holds more columns of the build side.
func (j *join) keepColumns(cols operators.ColSet) {
	j.buildCols = j.buildCols.Set().Union(cols).List()
	j.given, j.pair = j.locate(j.givenCols), j.locate(j.pairCols)
}

func (j *join) locate(cols operators.ColList) sides {
	return sides{probe: exec.Find(j.probeCols, cols), build: exec.Find(j.buildCols, cols)}
}

// walksChains reports whether finding a key does not settle a match.
func (j *join) walksChains() bool { return len(j.op.Residual) > 0 || j.test != nil || j.first != nil }

func (j *join) run(newIndex func(*buildKeys) (*index, error)) error {
	if j.nullAware && j.keepsBuild && (len(j.op.Keys) > 1 || j.walksChains()) {
		return types.Errorf(types.InternalError, "a null-aware join built on the left has another key or a residual")
	}
	if j.account == nil {
		j.account = j.x.NewAccount("a join")
	}
	defer j.account.Close()
	end, err := j.x.RunAhead(independentBuilds(j.x, j.node))
	defer end()
	if err != nil {
		return err
	}
	if err := j.prepareBuildSide(newIndex); err != nil {
		return err
	} else if j.spilled != nil {
		return j.runSpilled()
	} else if j.index == nil {
		return nil
	}

	defer func() {
		for _, filter := range j.op.Filters {
			delete(j.x.Filters, filter.ID)
		}
	}()
	for _, prepare := range []func() error{j.publish, j.prepareRanges, j.findInequality, j.prepareSweep} {
		if err := prepare(); err != nil {
			return err
		}
	}
	return j.runProbeSide()
}

func (j *join) runProbeSide() (err error) {
	if j.keepsBuild {
		j.outcomes, err = allocate[int32](j.account, j.size, 4)
		if err != nil {
			return err
		}
	}
	if j.folder != nil {
		j.folder.Start(j.buildRows, j.buildCols, j.size)
	}

	probers := exec.NewLocal(j.x, j.newProber)
	err = j.x.Run(j.probe, func(worker int, seq int64, batch *vector.Batch) error {
		return probers.Get(worker).run(worker, seq, batch)
	})
	if err == nil && j.keepsBuild {
		err = j.giveBuild(probers.All())
	}
	if err == nil && j.folder != nil {
		err = j.folder.Finish()
	}
	return err
}
