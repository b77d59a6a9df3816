package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/tpcds"
	"github.com/riffle/riffle/workbench/experiment"
)

func tpcdsCommand(options []riffle.Option) *cobra.Command {
	var flags benchmarkFlags
	var data string
	cmd := &cobra.Command{
		Use:   "tpcds",
		Short: "Make the TPC-DS data, run its queries and check their answers",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return withDataHint(runTPCDS(cmd, &flags, data, options)) },
	}
	flags.addTo(cmd, redrawUsage)
	cmd.Flags().StringVar(&data, "data", "", "take the tables from `DIR`, as riffle tpcds gen writes it, and make none")
	addLoadFlag(cmd, true)
	cmd.MarkFlagsMutuallyExclusive("data", "sf")
	cmd.AddCommand(genCommand("Write the TPC-DS tables to files, with a schema.sql, the queries and their answers",
		func(ctx context.Context, dir string, scale float64, format files.Format, progress files.Progress) error {
			return withDataHint(tpcds.Write(ctx, dir, scale, format, progress))
		}))
	return cmd
}

func withDataHint(err error) error {
	if errors.Is(err, tpcds.ErrCannotBuild) {
		return fmt.Errorf("%w\nhint: run riffle tpcds gen on a machine that has them, and give its folder to riffle tpcds --data", err)
	}
	return err
}

func runTPCDS(cmd *cobra.Command, flags *benchmarkFlags, data string, options []riffle.Option) (err error) {
	if err := flags.finish(cmd, "TPC-DS", tpcds.Queries); err != nil {
		return err
	}
	b := &benchmark{benchmarkFlags: flags, heading: "TPC-DS from " + data + ", " + loadedOrOpened(cmd), unchecked: "the folder lacks them"}
	b.db, err = openEmpty(cmd, flags.settings, options)
	if err != nil {
		return err
	}
	defer b.db.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()

	if data == "" {
		b.heading = fmt.Sprintf("TPC-DS at scale factor %g, %s", flags.scale, loadedOrOpened(cmd))
		data, err = cachedTPCDS(ctx, cmd, flags.scale)
		if err != nil {
			return err
		}
	}
	data, folder, err := findTPCDSQueries(ctx, cmd, data)
	if err != nil {
		return err
	}
	for _, number := range flags.numbers {
		query, err := folder.Read(fmt.Sprintf("q%02d.sql", number))
		if err != nil {
			return err
		}
		query.Name = "q" + strconv.Itoa(number)
		b.queries = append(b.queries, query)
	}

	start := time.Now()
	if err := addTables(cmd, b.db, data); err != nil {
		return err
	}
	b.load = time.Since(start)
	if flags.seed != 0 {
		b.unchecked = "there are no reference answers for redrawn queries"
	}
	if err := redrawQueries(ctx, cmd, b.db, b.queries, flags.seed); err != nil {
		return err
	}
	return b.run(ctx, cmd)
}

func cachedTPCDS(ctx context.Context, cmd *cobra.Command, scale float64) (dir string, err error) {
	err = withProgress(cmd, "Making", func(progress files.Progress) error {
		dir, err = tpcds.Folder(ctx, scale, progress)
		return err
	})
	return dir, err
}

// findTPCDSQueries returns the folder of the tables, and the queries that go with them.
func findTPCDSQueries(ctx context.Context, cmd *cobra.Command, dir string) (tables string, folder experiment.Folder, err error) {
	if _, err := os.Stat(dir); err != nil {
		return "", folder, err
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	if has(tpcds.QueriesFolder) {
		folder = experiment.Folder{Queries: filepath.Join(dir, tpcds.QueriesFolder), Answers: filepath.Join(dir, tpcds.AnswersFolder)}
		// The module bench exports the tables into a folder of their own.
		if has("data") {
			dir = filepath.Join(dir, "data")
		}
		return dir, folder, nil
	}
	// The queries are the same at every scale.
	const smallest = 0.01
	generated, err := cachedTPCDS(ctx, cmd, smallest)
	return dir, experiment.Folder{Queries: filepath.Join(generated, tpcds.QueriesFolder)}, err
}
