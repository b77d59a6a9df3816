package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/calibrate"
	"github.com/riffle/riffle/workbench/chart"
)

type calibrateFlags struct {
	calibrate.Options
	out, plot string
	threads   int
	trials    bool
}

func calibrateCommand(options []riffle.Option) *cobra.Command {
	var flags calibrateFlags
	cmd := &cobra.Command{
		Use:   "calibrate",
		Short: "Time the operators on this machine, and write a cost profile",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runCalibrate(cmd, flags, options) },
	}
	cmd.Flags().StringVarP(&flags.out, "out", "o", "profile.json", "write the profile to `FILE`")
	cmd.Flags().StringVar(&flags.plot, "plot", "", "plot predicted against measured times, as SVG in `FILE`")
	cmd.Flags().IntVar(&flags.Rows, "rows", calibrate.DefaultRows, "the rows of the largest tables")
	cmd.Flags().IntVar(&flags.Repeats, "repeats", 3, "timed runs of each trial, whose least time is fitted")
	cmd.Flags().IntVar(&flags.threads, "threads", 0, "threads for each trial; 0 is one for each processor")
	cmd.Flags().BoolVar(&flags.trials, "trials", false, "list every trial, the worst predicted first")
	return cmd
}

// checkWritable finds a wrong path before a long run rather than after it.
func checkWritable(paths ...string) error {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, and a file is to be written there", path)
		}
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return nil
}

func runCalibrate(cmd *cobra.Command, flags calibrateFlags, options []riffle.Option) error {
	if flags.out == "" {
		return fmt.Errorf("--out must name the file to write")
	}
	if err := checkWritable(flags.out, flags.plot); err != nil {
		return err
	}
	db, err := openFolder(cmd, "", []string{"threads=" + strconv.Itoa(flags.threads)}, options)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	var result *calibrate.Result
	err = withProgress(cmd, "Timing", func(progress files.Progress) (err error) {
		flags.Progress = progress
		result, err = calibrate.Run(ctx, db, flags.Options)
		return err
	})
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(result.Profile, "", "  ")
	if err != nil {
		return err
	}
	if err := wholefile.Write(flags.out, append(text, '\n')); err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	writeCalibration(out, result, flags.trials)
	fmt.Fprintf(out, "\nWrote %s. Use it with --cost-profile %[1]s, or SET cost_profile = '%[1]s'.\n", flags.out)
	if err := out.Flush(); err != nil || flags.plot == "" {
		return err
	}
	var points chart.Points
	for _, t := range result.Trials {
		points.Add(t.Measured/1e6, t.HeldOut/1e6)
	}
	return chart.Save(flags.plot, chart.Scatter{
		Title: "Trials held out of the fit", Series: []chart.Points{points}, Diagonal: true,
		X: chart.Axis{Label: "measured, ms", Log: true}, Y: chart.Axis{Label: "predicted, ms", Log: true},
	})
}

// factor says how many times too large or too small a prediction is.
func factor(predicted, measured float64) float64 { return max(predicted/measured, measured/predicted) }

func writeCalibration(out io.Writer, result *calibrate.Result, listTrials bool) {
	numbers := []types.Type{types.Text, types.Float64, types.Float64, types.Float64, types.Float64, types.Float64}
	fitted, builtIn := result.Profile.Coefficients(), cost.DefaultProfile().Coefficients()
	var rows []row
	for _, name := range slices.Sorted(maps.Keys(fitted)) {
		rows = append(rows, texts(name, fmt.Sprint(fitted[name]), fmt.Sprint(builtIn[name])))
	}
	fmt.Fprintf(out, "%s\n\n", result.Profile.Machine())
	writeTable(out, []string{"coefficient", "fitted ns", "built-in ns"}, numbers, slices.Values(rows))

	var families []string
	heldOut, unfitted := map[string][]float64{}, map[string][]float64{}
	for _, t := range result.Trials {
		if !slices.Contains(families, t.Family) {
			families = append(families, t.Family)
		}
		for _, family := range []string{t.Family, "all"} {
			heldOut[family], unfitted[family] = append(heldOut[family], factor(t.HeldOut, t.Measured)), append(unfitted[family], factor(t.Default, t.Measured))
		}
	}
	quantile := func(p float64, values []float64) string {
		return fmt.Sprintf("%.2f", stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil))
	}
	rows = nil
	for _, family := range append(families, "all") {
		errors := heldOut[family]
		rows = append(rows, texts(family, strconv.Itoa(len(errors)), quantile(0.5, errors), quantile(0.9, errors), quantile(1, errors), quantile(0.5, unfitted[family])))
	}
	fmt.Fprintf(out, "\nThe factor by which a trial's time is missed, when its part of %d is held out of the fit:\n\n", calibrate.Folds)
	writeTable(out, []string{"trials", "count", "median", "90th", "worst", "built-in median"}, numbers, slices.Values(rows))
	if !listTrials {
		return
	}
	rows = nil
	for _, t := range slices.SortedStableFunc(slices.Values(result.Trials), func(a, b calibrate.Trial) int {
		return cmp.Compare(factor(b.HeldOut, b.Measured), factor(a.HeldOut, a.Measured))
	}) {
		rows = append(rows, texts(t.Family, fmt.Sprintf("%.2f", t.Measured/1e6), fmt.Sprintf("%.2f", t.HeldOut/1e6), t.SQL))
	}
	fmt.Fprintln(out)
	writeTable(out, []string{"trial", "measured ms", "predicted ms", "query"}, numbers[:3], slices.Values(rows))
}
