package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/workbench/bundle"
)

// runtimeFilters is turned off, since a join order that counts on them is a poor one where there are none.
const runtimeFilters = "runtimefilter"

type rewriteFlags struct {
	queryFlags
	dialect, bundle string
	withSettings    bool
}

func rewriteCommand(options []riffle.Option) *cobra.Command {
	var flags rewriteFlags
	cmd := &cobra.Command{
		Use:   "rewrite --dialect spark|postgres|duckdb (--data DIR | --statistics FILE | --attach NAME=URL | --bundle FILE) (-c SQL | -f FILE)",
		Short: "Print a query's plan as SQL for another system",
		Example: `  riffle rewrite --dialect spark --data ./sales -f report.sql
  riffle rewrite --dialect postgres --attach shop=postgres:///shop -f report.sql --with-settings | psql shop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runRewrite(cmd, flags, options) },
	}
	flags.add(cmd)
	if cmd.Flags().Lookup("attach") == nil {
		addAttachFlag(cmd)
	}
	cmd.Flags().StringVar(&flags.dialect, "dialect", "", "write SQL for `SYSTEM`: spark, postgres or duckdb")
	cmd.Flags().StringVar(&flags.bundle, "bundle", "", "take the statistics, and by default the query, from the bundle in `FILE`")
	cmd.Flags().BoolVar(&flags.withSettings, "with-settings", false, "also print the SET statements that make the system keep the plan")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("dialect", cobra.FixedCompletions([]string{"spark", "postgres", "duckdb"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.MarkFlagsMutuallyExclusive("attach", "bundle", "data")
	cmd.MarkFlagsMutuallyExclusive("bundle", "tpch")
	cmd.MarkFlagsMutuallyExclusive("bundle", "sf")
	return cmd
}

func runRewrite(cmd *cobra.Command, flags rewriteFlags, options []riffle.Option) error {
	dialect := sql.Dialect(strings.Replace(strings.ToLower(flags.dialect), "postgresql", "postgres", 1))
	if !slices.Contains(sql.Dialects(), dialect) {
		return fmt.Errorf("--dialect takes spark, postgres or duckdb, not %q", flags.dialect)
	}
	planned, err := flags.plan(cmd, options)
	if err != nil {
		return err
	}
	text, err := dialect.FormatPlan(planned.Plan)
	if err != nil {
		return err
	}
	for _, unmet := range planned.Unmet {
		printWarnings(cmd.ErrOrStderr(), []string{unmet.String()})
	}
	settings := dialect.NeededSettings(planned.Plan)
	if flags.withSettings {
		settings = dialect.Settings()
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(append(settings, text), ";\n")+";")
	return err
}

func (f rewriteFlags) plan(cmd *cobra.Command, options []riffle.Option) (*optimizer.Result, error) {
	if f.bundle != "" {
		return f.planBundle(cmd, options)
	}
	attached, _ := cmd.Flags().GetStringArray("attach") // the flag exists
	if len(attached) > 1 {
		return nil, errors.New("a rewritten query runs in one database, so --attach can be given only once")
	}
	db, statement, err := f.open(cmd, options)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	ctx, stop := statementContext(cmd, db)
	defer stop()
	var tables catalog.Catalog = db.Catalog()
	if len(attached) == 1 {
		name, _, _ := strings.Cut(attached[0], "=")
		tables = fromInside{tables, strings.ToLower(name) + "."}
	}
	plan, err := db.PlanParsed(ctx, statement, tables, func(s *optimizer.Settings) { s.DisabledRules = append(s.DisabledRules, runtimeFilters) })
	if err != nil {
		return nil, err
	}
	return plan.Search, nil
}

func (f rewriteFlags) planBundle(cmd *cobra.Command, options []riffle.Option) (*optimizer.Result, error) {
	b, err := bundle.Load(f.bundle)
	if err != nil {
		return nil, err
	}
	query, err := f.script(cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	if query != "" && strings.Trim(query, "; \r\n") != b.Query {
		b.Query, b.Estimates = query, nil
	}
	db, err := openFolder(cmd, "", f.settings, options)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	disabled := db.Settings().DisabledRules
	if len(disabled) == 0 {
		disabled = b.Settings.DisabledRules
	}
	if err := db.Set("disabled_rules", strings.Join(append(disabled, runtimeFilters), ",")); err != nil {
		return nil, err
	}
	ctx, stop := statementContext(cmd, db)
	defer stop()
	return b.Replay(ctx, db)
}

// fromInside shows an attached database as a query that runs there sees it: its tables need no
// prefix, and reading them takes no requests.
type fromInside struct {
	catalog.Catalog
	prefix string
}

type sourceTable interface {
	catalog.Table
	SourceName() []string
}

func (c fromInside) Table(name string) (catalog.Table, bool) {
	table, ok := c.Catalog.Table(name)
	if !ok {
		table, ok = c.Catalog.Table(c.prefix + name)
	}
	if source, attached := table.(sourceTable); attached {
		return struct{ sourceTable }{source}, true
	}
	return table, ok
}

func (c fromInside) Names() []string {
	names := slices.Clone(c.Catalog.Names())
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, c.prefix)
	}
	return names
}
