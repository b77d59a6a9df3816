package cli

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/memo"
)

func rulesListCommand(options []riffle.Option) *cobra.Command {
	var catalogue string
	cmd := &cobra.Command{
		Use:               "list [NAME|TAG...]",
		Short:             "List the rules, in the order in which they are tried",
		ValidArgsFunction: completeRules(options),
		RunE: func(cmd *cobra.Command, names []string) error {
			rules, err := findRules(options, names)
			switch {
			case err != nil:
				return err
			case catalogue != "":
				var page bytes.Buffer
				writeCatalogue(&page, rules)
				return wholefile.Write(catalogue, page.Bytes())
			}
			rows := make([]row, len(rules))
			for i, rule := range rules {
				rows[i] = texts(rule.Name, kindOf(rule), tagsOf(rule), summaryOf(rule))
			}
			writeTable(cmd.OutOrStdout(), []string{"rule", "kind", "tags", "summary"}, nil, slices.Values(rows))
			return nil
		},
	}
	cmd.Flags().StringVar(&catalogue, "catalogue", "", "write the rules with their comments to a Markdown `FILE`")
	return cmd
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// summaryOf returns the start of a rule's comment.
func summaryOf(rule *memo.Rule) string {
	const longest = 70
	summary, _, _ := strings.Cut(oneLine(rule.Doc), ". ")
	if letters := []rune(summary); len(letters) > longest {
		return strings.TrimRight(string(letters[:longest-3]), " ") + "..."
	}
	return strings.TrimSuffix(summary, ".")
}

const catalogueHead = `<!-- Written by "riffle rules list --catalogue" from the rules' comments. DO NOT EDIT. -->

# Rule catalogue

The rules of each kind are listed in the order in which they are tried. ` + "`riffle rules show NAME`" + ` prints one with its examples,
and ` + "`SET disabled_rules`" + ` takes the names and tags of those that are not mandatory.
`

func writeCatalogue(out io.Writer, rules []*memo.Rule) {
	fmt.Fprint(out, catalogueHead)
	prose := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`)
	for _, section := range []struct{ kind, title, about string }{
		{"normalize", "Normalization", "Each replaces what it matches."},
		{"phase", "Phases", "Each rewrites the whole normalized plan, in this order."},
		{"explore", "Exploration", "Each adds an alternative, and cost chooses."},
		{"implement", "Implementation", "Each offers a physical operator."},
		{"enforce", "Enforcers", "Each gives any input a physical property."},
		{"pass", "Passes", "Each changes the plan after it has been chosen."},
	} {
		own := slices.DeleteFunc(slices.Clone(rules), func(rule *memo.Rule) bool { return kindOf(rule) != section.kind })
		if len(own) > 0 {
			fmt.Fprintf(out, "\n## %s\n\n%s\n\n| Rule | Tags | Why it holds |\n|---|---|---|\n", section.title, section.about)
		}
		for _, rule := range own {
			fmt.Fprintf(out, "| %s | %s | %s |\n", rule.Name, tagsOf(rule), prose.Replace(oneLine(rule.Doc)))
		}
	}
}
