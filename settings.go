package riffle

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Settings holds what SET changes. The zero value of each field is its default.
type Settings struct {
	// Threads is the most goroutines that work on a statement, by default one for each processor.
	Threads int
	// MemoryLimit is the most bytes that a statement holds, from parsing to its result. Statements that run at once
	// share the greatest of their limits. By default it is 80% of the machine's or the container's memory, less the tables.
	MemoryLimit int64
	// TempDirectory is where operators spill what does not fit, by default the system's folder for temporary files.
	TempDirectory string
	// VectorSize is the most rows that an operator takes at a time. Small ones are for tests.
	VectorSize int
	// StatementTimeout cancels a statement that takes longer.
	StatementTimeout time.Duration
	// SearchBudget bounds the optimizer's work. By default it grows with the tables' rows.
	SearchBudget int
	// RandomPlan is a seed that picks any valid plan from the memo in place of the cheapest.
	RandomPlan uint64
	// DisabledRules lists names and tags of rules.
	DisabledRules []string
	// Hints are followed in every query, as if they came before its own.
	Hints string
	// NoReoptimization holds each plan while it runs. It is reoptimize = off.
	NoReoptimization bool
	// Estimator and CostModel are names that the optimizer's packs define, some with an argument after a colon.
	Estimator, CostModel string
	// CostProfile is the path of a file from riffle calibrate. It is read when it is set.
	CostProfile string
	// TimeZone is where instants are read and shown, and where their days begin. Nil is UTC.
	TimeZone *types.Zone

	estimator   cardinality.Estimator
	costModel   cost.Model
	costProfile *cost.Profile
	// written holds the text that each setting was last given. It is replaced, never changed.
	written map[string]string
}

const maxThreads = 1024

// Settings returns the settings as they are now.
func (db *DB) Settings() Settings {
	db.settingsMutex.Lock()
	defer db.settingsMutex.Unlock()
	settings := db.settings
	settings.DisabledRules = slices.Clone(settings.DisabledRules)
	return settings
}

// Set changes a setting, as SET name = 'value' does. Unlike SQL, it needs no grant to name a file.
func (db *DB) Set(name, value string) error { return db.set(name, value, false) }

func (db *DB) set(name, value string, bySQL bool) error {
	setting, err := findSetting(name)
	if err != nil {
		return err
	}
	db.settingsMutex.Lock()
	defer db.settingsMutex.Unlock()
	changed := db.settings
	if !setting.parse(&changed, strings.TrimSpace(value)) {
		return &types.Error{State: types.InvalidParameter, Message: fmt.Sprintf("invalid value for %s: %q", setting.name, value), Hint: "it takes " + setting.takes}
	}
	if err := db.optimizer.Check(changed.forOptimizer()); err != nil {
		return &types.Error{State: types.InvalidParameter, Message: err.Error(), Cause: err}
	}
	if bySQL {
		if err := db.checkChoice(setting.name, changed); err != nil {
			return err
		}
	}
	if err := db.openChoice(setting.name, &changed); err != nil {
		return err
	}
	changed.written = maps.Collect(maps.All(changed.written))
	changed.written[setting.name] = value
	db.settings = changed
	return nil
}

// KeepSettings makes the present settings those that RESET goes back to, in place of the defaults.
func (db *DB) KeepSettings() {
	db.settingsMutex.Lock()
	defer db.settingsMutex.Unlock()
	db.initial = db.settings
}

func (db *DB) reset(name string) error {
	if name == "all" {
		db.settingsMutex.Lock()
		defer db.settingsMutex.Unlock()
		db.settings = db.initial
		return nil
	}
	setting, err := findSetting(name)
	if err != nil {
		return err
	}
	db.settingsMutex.Lock()
	kept := db.initial.written[setting.name]
	db.settingsMutex.Unlock()
	return db.Set(name, cmp.Or(kept, setting.initial))
}

