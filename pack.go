package riffle

import (
	"errors"
	"maps"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// Pack is all that a module adds to Riffle. Where two packs have an entry for one operator or
// function, the later wins.
type Pack struct {
	// Optimizer holds the rules and all else that planning needs. A system with its own engine
	// gives just this to optimizer.New.
	Optimizer optimizer.Pack
	// Execution needs an entry for each physical operator that the pack declares.
	Execution map[*operators.Def]engine.Operator
	// Reference needs an entry for each logical one that is no operators.Shorthand, so that rules which
	// use it can be checked.
	Reference map[*operators.Def]reference.RelationFunc
	// Queries call Functions and Aggregates by their names.
	Functions  []*catalog.Function
	Aggregates []*catalog.Aggregate
	// Types are opaque or collated ones, which CAST and CREATE TABLE can name.
	Types []types.Type
}

// WithPack adds a pack to the built-in rules, operators and functions, and to earlier packs.
func WithPack(pack Pack) Option {
	return func(d *database) {
		d.packs = append(d.packs, pack)
		if d.execution == nil {
			d.execution = map[*operators.Def]engine.Operator{}
		}
		maps.Copy(d.execution, pack.Execution)
		d.invalid = errors.Join(d.invalid, d.addFunctions(pack))
	}
}

func (d *database) newOptimizer() (*optimizer.Optimizer, error) {
	packs := []optimizer.Pack{d.estimatorPack()}
	for _, pack := range d.packs {
		packs = append(packs, pack.Optimizer)
	}
	return optimizer.New(packs...)
}

// Reference returns a new reference evaluator that knows the logical operators of the database's packs.
func (db *DB) Reference() *reference.Evaluator {
	evaluator := reference.New()
	for _, pack := range db.packs {
		for def, evaluate := range pack.Reference {
			evaluator.AddRelation(def, evaluate)
		}
	}
	return evaluator
}

// EngineOptions returns the options under which the database runs a plan: its settings, and the
// physical operators of its packs.
func (db *DB) EngineOptions() engine.Options {
	return db.engineOptions(db.Settings())
}

func (d *database) engineOptions(settings Settings) engine.Options {
	return engine.Options{
		Threads: settings.Threads, VectorSize: settings.VectorSize, Operators: d.execution,
		Pool: &d.pool, MemoryLimit: d.memoryLimit(settings), TempDirectory: settings.TempDirectory,
	}
}

// OptimizerSettings returns the settings under which the database plans a query.
func (db *DB) OptimizerSettings() optimizer.Settings { return db.Settings().forOptimizer() }
