package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
)

// openFolder returns a database with the given settings, and the tables in dir if that is not empty.
func openFolder(cmd *cobra.Command, dir string, settings []string, options []riffle.Option) (*riffle.DB, error) {
	db, err := openEmpty(cmd, settings, options)
	if err != nil {
		return db, err
	}
	return db, addTables(cmd, db, dir)
}

func openEmpty(cmd *cobra.Command, settings []string, options []riffle.Option) (*riffle.DB, error) {
	db, err := riffle.Open(append(permissions(cmd), options...)...)
	if err != nil {
		return nil, err
	}
	err = applySettings(db, settings)
	followLimit(cmd.Context(), db)
	return db, err
}

// addTables adds the tables in dir, and those that the command's flags ask for.
func addTables(cmd *cobra.Command, db *riffle.DB, dir string) error {
	if err := attachAll(cmd, db); err != nil {
		return err
	}
	if err := loadFolder(cmd, db, dir); err != nil {
		return err
	}
	if err := importRowCounts(cmd, db); err != nil {
		return err
	}
	return importStatistics(cmd, db)
}

const allowProgramsFlag = "allow-programs"

// permissions returns what the SQL that a command runs may do. It acts for its user, who may name any file.
func permissions(cmd *cobra.Command) []riffle.Option {
	options := []riffle.Option{riffle.WithFileAccess("/"), riffle.WithOwnEstimatorPrograms()}
	if cmd.Name() != "sql" && !strings.Contains(cmd.CommandPath(), " bench") {
		options = append(options, riffle.WithoutFileWrites())
	}
	if allowed, _ := cmd.Flags().GetBool(allowProgramsFlag); allowed { // a command without the flag allows none
		options = append(options, riffle.WithEstimatorPrograms())
	}
	return options
}

func loadFolder(cmd *cobra.Command, db *riffle.DB, dir string) error {
	if dir == "" {
		return nil
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	spelling, err := csvOptions(cmd)
	if err != nil {
		return err
	}
	if !loadsFirst(cmd) {
		return db.AttachFiles(ctx, dir, spelling, func(warning string) { printWarnings(cmd.ErrOrStderr(), []string{warning}) })
	}
	var warnings []string
	err = withProgress(cmd, "Loading", func(progress files.Progress) (err error) {
		warnings, err = db.LoadFiles(ctx, dir, spelling, progress)
		return err
	})
	printWarnings(cmd.ErrOrStderr(), warnings)
	return err
}

const (
	loadFlag  = "load"
	dataUsage = "take each Parquet, CSV, JSON Lines or .tbl file in `DIR` as a table"
)

func addLoadFlag(cmd *cobra.Command, byDefault bool) {
	usage := "load and check all of --data first, in place of reading what each query needs"
	if byDefault {
		usage += "; --load=false reads it in place"
	}
	cmd.Flags().Bool(loadFlag, byDefault, usage)
}

// loadsFirst is true of a command without the flag. Imported statistics go only with tables that are loaded.
func loadsFirst(cmd *cobra.Command) bool {
	load, err := cmd.Flags().GetBool(loadFlag)
	return load || err != nil || cmd.Flags().Changed(statisticsFlag) || cmd.Flags().Changed(rowCountsFlag)
}

func addSetFlag(cmd *cobra.Command, settings *[]string) {
	cmd.Flags().Bool(allowProgramsFlag, false, "let a SET in SQL start a program as the estimator or the cost model")
	cmd.Flags().Func("set", "change a setting, as `NAME=VALUE`; may be repeated", func(setting string) error {
		*settings = append(*settings, setting)
		return nil
	})
	cmd.Flags().Func("cost-profile", "price plans by the profile in `FILE`, from riffle calibrate", func(path string) error {
		*settings = append(*settings, "cost_profile="+path)
		return nil
	})
}

func applySettings(db *riffle.DB, settings []string) error {
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return fmt.Errorf("--set takes NAME=VALUE, not %q", setting)
		}
		if err := db.Set(strings.TrimSpace(name), value); err != nil {
			return err
		}
	}
	return nil
}

// withProgress shows a bar during work, if standard error is a terminal.
func withProgress(cmd *cobra.Command, title string, work func(files.Progress) error) error {
	if !isTerminal(cmd.ErrOrStderr()) {
		return work(nil)
	}
	const steps, redrawEvery = 1000, 50 * time.Millisecond
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetDescription(title),
		progressbar.OptionThrottle(redrawEvery), progressbar.OptionClearOnFinish())
	// A bar that cannot be drawn is no reason to stop.
	defer func() { _ = bar.Finish() }()
	return work(func(table string, done, total int64) {
		bar.Describe(fmt.Sprintf("%s %-12s", title, table))
		_ = bar.Set64(min(done*steps/max(total, 1), steps))
	})
}
