package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/program"
	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/qerror"
)

type estimatesFlags struct {
	*benchFlags
	on, all  bool
	training string
}

// addEstimates gives riffle bench its --estimates, which measures q-errors in place of times.
func addEstimates(cmd *cobra.Command, bench *benchFlags, options []riffle.Option) {
	flags, timeQueries := &estimatesFlags{benchFlags: bench}, cmd.RunE
	cmd.Flags().BoolVar(&flags.on, "estimates", false, "compare the estimated rows of subplans with the true ones, and time nothing")
	cmd.Flags().BoolVar(&flags.all, "all-subplans", false, "with --estimates, take every subplan that the search met, not only the plan's")
	cmd.Flags().StringVar(&flags.training, "training", "", "with --estimates, write each subplan and its rows to `FILE`, as JSON lines")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.on {
			return runEstimates(cmd, flags, options)
		}
		if flags.all || flags.training != "" {
			return errors.New("--all-subplans and --training need --estimates")
		}
		return timeQueries(cmd, args)
	}
}

const (
	estimatesReportVersion = 1
	countLimit             = 10 * time.Second
)

// estimatesReport is the outcome of riffle bench --estimates, and encodes as its JSON.
type estimatesReport struct {
	Version   int              `json:"version"`
	Riffle    string           `json:"riffle"`
	Estimator string           `json:"estimator"`
	QErrors   []qerror.Summary `json:"q_errors"`
	Uncounted int              `json:"uncounted"`
	Asked     int              `json:"asked"`
	Batches   int              `json:"batches"`
	Fallbacks int              `json:"fallbacks"`
	Millis    float64          `json:"estimator_ms"`
	Errors    []string         `json:"errors,omitempty"`
}

func runEstimates(cmd *cobra.Command, flags *estimatesFlags, options []riffle.Option) error {
	for _, other := range []string{"expect", "regret", "compare", "ablate", "streams", "plan-only"} {
		if cmd.Flags().Changed(other) {
			return fmt.Errorf("--estimates cannot go with --%s", other)
		}
	}
	if flags.timeout < 0 {
		return errors.New("--timeout must not be negative")
	}
	if err := flags.check(); err != nil {
		return err
	}
	if err := checkWritable(flags.training, flags.plot); err != nil {
		return err
	}
	names, err := flags.folder.Files()
	if err != nil {
		return err
	}
	db, err := openFolder(cmd, flags.data, flags.settings, options)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	queries, unreadable, err := flags.readQueries(ctx, cmd, db, names)
	if err != nil {
		return err
	}
	var m qerror.Measurement
	report := estimatesReport{Version: estimatesReportVersion, Riffle: version(), Estimator: cmp.Or(db.Settings().Estimator, optimizer.DefaultChoice)}
	for i := 0; i < len(names) && ctx.Err() == nil; i++ {
		query, err := queries[i], unreadable[i]
		if err == nil {
			err = m.Add(program.WithQueryName(ctx, query.Name), db.Session(), query.Name, query.Text, qerror.Options{All: flags.all, Limit: cmp.Or(flags.timeout, countLimit)})
		}
		if err != nil {
			report.Errors = append(report.Errors, query.Name+": "+err.Error())
		}
	}
	report.QErrors, report.Uncounted = m.Summaries(), m.Uncounted
	report.Asked, report.Batches, report.Fallbacks, report.Millis = m.Estimator.Asked, m.Estimator.Batches, m.Estimator.Fallbacks, milliseconds(m.Estimator.Time)
	err = report.write(cmd.OutOrStdout(), flags.format)
	if flags.training != "" {
		err = errors.Join(err, writeTraining(flags.training, m.Subplans))
	}
	if flags.plot != "" && len(m.Subplans) > 0 {
		err = errors.Join(err, m.Plot(flags.plot, report.Estimator))
	}
	if len(report.Errors) > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d failed\n%s", len(report.Errors), len(names), strings.Join(report.Errors, "\n")))
	}
	return err
}

func writeTraining(path string, subplans []*qerror.Subplan) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, s := range subplans {
		if err := encoder.Encode(s); err != nil {
			return err
		}
	}
	return wholefile.Write(path, text.Bytes())
}

func (r *estimatesReport) write(out io.Writer, format string) error {
	if format == "json" {
		return writeIndented(out, r)
	}
	columns := []string{"joins", "subplans", "median", "p95", "worst", "under"}
	var rows []row
	for _, s := range r.QErrors {
		rows = append(rows, texts(s.Kind, strconv.Itoa(s.Subplans),
			fmt.Sprintf("%.2f", s.Median), fmt.Sprintf("%.2f", s.P95), fmt.Sprintf("%.2f", s.Worst), fmt.Sprintf("%.2f", s.Under)))
	}
	var text bytes.Buffer
	if format == "csv" {
		writeReportCSV(&text, columns, rows)
	} else {
		fmt.Fprintf(&text, "Q-error of the %s estimator. Under is the share estimated at half the true rows or less.\n\n", r.Estimator)
		writeTable(&text, columns, append([]types.Type{types.Text}, slices.Repeat([]types.Type{types.Float64}, len(columns)-1)...), slices.Values(rows))
		if r.Uncounted > 0 {
			fmt.Fprintf(&text, "\nLeft out: %s that failed or took too long to count.\n", count(r.Uncounted, "subplan"))
		}
		if r.Asked > 0 {
			fmt.Fprintf(&text, "\nEstimator: %d subplans in %d batches, %d fallbacks, %.3f ms\n", r.Asked, r.Batches, r.Fallbacks, r.Millis)
		}
	}
	_, err := text.WriteTo(out)
	return err
}
