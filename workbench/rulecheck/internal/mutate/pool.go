package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/riffle/riffle/workbench/rulecheck/internal/trial"
	"github.com/riffle/riffle/workbench/rulecheck/mutant"
)

// dies is the failure of a mutant that took its worker down.
const dies trial.Kind = "ends the process"

// worker is a process of the instrumented program.
type worker struct {
	command  *exec.Cmd
	jobs     io.WriteCloser
	answers  *json.Decoder
	messages strings.Builder
}

func startWorker(build func() (string, error)) (*worker, error) {
	program, err := build()
	if err != nil {
		return nil, err
	}
	w := &worker{command: exec.Command(program, "-worker")}
	w.command.Stderr = &w.messages
	out, err := w.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.jobs, err = w.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	w.answers = json.NewDecoder(out)
	return w, w.command.Start()
}

// stop waits for the process, and returns the start of what it complained of.
func (w *worker) stop() string {
	_, _ = w.jobs.Close(), w.command.Wait() // its answers have said all that matters
	const longest = 500
	return w.messages.String()[:min(w.messages.Len(), longest)]
}

// runJobs shares jobs among workers, and calls done for each, one call at a time.
func runJobs(program func() (string, error), workers int, jobs []job, done func(job, answer) error) error {
	var group errgroup.Group
	var mutex sync.Mutex
	queue := make(chan job, len(jobs))
	for _, j := range jobs {
		queue <- j
	}
	close(queue)
	for range workers {
		group.Go(func() (err error) {
			var w *worker
			for j := range queue {
				if w == nil {
					w, err = startWorker(program)
					if err != nil {
						return err
					}
				}
				var a answer
				if json.NewEncoder(w.jobs).Encode(j) != nil || w.answers.Decode(&a) != nil {
					a.Failure, w = (&trial.Failure{Kind: dies, Script: w.stop()}), nil
					if j.Mutant == mutant.None {
						return fmt.Errorf("checking %s: %s", j.Rules[0], a.Failure.Script)
					}
				}
				mutex.Lock()
				err = done(j, a)
				mutex.Unlock()
				if err != nil {
					break
				}
			}
			if w != nil {
				w.stop()
			}
			return err
		})
	}
	return group.Wait()
}
