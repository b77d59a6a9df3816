package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle/cli/internal/scaffold"
)

func rulesNewCommand() *cobra.Command {
	var checkout, module string
	cmd := &cobra.Command{
		Use:   "new DIR",
		Short: "Start a rule pack: a module with a rule, a helper, a test and its own riffle command",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := scaffold.Running()
			if checkout != "" {
				source, err = scaffold.Checkout(checkout)
			}
			if err != nil {
				return err
			}
			return newPack(cmd, scaffold.Pack{Dir: args[0], Module: module, Riffle: source})
		},
	}
	cmd.Flags().StringVar(&checkout, "riffle", "", "build against the checkout in `DIR`, and not this program's version")
	cmd.Flags().StringVar(&module, "module", "", "the new module's `PATH` (default example.com/ and the folder's name)")
	return cmd
}

func newPack(cmd *cobra.Command, pack scaffold.Pack) error {
	if err := pack.Write(); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	against := "Riffle " + pack.Riffle.Version
	if pack.Riffle.Checkout != "" {
		against = "the Riffle in " + pack.Riffle.Checkout
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Writing a pack for %s, and running go mod tidy and go generate\n", against)
	if err := pack.Prepare(ctx); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), `The pack is in %s. Its first rule is in count.rules. From that folder:
  go generate                # after each change to a .rules file
  go test                    # look for a counterexample to each rule
  go run . tpch --sf 0.1     # the whole riffle command, with the pack
`, pack.Dir)
	return nil
}
