package search

import (
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"strconv"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Step is one application of rules to the memo. Costs decide a search's steps, and then its steps
// alone decide its memo, so long as the rules are given the same estimates.
type Step struct {
	Kind StepKind
	// Group is a memo.Group's Serial, and Member the place of one of its logical members.
	Group, Member int
	// Work is what an exploration was allowed if it used all that, and otherwise 0.
	Work int
}

// StepKind says which rules a Step applies.
type StepKind uint8

// The kinds of step.
const (
	ExploreStep StepKind = iota
	ImplementStep
	SuggestionsStep
)

// Replay is a search to be done again, and the plan to take from its memo.
type Replay struct {
	Steps []Step
	// Choices are those that Choices returned.
	Choices []int
}

// ErrDiverged is the cause of the error when a Replay does not fit the memo.
var ErrDiverged = errors.New("the rules do not build that plan for this query")

func (s *searcher) exploreExpr(e *memo.Expr, limit int) bool {
	if !s.Journal {
		return s.memo.Explore(e, limit)
	}
	step := Step{Kind: ExploreStep, Group: e.Group().Serial(), Member: placeOf(e), Work: limit - s.memo.Work()}
	if !s.memo.Explore(e, limit) {
		return false
	}
	if s.memo.Work() < limit {
		step.Work = 0
	}
	s.steps = append(s.steps, step)
	return true
}

func placeOf(e *memo.Expr) int { return slices.Index(e.Group().Logical(), e) }

func (s *searcher) implement(g *memo.Group) {
	serial := g.Serial()
	if s.memo.Implement(g) && s.Journal {
		s.steps = append(s.steps, Step{Kind: ImplementStep, Group: serial})
	}
}

func (s *searcher) addSuggestions() {
	s.memo.AddSuggestions()
	if s.Journal {
		s.steps = append(s.steps, Step{Kind: SuggestionsStep})
	}
}

// Steps returns the steps so far of a search whose Config asked for a Journal.
func (r *Result) Steps() []Step { return r.searcher.steps }

// replay takes the steps again, and returns the chosen plan. It is valid whatever the Replay holds,
// since only rules add to the memo, and each operator is asked what it requires.
func (s *searcher) replay() *Winner {
	for _, step := range s.Replay.Steps {
		g := s.memo.GroupAt(step.Group)
		switch {
		case step.Kind == SuggestionsStep:
			s.addSuggestions()
		case g == nil || step.Member >= len(g.Logical()):
			panic(ErrDiverged)
		case step.Kind == ImplementStep:
			s.implement(g)
		case step.Work == 0:
			s.exploreExpr(g.Logical()[step.Member], math.MaxInt)
		default:
			s.exploreExpr(g.Logical()[step.Member], s.memo.Work()+step.Work)
		}
	}
	choices := s.Replay.Choices
	return s.follow(s.root, nil, 0, &choices)
}

func (s *searcher) follow(g *memo.Group, required operators.Required, at memo.Situation, choices *[]int) *Winner {
	if len(*choices) == 0 {
		panic(ErrDiverged)
	}
	wanted := (*choices)[0]
	*choices = (*choices)[1:]
	plan := &Winner{Required: required, Situation: at}
	var needs []operators.Required
	s.eachChoice(g, required, func(choice int, e *memo.Expr, inputs []operators.Required) {
		if choice == wanted {
			plan.Expr, needs = e, inputs
		}
	})
	if plan.Expr == nil {
		panic(ErrDiverged)
	}
	plan.Cost = s.Costs.CostIn(plan.Expr, at)
	for i, input := range plan.Expr.Inputs {
		below := s.follow(input, requiredOf(needs, i), s.Costs.Below(plan.Expr, at, i), choices)
		plan.Inputs = append(plan.Inputs, below)
		plan.Cost += below.Cost
	}
	return plan
}

// Choices names a plan of the memo, by a number for each operator from the root down.
func (r *Result) Choices(plan *Winner) []int {
	chosen := -1
	r.searcher.eachChoice(plan.Expr.Group(), plan.Required, func(choice int, e *memo.Expr, _ []operators.Required) {
		// An enforcer is made anew each time, so it is known by its operator.
		if chosen < 0 && e.Op.Equal(plan.Expr.Op) && slices.Equal(e.Inputs, plan.Expr.Inputs) {
			chosen = choice
		}
	})
	choices := []int{chosen}
	for _, input := range plan.Inputs {
		choices = append(choices, r.Choices(input)...)
	}
	return choices
}

// eachChoice numbers a goal's alternatives by their operators and inputs. So one keeps its number
// when the data brings in others, such as a merge join of a table that is now sorted.
func (s *searcher) eachChoice(g *memo.Group, required operators.Required, visit func(choice int, e *memo.Expr, inputs []operators.Required)) {
	const hashes = 1 << 14
	earlier := map[int]int{}
	s.offered(g, required, nil, func(e *memo.Expr, inputs []operators.Required) {
		text := e.Rule.Name + " " + e.Op.Def().Name
		for _, input := range e.Inputs {
			text += " " + strconv.Itoa(input.Serial())
		}
		hash := int(crc32.ChecksumIEEE([]byte(text)) % hashes)
		visit(earlier[hash]*hashes+hash, e, inputs)
		earlier[hash]++
	})
}
