package riffle

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/estimators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// WithEstimatorPrograms permits the estimator 'process:COMMAND', with which SQL can run any
// program. WithoutFileAccess overrides it.
func WithEstimatorPrograms() Option { return func(d *database) { d.programs.permitted = true } }

// WithOwnEstimatorPrograms permits that estimator to DB.Set, and not to SQL.
func WithOwnEstimatorPrograms() Option { return func(d *database) { d.programs.permittedToGo = true } }

const processEstimator = "process"

// estimatorPack names the estimators that need the engine or SQL.
func (d *database) estimatorPack() optimizer.Pack {
	return optimizer.Pack{Estimators: map[string]optimizer.Choice[cardinality.Estimator]{
		"true":           {Open: d.openTrue},
		processEstimator: {Open: d.programs.open, UsesFiles: true},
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
	started map[string]*estimators.Process
}

// commandWord is a run of characters other than spaces, or a quoted one.
var commandWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

func (p *programs) checkSQL() error {
	if p.permitted {
		return nil
	}
	refusal := types.Errorf(types.NotPermitted, "SQL is not permitted to start a program as the process estimator")
	refusal.Hint = "permit it with --allow-programs, or in Go with riffle.WithEstimatorPrograms"
	return refusal
}

func (p *programs) open(command string) (cardinality.Estimator, error) {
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
		return nil, types.Errorf(types.InvalidParameter, "the process estimator needs a command, as in 'process:python3 model.py'")
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.permitted && !p.permittedToGo {
		return nil, types.Errorf(types.NotPermitted, "the process estimator is not permitted: this database was opened without WithEstimatorPrograms")
	}
	if p.closed {
		return nil, types.Errorf(types.ObjectNotReady, "the database is closed")
	}
	if process := p.started[command]; process == nil || !process.Running() {
		process, err := estimators.Start(timeout, words[0], words[1:]...)
		if err != nil {
			return nil, err
		}
		if p.started == nil {
			p.started = map[string]*estimators.Process{}
		}
		p.started[command] = process
	}
	return cardinality.Counted{Counter: p.started[command]}, nil
}

func (p *programs) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, process := range p.started {
		process.Close()
	}
	p.closed, p.started = true, nil
}
