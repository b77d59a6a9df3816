package cli

import (
	"github.com/spf13/cobra"

	"github.com/riffle/riffle/estimators"
)

func exampleCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "example (bao.py | learned.py)",
		Short:     "Print a Python program that chooses plans, or one that estimates rows",
		ValidArgs: []string{"bao.py", "learned.py"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := estimators.Examples.ReadFile("example/" + args[0])
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
}
