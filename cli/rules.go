package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/memo"
)

func rulesCommand(options []riffle.Option) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Start a rule pack, or list, show, format and check rules",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(rulesNewCommand(), rulesListCommand(options), rulesShowCommand(options), rulesFmtCommand(), rulesCheckCommand(options))
	return cmd
}

// findRules returns the rules with some names or tags, or all of them.
func findRules(options []riffle.Option, names []string) ([]*memo.Rule, error) {
	db, err := riffle.Open(options...)
	if err != nil {
		return nil, err
	}
	return db.Optimizer().Find(names...)
}

func completeRules(options []riffle.Option) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		rules, _ := findRules(options, nil) // with an error there is nothing to offer
		for _, rule := range rules {
			names = append(append(names, rule.Name), rule.Tags...)
		}
		return slices.Compact(slices.Sorted(slices.Values(names))), cobra.ShellCompDirectiveNoFileComp
	}
}

func rulesShowCommand(options []riffle.Option) *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME|TAG...",
		Short:             "Print rules as they are written, with their comments",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeRules(options),
		RunE: func(cmd *cobra.Command, names []string) error {
			rules, err := findRules(options, names)
			for i, rule := range rules {
				if i > 0 {
					fmt.Fprintln(cmd.OutOrStdout())
				}
				showRule(cmd.OutOrStdout(), rule)
			}
			return err
		},
	}
}

func showRule(out io.Writer, rule *memo.Rule) {
	for line := range strings.Lines(rule.Doc) {
		fmt.Fprintln(out, strings.TrimSpace("// "+line))
	}
	if rule.Source != "" {
		fmt.Fprintln(out, rule.Source)
		return
	}
	fmt.Fprintf(out, "%s %s [%s], written in Go\n", kindOf(rule), rule.Name, tagsOf(rule))
	for _, example := range rule.Examples {
		fmt.Fprintf(out, "    example %q\n", example)
	}
}

func kindOf(rule *memo.Rule) string {
	switch {
	case rule.Normalize != nil || rule.Simplify != nil:
		return "normalize"
	case rule.Phase != nil:
		return "phase"
	case rule.Explore != nil:
		return "explore"
	case rule.Implement != nil:
		return "implement"
	case rule.Enforce != nil:
		return "enforce"
	}
	return "pass"
}

func tagsOf(rule *memo.Rule) string {
	if rule.Mandatory {
		return strings.Join(append([]string{"mandatory"}, rule.Tags...), ", ")
	}
	return strings.Join(rule.Tags, ", ")
}
