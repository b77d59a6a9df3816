package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/workbench/equiv"
)

type equivFlags struct {
	equiv.Options
	schema, data string
}

func equivCommand(options []riffle.Option) *cobra.Command {
	var flags equivFlags
	cmd := &cobra.Command{
		Use:   "equiv (--schema FILE | --data DIR) A.sql B.sql",
		Short: "Look for a small database on which two queries differ",
		Long: "Searches for a database that obeys the schema and on which the queries give different results, and prints it\n" +
			"as a SQL script. Finding none is no proof that they are equivalent.\n\n" +
			"The exit status is 0 if it finds no difference, 1 with a counterexample, and 2 on an error.",
		Example:     "  riffle equiv --schema schema.sql before.sql after.sql",
		Annotations: map[string]string{failsWithTwo: ""},
		RunE:        func(cmd *cobra.Command, paths []string) error { return runEquiv(cmd, flags, paths, options) },
	}
	cmd.Flags().StringVar(&flags.schema, "schema", "", "take the tables, keys and views from the statements in `FILE`")
	cmd.Flags().StringVar(&flags.data, "data", "", "take them from the folder `DIR`, whose rows are not used")
	cmd.Flags().IntVar(&flags.Effort, "effort", equiv.DefaultEffort, "try about `N` small databases")
	cmd.Flags().Uint64Var(&flags.Seed, "seed", 0, "draw other databases, from seed `N`")
	return cmd
}

func runEquiv(cmd *cobra.Command, flags equivFlags, paths []string, options []riffle.Option) error {
	switch {
	case len(paths) != 2:
		return fmt.Errorf("equiv takes two files with a query in each, and was given %d", len(paths))
	case (flags.schema == "") == (flags.data == ""):
		return errors.New("equiv takes either --schema FILE or --data DIR")
	case flags.Effort < 1:
		return fmt.Errorf("--effort takes a number above 0, not %d", flags.Effort)
	}
	var queries [2]equiv.Query
	for i, path := range paths {
		text, err := files.Options{}.ReadText(path)
		if err != nil {
			return err
		}
		queries[i] = equiv.Query{Name: path, SQL: text}
	}

	db, err := openFolder(cmd, flags.data, nil, options)
	if db != nil {
		defer db.Close()
	}
	if err != nil {
		return err
	}
	tables, err := flags.tables(db)
	if err != nil {
		return err
	}

	ctx, stop := interruptible(cmd.Context())
	defer stop()
	result, err := equiv.Check(ctx, tables, queries[0], queries[1], flags.Options)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), result)
	if err == nil && result.Counterexample != nil {
		return errReported
	}
	return err
}

func (f equivFlags) tables(db *riffle.DB) (catalog.Catalog, error) {
	if f.schema == "" {
		return db.Catalog(), nil
	}
	script, err := files.Options{}.ReadText(f.schema)
	if err != nil {
		return nil, err
	}
	tables, err := equiv.ParseSchema(script, db.Catalog().Functions())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.schema, err)
	}
	return tables, nil
}
