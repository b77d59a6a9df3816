package optimizer

import (
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/types"
)

// DefaultChoice names the default estimator and the default cost model.
const DefaultChoice = "default"

// Choice is an estimator or a cost model that is chosen as "name" or as "name:argument".
type Choice[T any] struct {
	// Open makes it. The argument is empty when there is none.
	Open func(argument string) (T, error)
	// UsesFiles is set when the argument names a file to read or a program to run.
	UsesFiles bool
}

// Fixed returns a choice that takes no argument.
func Fixed[T any](value T) Choice[T] {
	return Choice[T]{Open: func(argument string) (T, error) {
		if argument != "" {
			return value, types.Errorf(types.InvalidParameter, "unexpected argument %q after the colon", argument)
		}
		return value, nil
	}}
}

// OpenEstimator returns the estimator that a name chooses, for Settings. The default one is nil.
// Without fileAccess, it refuses a choice that uses files.
func (o *Optimizer) OpenEstimator(name string, fileAccess bool) (cardinality.Estimator, error) {
	return open(o.all.Estimators, "estimator", name, fileAccess)
}

// OpenCostModel is OpenEstimator for cost models.
func (o *Optimizer) OpenCostModel(name string, fileAccess bool) (cost.Model, error) {
	return open(o.all.CostModels, "cost model", name, fileAccess)
}

// EstimatorFile returns the path that opening an estimator would read, or "".
func (o *Optimizer) EstimatorFile(name string) string { return fileOf(o.all.Estimators, name) }

// CostModelFile is EstimatorFile for cost models.
func (o *Optimizer) CostModelFile(name string) string { return fileOf(o.all.CostModels, name) }

func fileOf[T any](choices map[string]Choice[T], written string) string {
	if name, argument := SplitChoice(written); choices[name].UsesFiles {
		return argument
	}
	return ""
}

// SplitChoice parts "name:argument".
func SplitChoice(written string) (name, argument string) {
	name, argument, _ = strings.Cut(written, ":")
	return strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(argument)
}

func open[T any](choices map[string]Choice[T], kind, written string, fileAccess bool) (none T, err error) {
	name, argument := SplitChoice(written)
	choice, known := choices[name]
	switch {
	case written == "" || name == DefaultChoice && argument == "":
		return none, nil
	case !known:
		unknown := types.Errorf(types.InvalidParameter, "there is no %s %q", kind, written)
		unknown.Hint = "the choices are " + strings.Join(append([]string{DefaultChoice}, slices.Sorted(maps.Keys(choices))...), ", ")
		return none, unknown
	case choice.UsesFiles && !fileAccess:
		return none, types.Errorf(types.NotPermitted, "the %s %q is not permitted: this database was opened without file access", kind, name)
	}
	return choice.Open(argument)
}