func (s Settings) show(name string) (*Result, error) {
	if name == "all" {
		var names, values []string
		for _, setting := range allSettings() {
			names = append(names, setting.name)
			values = append(values, setting.format(s))
		}
		return textResult("SHOW", []string{"name", "setting"}, names, values), nil
	}
	setting, err := findSetting(name)
	if err != nil {
		return nil, err
	}
	return textResult("SHOW", []string{setting.name}, []string{setting.format(s)}), nil
}

func (s Settings) forOptimizer() optimizer.Settings {
	return optimizer.Settings{
		DisabledRules: s.DisabledRules, SearchBudget: s.SearchBudget, RandomPlan: s.RandomPlan, Hints: s.Hints, NoReoptimization: s.NoReoptimization,
		Estimator: s.estimator, CostModel: s.costModel, CostProfile: s.costProfile, MemoryLimit: s.MemoryLimit,
	}
}

// checkChoice refuses a setting that names a file or a program which SQL may not.
func (d *database) checkChoice(setting string, s Settings) error {
	var path string
	switch setting {
	case "estimator":
		if name, _ := optimizer.SplitChoice(s.Estimator); name == processChoice {
			return d.programs.checkSQL()
		}
		path = d.optimizer.EstimatorFile(s.Estimator)
	case "cost_model":
		if name, _ := optimizer.SplitChoice(s.CostModel); name == processChoice {
			return d.programs.checkSQL()
		}
		path = d.optimizer.CostModelFile(s.CostModel)
	case "temp_directory":
		if s.TempDirectory != "" {
			return d.files.checkWrite(s.TempDirectory)
		}
	case "cost_profile":
		if s.CostProfile != optimizer.DefaultChoice {
			path = s.CostProfile
		}
	}
	if path == "" {
		return nil
	}
	return d.files.checkRead(path)
}

// openChoice opens the estimator, the cost model or its profile, if that is the setting that has changed.
func (d *database) openChoice(setting string, s *Settings) (err error) {
	switch setting {
	case "estimator":
		s.estimator, err = d.optimizer.OpenEstimator(s.Estimator, !d.files.none)
	case "cost_model":
		s.costModel, err = d.optimizer.OpenCostModel(s.CostModel, !d.files.none)
	case "cost_profile":
		s.costProfile, err = d.openProfile(s.CostProfile)
	}
	return err
}

func (d *database) openProfile(path string) (*cost.Profile, error) {
	if path == "" || path == optimizer.DefaultChoice {
		return cost.DefaultProfile(), nil
	}
	if d.files.none {
		return nil, types.Errorf(types.NotPermitted, "cost_profile is not permitted: this database was opened without file access")
	}
	return cost.LoadProfile(path)
}

// setting connects a name with a field of Settings.
type setting struct {
	name, initial string
	// takes describes the valid values.
	takes  string
	parse  func(s *Settings, text string) bool
	format func(s Settings) string
}

func findSetting(name string) (setting, error) {
	var names []string
	for _, setting := range allSettings() {
		if strings.EqualFold(setting.name, name) {
			return setting, nil
		}
		names = append(names, setting.name)
	}
	hint := "the settings are " + strings.Join(names, ", ")
	if near := spelling.Nearest(name, names); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return setting{}, &types.Error{State: types.UndefinedObject, Message: fmt.Sprintf("there is no setting %q", name), Hint: hint}
}

