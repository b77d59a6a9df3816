package rewrite

import (
	"github.com/riffle/riffle/optimizer"
)

// duckDBTarget works much as Riffle's engine does, runtime filters included, and so has its costs.
func duckDBTarget() target {
	host := hostWith()
	host.RuntimeFilters = true
	pack := optimizer.Pack{Host: host}
	addMergeTotals(&pack, false)
	return target{pack: pack, tune: tuned(nil, nil), choose: chooseForDuckDB}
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
	return best, costOf(best) <= duckDBGain*costOf(alone), nil
}
