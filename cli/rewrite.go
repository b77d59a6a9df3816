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
	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/workbench/bundle"
)

type rewriteFlags struct {
	queryFlags
	dialect, bundle string
	shape           rewrite.Shape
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
	cmd.Flags().TextVar(&flags.shape, "shape", rewrite.Best, "the `SHAPE` to print: planned for Riffle's plan, own for the query's, or best for the first where it should gain")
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
	read := flags.readQuery
	if flags.bundle != "" {
		read = flags.readBundle
	}
	in, err := read(cmd, options)
	if in.db != nil {
		defer in.db.Close()
	}
	if err != nil {
		return err
	}
	rewriter, err := rewrite.New(dialect, in.db.Optimizer())
	if err != nil {
		return err
	}
	ctx, stop := statementContext(cmd, in.db)
	defer stop()
	statement, err := rewriter.Rewrite(ctx, in.query, in.tables, in.settings, flags.shape)
	if err != nil {
		return err
	}
	for _, unmet := range statement.Search.Unmet {
		printWarnings(cmd.ErrOrStderr(), []string{unmet.String()})
	}
	settings := statement.Needed
	if flags.withSettings {
		settings = statement.Settings
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(append(settings, statement.SQL), ";\n")+";")
	return err
}

// rewriteInput is a query, and all that planning it takes.
type rewriteInput struct {
	db       *riffle.DB
	query    *sql.Statement
	tables   catalog.Catalog
	settings optimizer.Settings
}

func (f rewriteFlags) readQuery(cmd *cobra.Command, options []riffle.Option) (in rewriteInput, err error) {
	attached, _ := cmd.Flags().GetStringArray("attach") // the flag exists
	if len(attached) > 1 {
		return in, errors.New("a rewritten query runs in one database, so --attach can be given only once")
	}
	in.db, in.query, err = f.open(cmd, options)
	if err != nil {
		return in, err
	}
	tables := in.db.Catalog().In(in.db.Settings().TimeZone)
	in.tables, in.settings = tables, in.db.OptimizerSettings()
	if len(attached) == 1 {
		name, _, _ := strings.Cut(attached[0], "=")
		in.tables = fromInside{tables, strings.ToLower(name) + "."}
	}
	return in, nil
}

func (f rewriteFlags) readBundle(cmd *cobra.Command, options []riffle.Option) (in rewriteInput, err error) {
	b, err := bundle.Load(f.bundle)
	if err != nil {
		return in, err
	}
	query, err := f.script(cmd.InOrStdin())
	if err != nil {
		return in, err
	}
	if query != "" && strings.Trim(query, "; \r\n") != b.Query {
		b.Query, b.Estimates = query, nil
	}
	in.query, err = sql.ParseOne(b.Query)
	if err != nil {
		return in, err
	}
	in.db, err = openFolder(cmd, "", f.settings, options)
	if err != nil {
		return in, err
	}
	in.tables, in.settings, err = b.Inputs(in.db)
	// The bundle's costs are those of Riffle's engine.
	own := in.db.OptimizerSettings()
	in.settings.CostProfile, in.settings.CostModel = own.CostProfile, own.CostModel
	return in, err
}

// fromInside shows an attached database as a query that runs there sees it: its tables need no prefix.
type fromInside struct {
	catalog.Zoned
	prefix string
}

func (c fromInside) Table(name string) (catalog.Table, bool) {
	if table, ok := c.Zoned.Table(name); ok {
		return table, true
	}
	return c.Zoned.Table(c.prefix + name)
}

func (c fromInside) Names() []string {
	names := slices.Clone(c.Zoned.Names())
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, c.prefix)
	}
	return names
}
