package gms

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/adapters/gms/internal/workload"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/calibrate"
	"github.com/riffle/riffle/workbench/measure"
)

var fitTo = flag.String("fit", "", "time the host at full size, and write the profile for row stores to this file")

// fitted lists what the host's times can tell apart. It has one kind of hash table, and no dictionaries.
var fitted = [][]string{
	{"scan_row"}, {"index_probe"}, {"index_step"}, {"index_entry"}, {"index_fetch"},
	{"compare", "residual_row"}, {"compare_text", "sieve_row"}, {"call_row", "like_row"},
	{"dense_build", "packed_build", "general_build", "dense_new_group", "packed_new_group", "general_new_group"},
	{"dense_probe", "packed_probe", "general_probe", "dense_group", "packed_group", "general_group"},
	{"extra_key", "text_key"}, {"join_row"}, {"loop_pair"}, {"sort_step"},
}

// trialTables returns tables of three sizes. Columns k and r are each a shuffle of id, and g has ten rows for each value.
func trialTables(largest int) *workload.Workload {
	w := &workload.Workload{Rows: map[string][]sql.Row{}}
	random := rand.New(rand.NewPCG(1, 0))
	for i, name := range []string{"large", "medium", "small"} {
		size := largest >> (3 * i)
		w.Definitions = append(w.Definitions, "CREATE TABLE "+name+
			" (id int PRIMARY KEY, k int NOT NULL, g int NOT NULL, r int NOT NULL, s varchar(20) NOT NULL, KEY (k), KEY (g), KEY (s))")
		k, r := random.Perm(size), random.Perm(size)
		for id := range size {
			w.Rows[name] = append(w.Rows[name], sql.Row{id, k[id], k[id] / 10, r[id], fmt.Sprint("name ", k[id])})
		}
	}
	return w
}

// trial is a query, and whether its plan is to use indexes wherever it can, or nowhere.
type trial struct {
	sql     string
	indexes bool
}

func trials(largest int) (all []trial) {
	either := func(format string, args ...any) {
		query := fmt.Sprintf("SELECT count(a.id) FROM "+format, args...)
		all = append(all, trial{query, false}, trial{query, true})
	}
	for i, a := range []string{"large", "medium"} {
		size := largest >> (3 * i)
		for _, filter := range []string{"id < %d", "k < %d", "k < %d AND r > 5 AND g > 1", "k < %d AND s > 'name 1'", "k < %d AND s LIKE '%%e_1%%'"} {
			either("%s a WHERE %s", a, fmt.Sprintf(filter, size/4))
			either("%s a WHERE %s", a, fmt.Sprintf(filter, size-1))
		}
		for _, b := range []string{"large", "medium", "small"} {
			for _, on := range []string{"a.r = b.id", "a.r = b.k", "a.r = b.g", "a.s = b.s", "a.k = b.k AND a.g = b.g", "a.r = b.g AND a.k < b.r"} {
				either("%s a JOIN %s b ON %s", a, b, on)
			}
			either("%s a LEFT JOIN %s b ON a.r = b.k", a, b)
			either("%s a WHERE NOT EXISTS (SELECT 1 FROM %s b WHERE a.r = b.g)", a, b)
			either("%s a JOIN %s b ON a.r = b.k JOIN small c ON b.g = c.id", a, b)
		}
		either("small a JOIN %s b ON a.r = b.k WHERE a.k IN (SELECT g FROM %[1]s)", a)
		either("small a JOIN small b ON a.r < b.r WHERE a.k < %d AND b.k < 90", 1000>>i)
		either("small a JOIN small b ON a.r < b.g WHERE a.k < %d AND b.k < 90", 1000>>i)
		all = append(all, trial{fmt.Sprintf("SELECT id FROM %s WHERE r > 0 ORDER BY r", a), false})
	}
	return all
}

// TestFitProfile makes cost/rowstore.json when given -fit. Otherwise it only checks that the fit runs.
func TestFitProfile(t *testing.T) {
	largest, repeats := 1<<9, 1
	if *fitTo != "" {
		largest, repeats = 1<<16, 3
	}
	store, err := trialTables(largest).Load(true)
	require.NoError(t, err)
	engine := store.NewEngine()
	planner, err := Install(engine.Engine)
	require.NoError(t, err)
	costlyScans, err := cost.NewProfile("", map[string]float64{"scan_row": 1e6})
	require.NoError(t, err)
	all := trials(largest)
	runs := make([]calibrate.HostRun, len(all))
	for range repeats {
		for i, trial := range all {
			planner.settings = optimizer.Settings{DisabledRules: slices.Concat(disabledRules, []string{"index"})}
			if trial.indexes {
				planner.settings = optimizer.Settings{DisabledRules: slices.Concat(disabledRules, []string{"hashjoin", "nestloop"}), CostProfile: costlyScans}
			}
			planner.observe = func(chosen *optimizer.Result) { runs[i].SQL, runs[i].Planned = fmt.Sprint(trial), chosen }
			if *fitTo != "" {
				runtime.GC()
			}
			timing, err := engine.Time(trial.sql, 3*time.Second)
			require.NoError(t, err, trial.sql)
			taken := max(timing.Execution, time.Microsecond)
			runs[i].Time = min(cmp.Or(runs[i].Time, taken), taken)
		}
	}
	result, err := calibrate.FitHost(t.Context(), "go-mysql-server on "+measure.Machine(), fitted, runs)
	require.NoError(t, err)
	require.Len(t, result.Trials, len(all))
	if *fitTo == "" {
		return
	}
	miss := func(trial calibrate.Trial) float64 {
		return max(trial.Measured/trial.HeldOut, trial.HeldOut/trial.Measured)
	}
	slices.SortFunc(result.Trials, func(a, b calibrate.Trial) int { return cmp.Compare(miss(a), miss(b)) })
	t.Logf("%d trials; a held-out one is missed by a factor of %.2f at the median, and %.2f at the 90th percentile",
		len(all), miss(result.Trials[len(all)/2]), miss(result.Trials[len(all)*9/10]))
	for _, worst := range result.Trials[len(all)-10:] {
		t.Logf("took %.1f ms, predicted %.1f: %s", worst.Measured/1e6, worst.HeldOut/1e6, worst.SQL)
	}
	text, err := json.MarshalIndent(result.Profile, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(*fitTo, append(text, '\n'), 0o644))
}
