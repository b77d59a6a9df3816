package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/workbench/differential"
	"github.com/riffle/riffle/workbench/sqlgen"
)

type fuzzFlags struct {
	seed              uint64
	queries, failures int
	duration          time.Duration
	large             bool
}

func fuzzCommand(options []riffle.Option) *cobra.Command {
	var flags fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz [--seed N] [--queries N]",
		Short: "Check that random queries give the same rows under every plan",
		Long: `Fuzz makes random tables and queries. It runs each query on the default plan, on random plans,
with rules off, and at several thread counts and vector sizes, and compares the rows with the
reference evaluator's. It prints each failure as a short script, and then exits with status 1.`,
		Example: `  riffle fuzz --queries 100000
  riffle fuzz --seed 5000 --time 10m --large`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runFuzz(cmd, flags, options) },
	}
	cmd.Flags().Uint64Var(&flags.seed, "seed", 1, fmt.Sprintf("start at seed `N`; each gives a database and %d queries", differential.QueriesPerSeed))
	cmd.Flags().IntVar(&flags.queries, "queries", 10_000, "stop after `N` queries")
	cmd.Flags().DurationVar(&flags.duration, "time", 0, "stop after this long, such as 90s or 10m, in place of the default number of queries")
	cmd.Flags().IntVar(&flags.failures, "failures", 5, "stop after `N` failures")
	cmd.Flags().BoolVar(&flags.large, "large", false, "make tables of up to 70,000 rows")
	return cmd
}

func runFuzz(cmd *cobra.Command, flags fuzzFlags, options []riffle.Option) error {
	if flags.queries < 1 || flags.failures < 1 || flags.duration < 0 {
		return errors.New("--queries, --failures and --time must be positive")
	}
	config := differential.Config{Options: options}
	if flags.large {
		config.Size = sqlgen.Large
	}
	fuzzer, err := differential.New(config)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	if flags.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, flags.duration)
		defer cancel()
		if !cmd.Flags().Changed("queries") {
			flags.queries = math.MaxInt
		}
	}
	if failures := fuzzer.Hunt(ctx, cmd.OutOrStdout(), flags.seed, flags.queries, flags.failures); failures > 0 {
		return errReported
	}
	return nil
}
