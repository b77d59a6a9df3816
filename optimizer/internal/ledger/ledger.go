// Package ledger records every estimate that a search uses, and gives them back to another search.
//
// An estimate is filed under a digest of the question: the subplan's text, and what was asked of it.
package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Ledger is the estimates of one query. A nil Ledger does nothing.
type Ledger struct {
	// recorded is nil unless recording.
	recorded, replayed map[string]float64
	digests            map[*memo.Group]string
	estimates          map[*memo.Group]operators.Estimate
}

// New returns a Ledger, or nil when there is nothing to record or replay.
func New(record bool, replayed map[string]float64) *Ledger {
	if !record && replayed == nil {
		return nil
	}
	l := &Ledger{replayed: replayed, digests: map[*memo.Group]string{}, estimates: map[*memo.Group]operators.Estimate{}}
	if record {
		l.recorded = map[string]float64{}
	}
	return l
}

// Close ends the recording, and returns it.
func (l *Ledger) Close() map[string]float64 {
	if l == nil {
		return nil
	}
	recorded := l.recorded
	l.recorded = nil
	return recorded
}

// answer returns the figure that is filed under a key, or else asks for it.
func (l *Ledger) answer(key string, ask func() float64) float64 {
	figure, known := l.replayed[key]
	if !known || !(figure >= 0) {
		figure = ask()
	}
	if l.recorded != nil && !math.IsNaN(figure) && !math.IsInf(figure, 0) {
		l.recorded[key] = figure
	}
	return figure
}

func digest(text string) string {
	const kept = 8
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:kept])
}

func (l *Ledger) digestOf(g *memo.Group) string {
	if l.digests[g] == "" {
		e := g.Normal()
		text := fmt.Sprint(e.Op.Def().Name, e.Op.Describe(g.Query()), g.Cols().List())
		for _, input := range e.Inputs {
			text += l.digestOf(input)
		}
		l.digests[g] = digest(text)
	}
	return l.digests[g]
}

// Correct makes the estimates of groups pass through the ledger. It goes before any other correction.
func (l *Ledger) Correct(m *memo.Config) {
	if l == nil {
		return
	}
	m.Correct = func(g *memo.Group, own operators.Estimate) operators.Estimate {
		estimate, known := l.estimates[g]
		if !known {
			of := l.digestOf(g)
			estimate.Rows = l.answer("rows "+of, func() float64 { return own.Rows })
			estimate.Detail = &detail{own.Detail, l, g.Query(), of}
			l.estimates[g] = estimate
		}
		return estimate
	}
}

type detail struct {
	operators.EstimateDetail
	ledger *Ledger
	query  *operators.Query
	of     string
}

// Distinct implements operators.EstimateDetail.
func (d *detail) Distinct(cols operators.ColSet) float64 {
	return d.ledger.answer("distinct "+digest(fmt.Sprint(d.of, cols.List())), func() float64 { return d.EstimateDetail.Distinct(cols) })
}

// Selectivity implements operators.EstimateDetail.
func (d *detail) Selectivity(conds operators.Conds) float64 {
	key := "selectivity " + digest(fmt.Sprint(d.of, conds.Describe(d.query), conds.Cols().List()))
	return d.ledger.answer(key, func() float64 { return d.EstimateDetail.Selectivity(conds) })
}

// Agreement implements operators.EstimateDetail.
func (d *detail) Agreement(classes operators.Classes, left, right operators.ColSet) float64 {
	question := fmt.Sprint(d.of, left.List(), right.List())
	for _, class := range classes {
		question += fmt.Sprint(class.List())
	}
	return d.ledger.answer("agreement "+digest(question), func() float64 { return d.EstimateDetail.Agreement(classes, left, right) })
}
