package optimizer

import (
	"context"
	"errors"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer/internal/pin"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// planPinned makes the plan of settings.Pin.
func (o *Optimizer) planPinned(ctx context.Context, q *operators.Query, settings Settings) (*Result, error) {
	pinned, err := pin.Parse(settings.Pin)
	if err != nil {
		return nil, misfit(err)
	}
	if pinned.Statement != pin.DigestStatement(q, o.Rules()) {
		return nil, misfit(errors.New("it was made for another statement, schema or set of rules"))
	}
	settings.pinned = pinned
	settings.DisabledRules = pinned.DisabledRules
	settings.CrossProducts = pinned.CrossProducts
	settings.RandomPlan, settings.RunnersUp = 0, 0
	disabled, err := o.resolve(settings)
	if err != nil {
		return nil, misfit(err)
	}

	result, err := o.planWatched(ctx, q, settings, disabled)
	if errors.Is(err, search.ErrDiverged) || err == nil && pinned.Plan != pin.DigestPlan(q, result.Winner) {
		return nil, misfit(search.ErrDiverged)
	}
	return result, err
}

// installDeck has a search record or replay what pins hold. It returns nil if the settings need neither.
func installDeck(with *setup, settings Settings) *pin.Deck {
	with.search.Journal = settings.Pins
	switch {
	case settings.pinned != nil:
		with.search.Replay = &settings.pinned.Replay
		return pin.Install(&with.memo, &settings.pinned.Tape)
	case settings.Pins:
		return pin.Install(&with.memo, nil)
	}
	return nil
}

func misfit(reason error) error {
	return &types.Error{
		State: types.InvalidParameter, Message: "the pin does not fit: " + reason.Error(),
		Hint: "EXPLAIN (FORMAT JSON) gives a query's pin",
	}
}

// pins returns those of a result's plan and its runners-up.
func (o *Optimizer) pins(q *operators.Query, settings Settings, tape pin.Tape, found *search.Result) (pins []string) {
	p := pin.Pin{
		Statement: pin.DigestStatement(q, o.Rules()), DisabledRules: settings.DisabledRules, CrossProducts: settings.CrossProducts,
		Tape: tape, Replay: search.Replay{Steps: found.Steps()},
	}
	for _, plan := range append([]*search.Winner{found.Winner}, found.RunnersUp...) {
		p.Plan = pin.DigestPlan(q, plan)
		p.Replay.Choices = found.Choices(plan)
		pins = append(pins, p.String())
	}
	return pins
}
