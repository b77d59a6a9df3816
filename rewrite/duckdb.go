package rewrite

import (
	"github.com/riffle/riffle/optimizer"
)

// duckDBTarget has the costs of Riffle's engine, which works much as DuckDB does. Its runtime filters are weaker, and are not counted on.
func duckDBTarget() target {
	pack := optimizer.Pack{Host: hostWith()}
	return target{pack: pack, tune: tuned(nil, nil), unnests: true, choose: chooseForDuckDB}
}

// duckDBGain is the most that a plan may cost, as a share of what DuckDB would find.
const duckDBGain = 0.6

// chooseForDuckDB takes DuckDB to order joins as well as Riffle does.
func chooseForDuckDB(p planner) (*optimizer.Result, bool, error) {
	best, err := p.plan()
	if err != nil {
		return nil, false, err
	}
	alone, err := p.without(reshaping...).plan()
	if err != nil {
		return nil, false, err
	}
	return best, costOf(best) <= duckDBGain*costOf(alone) && !unnestedAggregate(best), nil
}
