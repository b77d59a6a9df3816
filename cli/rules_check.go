package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/workbench/rulecheck"
)

func rulesCheckCommand(options []riffle.Option) *cobra.Command {
	check := rulecheck.Options{Database: options}
	cmd := &cobra.Command{
		Use:   "check [NAME|TAG...]",
		Short: "Look for queries on which rules are wrong",
		Long: "Makes small queries from each rule's examples, and compares each with what the rule makes of it on\n" +
			"small databases. A rule fails if it changes a result, loops, panics or never fires. A failure is printed\n" +
			"as a SQL script. With no names it checks every rule.",
		ValidArgsFunction: completeRules(options),
		RunE: func(cmd *cobra.Command, names []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			var results []rulecheck.Result
			err := withProgress(cmd, "checking", func(progress files.Progress) (err error) {
				check.Rules = names
				if progress != nil {
					check.Progress = func(done, total int) { progress("rules", int64(done), int64(total)) }
				}
				results, err = rulecheck.Check(ctx, check)
				return err
			})
			if err != nil {
				return err
			}
			var failed []rulecheck.Result
			for _, result := range results {
				if result.Passed() {
					fmt.Fprintln(cmd.OutOrStdout(), result)
				} else {
					failed, err = append(failed, result), errReported
				}
			}
			for _, result := range failed {
				fmt.Fprintln(cmd.OutOrStdout(), result)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%d passed, %d failed\n", len(results)-len(failed), len(failed))
			return err
		},
	}
	cmd.Flags().IntVar(&check.Variations, "variations", 0, "make `N` queries and plans for each rule (default 1000)")
	cmd.Flags().Uint64Var(&check.Seed, "seed", 0, "draw other queries and databases, from seed `N`")
	cmd.Flags().IntVar(&check.Threads, "threads", 0, "check `N` rules at once (default: one for each core)")
	return cmd
}
