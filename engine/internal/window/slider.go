package window

import (
	"cmp"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/aggregate"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// slider computes any aggregate over a frame that moves forward, in constant amortized time. The
// frame is a front, with a state for each of its suffixes, and then a back with one running state.
// When the front runs out, the back becomes the front.
type slider struct {
	function  *catalog.Aggregate
	signature catalog.Signature
	args      arguments
	check     func() error
	values    []types.Value
	account   *exec.Account
	// charged is what the account has been told of the numbers, or of the front at its largest.
	charged int

	// front[i] covers the positions from first+i up to middle, and back those from there up to end.
	front              []catalog.Accumulator
	back               catalog.Accumulator
	first, middle, end int

	// For DISTINCT there is no front. Numbers identifies each row's arguments, and seen holds the
	// turn, counting restarts, in which each number was last added.
	numbers, seen []int32
	turn          int32
}

func (s *slider) numberValues() error {
	table := keys.NewTable(s.signature.Params, keys.Forecast{})
	n, window := s.args.columns[0].Len(), make([]*vector.Vector, len(s.args.columns))
	for start := 0; start < n; start += vector.BatchRows {
		end := min(start+vector.BatchRows, n)
		for i, v := range s.args.columns {
			window[i] = v.Slice(start, end)
		}
		s.numbers = append(s.numbers, table.Insert(window, end-start)...)
		if err := cmp.Or(s.check(), s.account.Track(&s.charged, table.Size()+8*len(s.numbers))); err != nil {
			return err
		}
	}
	s.seen = make([]int32, table.Len())
	return nil
}

func (s *slider) restart(at int) {
	s.front, s.back, s.first, s.middle, s.end = s.front[:0], s.function.New(s.signature), at, at, at
	s.turn++
}

func (s *slider) add(to catalog.Accumulator, at int) error {
	row := s.args.row(at)
	if row < 0 {
		return nil
	}
	if s.numbers != nil {
		if s.seen[s.numbers[row]] == s.turn {
			return nil
		}
		s.seen[s.numbers[row]] = s.turn
	}
	if err := s.check(); err != nil {
		return err
	}
	s.values = s.values[:0]
	for _, v := range s.args.columns {
		s.values = append(s.values, v.Value(row))
	}
	return to.Add(s.values)
}

// turnOver makes a front of the back's positions from start on.
func (s *slider) turnOver(start int) error {
	end := s.end
	s.restart(end)
	s.first, s.front = start, vector.Resize(s.front, end-start)
	size := 0
	for i := len(s.front) - 1; i >= 0; i-- {
		s.front[i] = s.function.New(s.signature)
		err := s.add(s.front[i], start+i)
		if err == nil && i+1 < len(s.front) {
			err = s.front[i].Merge(s.front[i+1])
		}
		size += aggregate.SizeOf(s.front[i])
		if err == nil && size > s.charged {
			err = s.account.Track(&s.charged, size+size/8)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// moveTo makes the slider cover a run.
func (s *slider) moveTo(start, end int) error {
	var err error
	switch {
	case start < s.first || end < s.end || start >= s.end || s.numbers != nil && start != s.first:
		s.restart(start)
		err = s.check()
	case start > s.middle:
		err = s.turnOver(start)
	}
	for ; s.end < end && err == nil; s.end++ {
		err = s.add(s.back, s.end)
	}
	return err
}

// slideOver returns the aggregate of some runs, each of which has a slider to itself, and of any rest.
func slideOver(sliders []slider, parts []run, rest catalog.Accumulator) (types.Value, error) {
	var states [2*frameParts + 1]catalog.Accumulator
	covering := states[:0]
	for i, part := range parts {
		s := &sliders[i]
		if err := s.moveTo(part.start, part.end); err != nil {
			return types.Null, err
		}
		if part.start < s.middle {
			covering = append(covering, s.front[part.start-s.first])
		}
		covering = append(covering, s.back)
	}
	if rest != nil {
		covering = append(covering, rest)
	}
	if len(covering) == 1 {
		return covering[0].Result()
	}
	whole := sliders[0].function.New(sliders[0].signature)
	for _, state := range covering {
		if err := whole.Merge(state); err != nil {
			return types.Null, err
		}
	}
	return whole.Result()
}
