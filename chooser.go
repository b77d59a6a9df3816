package riffle

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/program"
	"github.com/riffle/riffle/types"
)

// chooser is the cost model 'process:COMMAND'. The default model ranks a query's candidate plans, and
// a program picks the one to run.
type chooser struct {
	cost.Default
	program    *program.Program
	candidates int
}

const defaultCandidates = 16

var candidatesOption = regexp.MustCompile(`^\s*candidates=(\S*)\s*`)

func (p *programs) openChooser(command string) (cost.Model, error) {
	c := &chooser{candidates: defaultCandidates}
	if option := candidatesOption.FindStringSubmatch(command); option != nil {
		if !parseCount(option[1], &c.candidates) || c.candidates == 0 {
			return nil, types.Errorf(types.InvalidParameter, "candidates takes a positive number, not %q", option[1])
		}
		command = command[len(option[0]):]
	}
	var err error
	c.program, err = p.open("cost model", command)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// choice is a plan that a program picked, and is to be told about.
type choice struct {
	program.Heading
	Type   string `json:"type"`
	Choice int    `json:"choice"`
	Pin    string `json:"pin"`
	// The rest is how a run went.
	ExecMillis float64 `json:"exec_ms"`
	Error      string  `json:"error,omitempty"`

	chooser *chooser
}

// choose makes the program's choice the plan of p, whose search has runners-up and pins. Without a
// reply in time, the cheapest stays.
func (c *chooser) choose(ctx context.Context, p *Plan) error {
	candidates := p.candidates()
	request := struct {
		program.Heading
		Type       string         `json:"type"`
		Candidates []*explanation `json:"candidates"`
	}{Heading: program.NewHeading(ctx, p.Search.Plan.Query.Text), Type: "choose"}
	for _, candidate := range candidates {
		request.Candidates = append(request.Candidates, newExplanation(candidate, &engine.Result{}))
	}

	var reply struct{ Choice *int }
	inRange := func() bool { return reply.Choice != nil && *reply.Choice >= 0 && *reply.Choice < len(candidates) }
	answered, err := program.Ask(ctx, c.program, request, &reply, inRange, fmt.Sprintf(`{"choice": N} with N from 0 to %d`, len(candidates)-1))
	if err != nil {
		return err
	}
	if !answered {
		p.Warnings = append(p.Warnings, "the cost model's process did not reply in time, so the cheapest plan was taken")
		return nil
	}
	p.Search = candidates[*reply.Choice].Search
	p.choice = &choice{Heading: request.Heading, Type: "result", Choice: *reply.Choice, Pin: p.Search.Pins[0], chooser: c}
	return nil
}

// report tells the program that chose a plan, if one did, of a run that began at some time. It returns the
// run's error or else its own.
func (e *execution) report(p *Plan, began time.Time, failure error) error {
	c := p.choice
	if c == nil {
		return failure
	}
	// Telling it counts as planning.
	defer func(ended time.Time) { e.planned = e.planned.Add(time.Since(ended)) }(time.Now())
	outcome := *c
	outcome.ExecMillis = time.Since(began).Seconds() * 1000
	if failure != nil {
		outcome.Error = failure.Error()
	}
	// A time-out is what the program most needs to hear of.
	_, err := program.Ask(context.WithoutCancel(e.ctx), c.chooser.program, outcome, &struct{}{}, func() bool { return true }, "{}")
	return cmp.Or(failure, err)
}