func allSettings() []setting {
	return []setting{{
		name: "threads", initial: "0", takes: fmt.Sprintf("a number up to %d, or 0 for one for each processor", maxThreads),
		parse: func(s *Settings, text string) bool { return parseCount(text, &s.Threads) && s.Threads <= maxThreads },
		format: func(s Settings) string {
			if s.Threads == 0 {
				return strconv.Itoa(runtime.GOMAXPROCS(0))
			}
			return strconv.Itoa(s.Threads)
		},
	}, {
		name: "memory_limit", initial: "0", takes: "a size such as '512MB' or '1GB', or 0 for most of the machine's memory",
		parse:  func(s *Settings, text string) bool { return sizeUnits().parse(text, &s.MemoryLimit) },
		format: func(s Settings) string { return sizeUnits().format(cmp.Or(s.MemoryLimit, pool.DefaultLimit())) },
	}, {
		name:   "temp_directory",
		parse:  func(s *Settings, text string) bool { s.TempDirectory = text; return true },
		format: func(s Settings) string { return cmp.Or(s.TempDirectory, os.TempDir()) },
	}, {
		name: "vector_size", initial: "0", takes: fmt.Sprintf("a number of rows up to %d, or 0 for that many", vector.BatchRows),
		parse: func(s *Settings, text string) bool {
			return parseCount(text, &s.VectorSize) && s.VectorSize <= vector.BatchRows
		},
		format: func(s Settings) string { return strconv.Itoa(cmp.Or(s.VectorSize, vector.BatchRows)) },
	}, {
		name: "statement_timeout", initial: "0", takes: "a time such as '500ms', '2s' or '1min', or 0 for no limit",
		parse:  func(s *Settings, text string) bool { return timeUnits().parse(text, (*int64)(&s.StatementTimeout)) },
		format: func(s Settings) string { return timeUnits().format(int64(s.StatementTimeout)) },
	}, {
		name: "search_budget", initial: "0", takes: "a number of steps, or 0 for a budget that grows with the tables' rows",
		parse:  func(s *Settings, text string) bool { return parseCount(text, &s.SearchBudget) },
		format: func(s Settings) string { return strconv.Itoa(s.SearchBudget) },
	}, {
		name: "random_plan", initial: "0", takes: "a positive seed, or 0 for the cheapest plan",
		parse: func(s *Settings, text string) bool {
			seed, err := strconv.ParseUint(text, 10, 64)
			s.RandomPlan = seed
			return err == nil
		},
		format: func(s Settings) string { return strconv.FormatUint(s.RandomPlan, 10) },
	}, {
		name: "disabled_rules",
		parse: func(s *Settings, text string) bool {
			s.DisabledRules = strings.Fields(strings.ReplaceAll(text, ",", " "))
			return true
		},
		format: func(s Settings) string { return strings.Join(s.DisabledRules, ",") },
	}, {
		name:   "hints",
		parse:  func(s *Settings, text string) bool { s.Hints = text; return true },
		format: func(s Settings) string { return s.Hints },
	}, {
		name: "reoptimize", initial: "on", takes: "on or off",
		parse: func(s *Settings, text string) bool {
			on, err := types.Cast(types.NewText(text), types.Bool)
			s.NoReoptimization = !on.Bool()
			return err == nil
		},
		format: func(s Settings) string {
			if s.NoReoptimization {
				return "off"
			}
			return "on"
		},
	}, {
		name:   "estimator",
		parse:  func(s *Settings, text string) bool { s.Estimator = text; return true },
		format: func(s Settings) string { return cmp.Or(s.Estimator, optimizer.DefaultChoice) },
	}, {
		name:   "cost_model",
		parse:  func(s *Settings, text string) bool { s.CostModel = text; return true },
		format: func(s Settings) string { return cmp.Or(s.CostModel, optimizer.DefaultChoice) },
	}, {
		name:   "cost_profile",
		parse:  func(s *Settings, text string) bool { s.CostProfile = text; return true },
		format: func(s Settings) string { return cmp.Or(s.CostProfile, optimizer.DefaultChoice) },
	}, {
		name: "timezone", initial: "UTC", takes: "a name such as 'Europe/Paris' or 'UTC', or a number of hours east of Greenwich",
		parse: func(s *Settings, text string) bool {
			zone, err := types.SessionZone(text)
			s.TimeZone = zone
			return err == nil
		},
		format: func(s Settings) string { return s.TimeZone.String() },
	}}
}

func parseCount(text string, into *int) bool {
	n, err := strconv.Atoi(text)
	*into = n
	return err == nil && n >= 0
}
