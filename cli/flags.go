package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
)

// finishFlags gives a command and those below it what follows from their flags: --csv and
// --statistics beside --data, and the completion of values in a shell.
func finishFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	if flags.Lookup("data") != nil {
		flags.StringArray("csv", nil, "say how text files are written, as `OPTION=VALUE`, such as date_order=dmy; may be repeated")
		if flags.Lookup(statisticsFlag) == nil {
			flags.String(statisticsFlag, "", "plan with the tables and statistics in `FILE`, from riffle statistics")
		}
	}
	// These fail only for a flag that the command lacks, or that it completes by itself.
	for _, folder := range []string{"queries", "expect"} {
		_ = cmd.MarkFlagDirname(folder)
	}
	_ = cmd.RegisterFlagCompletionFunc("set", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		var starts []string
		if db, err := riffle.Open(); err == nil {
			for _, name := range settingNames(db) {
				starts = append(starts, name+"=")
			}
		}
		return starts, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	})
	if format := flags.Lookup("format"); format != nil {
		choices := map[string][]string{"table": {"table", "csv", "json"}, "parquet": {"parquet", "csv", "tbl"}}[format.DefValue]
		_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	for _, below := range cmd.Commands() {
		finishFlags(below)
	}
}

// csvOptions returns what --csv says.
func csvOptions(cmd *cobra.Command) (options files.Options, err error) {
	given, _ := cmd.Flags().GetStringArray("csv") // a command without the flag has no options
	for _, option := range given {
		name, value, ok := strings.Cut(option, "=")
		if !ok {
			return options, fmt.Errorf("--csv takes OPTION=VALUE, not %q", option)
		}
		if err := options.Set(strings.ReplaceAll(name, "-", "_"), value); err != nil {
			return options, fmt.Errorf("--csv: %w", err)
		}
	}
	return options, nil
}
