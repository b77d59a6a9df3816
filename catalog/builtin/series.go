package builtin

import (
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// MaxSeries is the most items in a series that is listed in full.
const MaxSeries = 200_000

// Series lists the values of type t from start to stop, as generate_series does. Step is not zero.
func Series(start, stop, step types.Value, t types.Type, zone *types.Zone) (items []types.Value, err error) {
	if start.IsNull() || stop.IsNull() || step.IsNull() {
		return nil, nil
	}
	direction := types.Compare(step, step.Type().Zero())
	// An item that would overflow is past the stop.
	for at := start; err == nil && types.Compare(at, stop)*direction <= 0; at, err = zone.Arith(types.Add, at, step, t) {
		items = append(items, at)
		if len(items) > MaxSeries {
			return nil, types.Errorf(types.LimitExceeded, "generate_series is past the limit of %d items, which only constant integers may pass", MaxSeries)
		}
	}
	return items, nil
}

// listedSeries is a series with its start, stop and step.
type listedSeries struct {
	args  [3]types.Value
	items []types.Value
}

// SeriesFunctions returns functions of a start, a stop and a step. Length counts their series, and item
// also takes a position from 0. They remember the last series, since each item follows from the one before.
func SeriesFunctions(t types.Type, zone *types.Zone) (length, item *catalog.Function) {
	var last atomic.Pointer[listedSeries]
	list := func(args []types.Value) ([]types.Value, error) {
		if known := last.Load(); known != nil && known.args == [3]types.Value(args) {
			return known.items, nil
		}
		items, err := Series(args[0], args[1], args[2], t, zone)
		if err == nil {
			last.Store(&listedSeries{[3]types.Value(args), items})
		}
		return items, err
	}
	var spellLength, spellItem speller
	if t != types.TimestampTZ || zone.IsUTC() {
		// PostgreSQL would step through instants in its own session's zone.
		from := "FROM generate_series({0}, {1}, {2}) AS s (item)"
		if t == types.TimestampTZ {
			from = "FROM generate_series(timezone('UTC', {0}), timezone('UTC', {1}), {2}) AS l (at), timezone('UTC', at) AS s (item)"
		}
		spellLength, spellItem = spelled("(SELECT count(*) "+from+")", "", ""), spelled("(SELECT item "+from+" LIMIT 1 OFFSET {3})", "", "")
	}
	length = &catalog.Function{Name: "series_length", CanFail: true, Spell: spellLength, Eval: partial(func(args []types.Value) (types.Value, error) {
		items, err := list(args)
		return types.NewInt(int64(len(items))), err
	})}
	item = &catalog.Function{Name: "series_item", CanFail: true, Spell: spellItem, Eval: partial(func(args []types.Value) (types.Value, error) {
		items, err := list(args)
		if at := args[3].Int(); at < int64(len(items)) {
			return items[at], nil
		}
		return types.Null, err
	})}
	return length, item
}
