package optimizer

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/optimizer/internal/pin"
	"github.com/riffle/riffle/types"
)

// Settings steer the planning of one query. The zero value is the default.
type Settings struct {
	// DisabledRules holds names of rules and tags, in any case. A tag turns off only its optional rules.
	// One of Optimizer.Methods, such as hashjoin, is then used only where no other will do.
	DisabledRules []string
	// SearchBudget limits how many expressions the exploration rules may propose. At 0 it grows
	// with the sizes of the query's tables. Whatever it is, every rule is tried on the first plan.
	SearchBudget int
	// RandomPlan, unless 0, is the seed from which to draw any valid plan and not the cheapest.
	RandomPlan uint64
	// RunnersUp is the most plans that Result.RunnersUp may hold.
	RunnersUp int
	// CrossProducts lets join orders have cross products that the query does not need.
	CrossProducts bool
	// NoPruning costs every alternative in full. The plan's cost is the same either way.
	NoPruning bool
	// NoReoptimization holds the plan while it runs, whatever its operators turn out to give.
	NoReoptimization bool
	// Estimator and CostModel replace the default ones. OpenEstimator and OpenCostModel find them by name.
	Estimator cardinality.Estimator
	CostModel cost.Model
	// CostProfile replaces the built-in coefficients of the cost model.
	CostProfile *cost.Profile
	// MemoryLimit, unless 0, has the cost model price the spilling of what would not fit in that many bytes.
	MemoryLimit int64

	// Pins asks for Result.Pins. Pin, or a hint, gives one of those, whose plan is then made whatever the other settings.
	Pins bool
	Pin  string
	// Hints are followed as if they came before the query's own.
	Hints string
	// RowCounts replace estimates. A Rows hint in the query wins over an entry for the same tables.
	RowCounts []RowCount
	// Trace asks for Result.Trace, and RecordEstimates for Result.Estimates. Neither changes the plan.
	Trace, RecordEstimates bool
	// ReplayEstimates holds an earlier Result.Estimates, which answers in place of the estimator.
	ReplayEstimates map[string]float64

	pinned *pin.Pin
}

// The default budget. A unit of work takes about three microseconds with its costing. The floor exhausts
// a join of four tables, and beyond it planning gets a few percent of the time that reading the tables takes.
const (
	leastBudget  = 80
	mostBudget   = 50_000
	rowsPerWork  = 150_000
	randomBudget = 2_000
)

// budget returns the work that exploration may do. It must not depend on an estimate or a cost, or an
// experiment on one of those would also measure the search's effort.
func (s Settings) budget(root *memo.Group) int {
	switch {
	case s.SearchBudget > 0:
		return s.SearchBudget
	case s.RandomPlan != 0:
		return randomBudget
	}
	return leastBudget + int(min(access.TableRows(root)/rowsPerWork, mostBudget))
}

// Check returns the error that Optimize would for these settings, if any.
func (o *Optimizer) Check(settings Settings) error {
	_, err := o.resolve(settings)
	return err
}

// resolve returns whether each of o.Rules is disabled, or nil when none is.
func (o *Optimizer) resolve(settings Settings) ([]bool, error) {
	if settings.SearchBudget < 0 {
		return nil, types.Errorf(types.InvalidParameter, "the search budget is %d, and cannot be negative", settings.SearchBudget)
	}
	if len(settings.DisabledRules) == 0 {
		return nil, nil
	}
	rules := o.Rules()
	disabled := make([]bool, len(rules))
	for _, name := range settings.DisabledRules {
		is := func(other string) bool { return len(name) == len(other) && strings.EqualFold(name, other) }
		known := false
		for i, rule := range rules {
			if is(rule.Name) && rule.Mandatory {
				return nil, types.Errorf(types.InvalidParameter, "rule %s is mandatory and cannot be disabled", rule.Name)
			}
			if is(rule.Name) || slices.ContainsFunc(rule.Tags, is) {
				known, disabled[i] = true, !rule.Mandatory
			}
		}
		if !known {
			return nil, o.unknownRule(name)
		}
	}
	return disabled, nil
}

func (o *Optimizer) unknownRule(name string) error {
	err := types.Errorf(types.UndefinedObject, "there is no rule or tag named %q", name)
	names := o.Tags()
	err.Hint = "the tags are " + strings.Join(names, ", ")
	for _, rule := range o.Rules() {
		names = append(names, rule.Name)
	}
	if near := spelling.Nearest(name, names); near != "" {
		err.Hint = "did you mean " + near + "?"
	}
	return err
}
