package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

// notable is the ratio of times that counts as a win or a loss.
const notable = 1.2

// scoreboard is what one system did with all the queries.
type scoreboard struct {
	system   string
	contests []*contest
}

// printContests prints a summary, then every time, then notes. It fails if a rewritten query was wrong.
func printContests(out io.Writer, c config, boards []scoreboard) error {
	tables := cmp.Or(c.data, fmt.Sprint("Scale factor ", c.scale))
	fmt.Fprintf(out, "%s, %d threads, on %s. A query stopped at %s counts as that long.\n\n", tables, c.threads, measure.Machine(), c.limit)
	fmt.Fprintln(out, "| system | queries | rows equal Riffle's | and the original's | own shape | original, s | rewritten, s | geometric mean of ratios | faster | slower | worst ratio |")
	fmt.Fprintln(out, "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|---|")
	for _, board := range boards {
		for _, name := range c.workloads {
			own := slices.DeleteFunc(slices.Clone(board.contests), func(r *contest) bool { return r.workload != name })
			fmt.Fprintf(out, "| %s | %s | %s |\n", board.system, name, summarize(own, c.limit))
		}
	}
	heading, rule := "\n| query, ms |", "|---|"
	for _, board := range boards {
		heading, rule = heading+" "+strings.Fields(board.system)[0]+" | rewritten |", rule+"--:|--:|"
	}
	fmt.Fprintf(out, "%s\n%s\n", heading, rule)
	for i, first := range boards[0].contests {
		fmt.Fprintf(out, "| %s %s |", first.workload, first.query)
		for _, board := range boards {
			fmt.Fprintf(out, " %s | %s |", board.contests[i].original.cell(), board.contests[i].rewrittenCell())
		}
		fmt.Fprintln(out)
	}
	return printNotes(out, boards)
}

func (a *attempt) stopped() bool { return stateOf(a.err) == types.QueryCanceled }

func (a *attempt) cell() string {
	switch {
	case a.stopped():
		return "stopped"
	case a.err != nil:
		return "error"
	}
	return fmt.Sprintf("%.1f", a.median().Seconds()*1000)
}

// rewrittenCell marks a query that kept its own shape.
func (r *contest) rewrittenCell() string {
	if r.shape == rewrite.Own {
		return r.rewritten.cell() + " (own)"
	}
	return r.rewritten.cell()
}

// seconds is 0 after an error.
func (a *attempt) seconds(limit time.Duration) float64 {
	if a.stopped() {
		return limit.Seconds()
	}
	return a.median().Seconds()
}

func summarize(contests []*contest, limit time.Duration) string {
	var right, same, own, faster, slower int
	var original, rewritten, worst float64
	var ratios []float64
	var worstQuery string
	for _, r := range contests {
		if r.wrong == nil {
			right++
		}
		if r.wrong == nil && r.original.err == nil && r.differs == nil {
			same++
		}
		if r.shape == rewrite.Own {
			own++
		}
		before, after := r.original.seconds(limit), r.rewritten.seconds(limit)
		if before == 0 || after == 0 {
			continue
		}
		ratio := after / before
		original, rewritten, ratios = original+before, rewritten+after, append(ratios, ratio)
		if ratio > notable {
			slower++
		} else if ratio < 1/notable {
			faster++
		}
		if ratio > worst {
			worst, worstQuery = ratio, r.query
		}
	}
	return fmt.Sprintf("%d of %d | %d | %d | %.2f | %.2f | %.2f | %d | %d | %.2f (%s)",
		right, len(contests), same, own, original, rewritten, measure.GeometricMean(ratios), faster, slower, worst, worstQuery)
}

// failed reports whether the rewritten query gave an error or wrong rows.
func (r *contest) failed() bool { return r.wrong != nil && !r.rewritten.stopped() }

// remark is empty when all is as it should be.
func (r *contest) remark() string {
	say := func(what string, err error) string {
		line, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Sprintf("%s: %.200s", what, line)
	}
	switch {
	case r.failed():
		return say("WRONG", r.wrong)
	case r.original.err != nil && !r.original.stopped():
		return say("the original fails", r.original.err)
	case r.differs != nil:
		return say("the original gives other rows", r.differs)
	}
	return ""
}

func printNotes(out io.Writer, boards []scoreboard) (err error) {
	fmt.Fprintln(out)
	for _, board := range boards {
		for _, r := range board.contests {
			if remark := r.remark(); remark != "" {
				fmt.Fprintf(out, "- %s, %s %s: %s\n", board.system, r.workload, r.query, remark)
			}
			if r.failed() {
				err = errors.New("a rewritten query failed, or gave other rows than Riffle")
			}
		}
	}
	return err
}
