package riffle

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/estimators"
	"github.com/riffle/riffle/internal/program"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// WithEstimatorPrograms permits the estimator and the cost model 'process:COMMAND', with which SQL can run any
// program. WithoutFileAccess overrides it.
func WithEstimatorPrograms() Option { return func(d *database) { d.programs.permitted = true } }

// WithOwnEstimatorPrograms permits those to DB.Set, and not to SQL.
func WithOwnEstimatorPrograms() Option { return func(d *database) { d.programs.permittedToGo = true } }

const processChoice = "process"

// estimatorPack names the estimators and cost models that need the engine or SQL.
func (d *database) estimatorPack() optimizer.Pack {
	return optimizer.Pack{Estimators: map[string]optimizer.Choice[cardinality.Estimator]{
		"true":        {Open: d.openTrue},
		processChoice: {Open: d.programs.openEstimator, UsesFiles: true},
	}, CostModels: map[string]optimizer.Choice[cost.Model]{
		processChoice: {Open: d.programs.openChooser, UsesFiles: true},
	}}
}

func (d *database) openTrue(limit string) (cardinality.Estimator, error) {
	counter := estimators.True{Optimizer: d.optimizer, Engine: engine.Options{Operators: d.execution}}
	if limit != "" && !timeUnits().parse(limit, (*int64)(&counter.Limit)) {
		return nil, types.Errorf(types.InvalidParameter, "the true estimator takes a time limit, as in 'true:5s', not %q", limit)
	}
	return cardinality.Counted{Counter: counter}, nil
}

// programs holds one process for each command, so that a model is loaded once for all sessions.
type programs struct {
	permitted, permittedToGo bool

	mutex   sync.Mutex
	closed  bool
	started map[string]*program.Program
}

// commandWord is a run of characters other than spaces, or a quoted one.
var commandWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

func (p *programs) checkSQL() error {
	if p.permitted {
		return nil
	}
	refusal := types.Errorf(types.NotPermitted, "SQL is not permitted to start a program as the estimator or the cost model")
	refusal.Hint = "permit it with --allow-programs, or in Go with riffle.WithEstimatorPrograms"
	return refusal
}

func (p *programs) openEstimator(command string) (cardinality.Estimator, error) {
	started, err := p.open("estimator", command)
	if err != nil {
		return nil, err
	}
	return cardinality.Counted{Counter: &estimators.Process{Program: started}}, nil
}

func (p *programs) open(role, command string) (*program.Program, error) {
	var words []string
	for _, found := range commandWord.FindAllStringSubmatch(command, -1) {
		words = append(words, strings.Join(found[1:], ""))
	}
	var timeout time.Duration
	if len(words) > 0 && strings.HasPrefix(words[0], "timeout=") {
		if !timeUnits().parse(strings.TrimPrefix(words[0], "timeout="), (*int64)(&timeout)) {
			return nil, types.Errorf(types.InvalidParameter, "%q is not a time limit such as timeout=5s", words[0])
		}
		words = words[1:]
	}
	if len(words) == 0 {
		return nil, types.Errorf(types.InvalidParameter, "the process %s needs a command, as in 'process:python3 model.py'", role)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.permitted && !p.permittedToGo {
		return nil, types.Errorf(types.NotPermitted, "the process %s is not permitted: this database was opened without WithEstimatorPrograms", role)
	}
	if p.closed {
		return nil, types.Errorf(types.ObjectNotReady, "the database is closed")
	}
	key := role + " " + command
	if process := p.started[key]; process == nil || !process.Running() {
		process, err := program.Start(role, timeout, words[0], words[1:]...)
		if err != nil {
			return nil, err
		}
		if p.started == nil {
			p.started = map[string]*program.Program{}
		}
		p.started[key] = process
	}
	return p.started[key], nil
}

func (p *programs) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, process := range p.started {
		process.Close()
	}
	p.closed, p.started = true, nil
}
