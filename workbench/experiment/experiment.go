// Package experiment times queries under several configurations, and under several plans.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

// Query is a named script.
type Query struct {
	Name, Text string
	// Check, if set, compares the results of the script's queries with the right ones, and reports whether it has those.
	Check func(results []*riffle.Result) (checked bool, difference error)
}

// Options says how to measure.
type Options struct {
	// Warmup and Repeats count the untimed and the timed runs.
	Warmup, Repeats int
	// ProcessorTime measures that in place of elapsed time.
	ProcessorTime bool
	// PlanOnly makes Time plan the queries and run none.
	PlanOnly bool
	// Cutoff stops a rival of the baseline or of the chosen plan once it has taken that many times as long.
	Cutoff float64
	// Progress, if set, is told of each query.
	Progress func(query string, done, total int64)
}

func (o *Options) clock() measure.Clock {
	if o.ProcessorTime {
		return measure.ProcessorTime
	}
	return measure.Wall()
}

func (o *Options) report(queries []Query, done int) {
	if o.Progress != nil {
		o.Progress(queries[done].Name, int64(done), int64(len(queries)))
	}
}

// Status is how a query or a plan ended.
type Status string

// The statuses. A timeout or a lack of memory is a finding about a plan; the last two are faults.
const (
	OK       Status = "ok"
	Timeout  Status = "timeout"
	NoMemory Status = "out of memory"
	Failed   Status = "failed"
	Wrong    Status = "wrong"
)

// IsFault reports whether there was an error, or a result that differs from the others.
func (s Status) IsFault() bool { return s == Failed || s == Wrong }

func statusOf(err error) Status {
	typed, isTyped := errors.AsType[*types.Error](err)
	switch {
	case err == nil:
		return OK
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case isTyped && typed.State == types.OutOfMemory:
		return NoMemory
	}
	return Failed
}

// rivalMemory keeps a bad plan from exhausting the machine, unless there is a memory_limit.
const rivalMemory = 4 << 30

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Config is some changes to the database's settings.
type Config struct {
	Name string `json:"name"`
	// Settings holds each as NAME=VALUE.
	Settings []string `json:"settings"`
}

// Baseline names the configuration that changes nothing.
const Baseline = "baseline"

// ParseConfig reads "NAME=VALUE; NAME=VALUE", before which there may be a label and a colon.
// Hints, such as Use(Rule), stand for the setting hints.
func ParseConfig(text string) (Config, error) {
	c, settings := Config{Name: strings.TrimSpace(text)}, text
	if label, rest, ok := strings.Cut(text, ":"); ok && !strings.Contains(label, "=") {
		c.Name, settings = strings.TrimSpace(label), rest
	}
	for setting := range strings.SplitSeq(settings, ";") {
		setting = strings.TrimSpace(setting)
		if strings.Contains(setting, "=") {
			c.Settings = append(c.Settings, setting)
		} else if strings.HasSuffix(setting, ")") {
			c.Settings = append(c.Settings, "hints="+setting)
		} else if setting != "" {
			return c, fmt.Errorf("a configuration is made of NAME=VALUE, not %q", setting)
		}
	}
	if c.Settings == nil || c.Name == "" {
		return c, fmt.Errorf("%q is no configuration: write NAME=VALUE; NAME=VALUE, after LABEL: if you like", text)
	}
	return c, nil
}

// Session returns a session of db with the configuration's settings.
func (c Config) Session(db *riffle.DB) (*riffle.DB, error) {
	session := db.Session()
	for _, setting := range c.Settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := session.Set(strings.TrimSpace(name), value); err != nil {
			return nil, fmt.Errorf("configuration %s: %w", c.Name, err)
		}
	}
	return session, nil
}

// Ablation returns a configuration for each tag with optional rules, which turns those off too.
func Ablation(db *riffle.DB) (configs []Config) {
	off := db.Settings().DisabledRules
	optional := map[string]bool{}
	for _, rule := range db.Optimizer().Rules() {
		for _, tag := range rule.Tags {
			optional[tag] = optional[tag] || !rule.Mandatory
		}
	}
	methods := db.Optimizer().Methods()
	for _, tag := range db.Optimizer().Tags() {
		if optional[tag] && !slices.Contains(methods, tag) && !slices.Contains(off, tag) {
			configs = append(configs, Config{"no " + tag, []string{"disabled_rules=" + strings.Join(append(slices.Clip(off), tag), ",")}})
		}
	}
	return configs
}

// sessions returns the baseline and the configurations, with a session for each.
func sessions(db *riffle.DB, rivals []Config) ([]Config, []*riffle.DB, error) {
	configs := append([]Config{{Name: Baseline, Settings: []string{}}}, rivals...)
	opened := make([]*riffle.DB, len(configs))
	for i, c := range configs {
		if slices.ContainsFunc(configs[:i], func(other Config) bool { return other.Name == c.Name }) {
			return nil, nil, fmt.Errorf("two configurations are named %q", c.Name)
		}
		var err error
		opened[i], err = c.Session(db)
		if err != nil {
			return nil, nil, err
		}
	}
	return configs, opened, nil
}
