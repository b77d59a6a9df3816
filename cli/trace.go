package cli

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/optimizer/trace"
)

type traceFlags struct {
	queryFlags
	out      string
	planOnly bool
}

func traceCommand(options []riffle.Option) *cobra.Command {
	var flags traceFlags
	cmd := &cobra.Command{
		Use:   "trace [--data DIR] (-c SQL | -f FILE | --tpch N) [--out FILE]",
		Short: "Write a web page that shows how a query was planned and ran",
		Example: `  riffle trace --tpch 5 --out q5.html
  riffle trace --data ./sales -c "SELECT * FROM orders JOIN customers USING (id)"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runTrace(cmd, flags, options) },
	}
	flags.add(cmd)
	cmd.Flags().StringVarP(&flags.out, "out", "o", "trace.html", "write the page to `FILE`, or - for standard output")
	cmd.Flags().BoolVar(&flags.planOnly, "plan-only", false, "do not run the query, and so leave out the actual rows and times")
	return cmd
}

func runTrace(cmd *cobra.Command, flags traceFlags, options []riffle.Option) error {
	db, statement, err := flags.open(cmd, options)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := statementContext(cmd, db)
	defer stop()
	plan, err := db.PlanParsed(ctx, statement, nil, func(s *optimizer.Settings) { s.Trace = true })
	if err != nil {
		return err
	}
	page := tracePage(plan.Search, statement.Text())
	if !flags.planOnly && len(plan.Params) == 0 {
		// A query that fails or takes too long is just the kind whose plan is wanted.
		if ran, err := plan.Analyze(ctx); err != nil {
			page.Warnings = append(page.Warnings, "there are no actual rows, because the query did not finish: "+err.Error())
		} else {
			page.Actual = ran.ActualRows
			page.Measures = ran.Measures
			page.Reoptimizations = ran.Reoptimizations
		}
	}
	printWarnings(cmd.ErrOrStderr(), page.Warnings)
	return writeTrace(cmd, page, flags.out)
}

func tracePage(planned *optimizer.Result, text string) trace.Page {
	page := trace.Page{Trace: planned.Trace, Plan: planned.Plan, SQL: text}
	for _, unmet := range planned.Unmet {
		page.Warnings = append(page.Warnings, unmet.String())
	}
	return page
}

func writeTrace(cmd *cobra.Command, page trace.Page, path string) error {
	var html bytes.Buffer
	if err := page.WriteHTML(&html); err != nil {
		return err
	}
	return writeOutput(cmd, wholefile.Write, path, html.Bytes(), count(len(page.Trace.Groups), "group")+", "+count(len(page.Trace.Steps), "rewrite"))
}
