package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/workbench/chart"
	"github.com/riffle/riffle/workbench/experiment"
)

// timingFlags are those that bench, tpch and tpcds share.
type timingFlags struct {
	experiment.Options
	format, plot            string
	timeout, trueLimit      time.Duration
	settings, compare       []string
	ablate, regret, explain bool
	streams                 int
	// rivals are the configurations of compare.
	rivals []experiment.Config
}

// comparisonRepeats is the default for --compare, whose intervals are wide with fewer.
const comparisonRepeats = 7

const mostStreams = 1024

func (f *timingFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "table", "report as table, csv or json")
	flags.IntVar(&f.Warmup, "warmup", 1, "untimed runs of each query")
	flags.IntVar(&f.Repeats, "repeats", 3, fmt.Sprintf("timed runs of each query, whose median is reported; %d with --compare", comparisonRepeats))
	flags.DurationVar(&f.timeout, "timeout", 0, "give up on a statement after this long, such as 30s")
	flags.StringArrayVar(&f.compare, "compare", nil, "also run under a `CONFIG` such as 'estimator=textbook; search_budget=100' or 'Use(Rule)'; may be repeated")
	flags.BoolVar(&f.ablate, "ablate", false, "compare with each tag of rules turned off")
	flags.BoolVar(&f.regret, "regret", false, fmt.Sprintf("run up to %d plans for each query, and compare the chosen one with the fastest", experiment.MostPlans))
	flags.Float64Var(&f.Cutoff, "cutoff", 10, "stop a rival plan or configuration once it has taken `N` times as long; 0 never does")
	flags.DurationVar(&f.trueLimit, "true-limit", 2*time.Second, "with --regret, the time for counting a query's true cardinalities; 0 leaves their plan out")
	flags.BoolVar(&f.ProcessorTime, "cpu", false, "measure processor time, which a busy machine disturbs less")
	flags.StringVar(&f.plot, "plot", "", "plot the report, as SVG in `FILE`")
	flags.BoolVar(&f.explain, "explain", false, "print the plans that changed or were beaten; in plain tpch or tpcds, each plan with its actual rows")
	flags.IntVar(&f.streams, "streams", 0, "run the queries in `N` sessions at once, and report throughput and latency")
	flags.String(saveQueriesFlag, "", "write the queries as they are run, after any --seed, into `DIR`")
	addSetFlag(cmd, &f.settings)
}

// isExperiment reports whether the flags ask for more than the times of the queries.
func (f *timingFlags) isExperiment() bool {
	return f.compare != nil || f.ablate || f.regret || f.ProcessorTime || f.plot != "" || f.streams > 0
}

// finish checks the flags, and fills in what follows from them.
func (f *timingFlags) finish(cmd *cobra.Command) error {
	switch {
	case f.Repeats < 1 || f.Warmup < 0 || f.timeout < 0 || f.trueLimit < 0:
		return errors.New("--repeats must be at least 1, and --warmup, --timeout and --true-limit must not be negative")
	case cmd.Flags().Changed("streams") && (f.streams < 1 || f.streams > mostStreams):
		return fmt.Errorf("--streams must be from 1 to %d", mostStreams)
	case f.streams > 0 && (f.compare != nil || f.ablate || f.regret || f.ProcessorTime):
		return errors.New("--streams cannot go with --compare, --ablate, --regret or --cpu")
	case f.Cutoff != 0 && !(f.Cutoff > 1 && f.Cutoff <= 1e6):
		return errors.New("--cutoff must be over 1 and at most a million, or 0 for none")
	}
	if f.compare != nil && !f.regret && !f.ablate && !cmd.Flags().Changed("repeats") {
		f.Repeats = comparisonRepeats
	}
	if f.timeout > 0 {
		f.settings = append(f.settings, fmt.Sprintf("statement_timeout=%dns", f.timeout.Nanoseconds()))
	}
	for _, text := range f.compare {
		config, err := experiment.ParseConfig(text)
		if err != nil {
			return fmt.Errorf("--compare: %w", err)
		}
		f.rivals = append(f.rivals, config)
	}
	return errors.Join(checkFormat(f.format), checkWritable(f.plot))
}

// experimentReport encodes as the JSON of an experiment, which has one of its three parts.
type experimentReport struct {
	benchHeading
	Clock      string                 `json:"clock"`
	Cutoff     float64                `json:"cutoff"`
	Comparison *experiment.Comparison `json:"comparison,omitempty"`
	Regret     *experiment.Regrets    `json:"regret,omitempty"`
	Throughput *experiment.Throughput `json:"throughput,omitempty"`
}

// findings is a part of an experimentReport.
type findings interface {
	// csv returns a heading and a line for each query and configuration.
	csv() ([]string, []row)
	writeTables(out io.Writer, plans bool)
	panels() []chart.Panel
	// faults describes each failure and each wrong result.
	faults() []string
}

func runExperiment(ctx context.Context, cmd *cobra.Command, db *riffle.DB, queries []experiment.Query, flags *timingFlags, load time.Duration) (err error) {
	rivals := flags.rivals
	if flags.ablate {
		rivals = append(rivals, experiment.Ablation(db)...)
	}
	report := experimentReport{Clock: "elapsed", Cutoff: flags.Cutoff}
	if flags.ProcessorTime {
		report.Clock = "processor"
	}
	report.benchHeading, err = newBenchHeading(ctx, db, flags, load)
	if err != nil {
		return err
	}
	var found findings
	err = withProgress(cmd, "Running", func(progress files.Progress) (err error) {
		flags.Progress = progress
		switch {
		case flags.streams > 0:
			report.Throughput = experiment.RunStreams(ctx, db, queries, flags.streams, flags.Options)
			found = throughputFindings{report.Throughput}
		case flags.regret:
			report.Regret, err = experiment.MeasureRegret(ctx, db, queries, rivals, flags.Options, flags.trueLimit)
			found = regretFindings{report.Regret}
		default:
			report.Comparison, err = experiment.Compare(ctx, db, queries, rivals, flags.Options, flags.ablate && flags.compare == nil)
			found = comparisonFindings{report.Comparison}
		}
		return err
	})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	if err := errors.Join(report.write(out, found, flags), out.Flush()); err != nil {
		return err
	}
	if flags.plot != "" {
		if err := chart.Save(flags.plot, found.panels()...); err != nil {
			return err
		}
	}
	faults := found.faults()
	for _, fault := range faults {
		fmt.Fprintln(cmd.ErrOrStderr(), fault)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted: the report has the queries that were finished")
	case faults != nil:
		return fmt.Errorf("%s failed or gave a wrong answer", count(len(faults), "run"))
	}
	return nil
}

func (r *experimentReport) write(out io.Writer, found findings, flags *timingFlags) error {
	switch flags.format {
	case "json":
		return writeIndented(out, r)
	case "csv":
		columns, rows := found.csv()
		r.writeCSV(out, columns, rows)
	default:
		summary := "Medians"
		if flags.regret {
			summary = "The least"
		} else if flags.streams > 0 {
			summary = "Each stream's times"
		}
		r.writeText(out, summary)
		fmt.Fprintf(out, "Times are of the %s clock, in ms.\n\n", r.Clock)
		found.writeTables(out, flags.explain)
	}
	return nil
}

func writeIndented[Report any](out io.Writer, report Report) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
