// Package steer makes a search follow hints, in pg_hint_plan's syntax, and injected row counts.
package steer

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/joinorder"
)

type kind uint8

const (
	leading kind = iota
	method
	notMethod
	rows
	pin
	use
)

// Hint is one hint.
type Hint struct {
	Text string
	// Problem says why the hint is not met, and is empty while it may be.
	Problem string
	// Rule is the argument of a Use hint.
	Rule string

	kind kind
	// method is the name of a physical join, or nestLoop.
	method string
	args   []*item
	// A Rows hint applies one of # + - * with an amount.
	sign   byte
	amount float64

	tables joinorder.Set
	// ambiguous is a name in the hint that the query has more than once, if there is one.
	ambiguous string
	// joins are those that the hint is about, each after those beneath it.
	joins []join
}

// item is a table's name, or else a list in parentheses.
type item struct {
	name   string
	quoted bool
	list   []*item
}

const nestLoop = "NestLoop"

// RowCount returns the hint that gives the rows of a join.
func RowCount(tables []string, count float64) *Hint {
	h := &Hint{Text: fmt.Sprintf("Rows(%s #%v)", strings.Join(tables, " "), count), kind: rows, sign: '#', amount: count}
	for _, name := range tables {
		h.args = append(h.args, &item{name: name})
	}
	h.Problem = h.checkRows()
	return h
}

// IsPin reports whether h is a Pin hint.
func (h *Hint) IsPin() bool { return h.kind == pin }

// IsRows reports whether h changes an estimate.
func (h *Hint) IsRows() bool { return h.kind == rows }

// pinPattern also matches a Pin hint that is not closed, or follows one that cannot be read. It must not be passed over.
var pinPattern = regexp.MustCompile(`(?i)(?:^|[\s),])pin\s*\(([^)]*)`)

// PinOf returns the argument of the last Pin hint in the inside of a hint comment, if it has one.
func PinOf(text string) (argument string, found bool) {
	if strings.TrimSpace(text) == "" {
		return "", false
	}
	for _, match := range pinPattern.FindAllStringSubmatch(text, -1) {
		argument, found = strings.TrimSpace(match[1]), true
	}
	return argument, found
}

var tokenPattern = regexp.MustCompile(`"(?:[^"]|"")*"|[()]|[^\s(),]+`)

// deepest bounds the parentheses of a hint. No block has more joins.
const deepest = joinorder.MaxRelations

// Parse reads the inside of a hint comment. Whatever it cannot read becomes a Hint with a Problem.
func Parse(text string) []*Hint {
	var hints []*Hint
	for p := (&parser{text, tokenPattern.FindAllStringIndex(text, -1)}); len(p.tokens) > 0; {
		start := p.tokens[0][0]
		name := p.next()
		var args []*item
		ok := p.next() == "("
		if ok {
			args, ok = p.list(0)
		}
		end := len(text)
		if ok && len(p.tokens) > 0 {
			end = p.tokens[0][0]
		}
		h := &Hint{Text: strings.TrimRight(strings.Join(strings.Fields(text[start:end]), " "), ", "), args: args}
		hints = append(hints, h)
		if !ok {
			h.Problem = "a hint is a name followed by a list in parentheses"
			break
		}
		h.Problem = h.classify(name)
	}
	return hints
}

type parser struct {
	text   string
	tokens [][]int
}

func (p *parser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	at := p.tokens[0]
	p.tokens = p.tokens[1:]
	return p.text[at[0]:at[1]]
}

// list reads up to a closing parenthesis.
func (p *parser) list(depth int) (items []*item, closed bool) {
	for depth <= deepest {
		switch token := p.next(); {
		case token == "" || token == ")":
			return items, token != ""
		case token == "(":
			inner, closed := p.list(depth + 1)
			if !closed {
				return nil, false
			}
			items = append(items, &item{list: inner})
		case len(token) > 2 && token[0] == '"' && token[len(token)-1] == '"':
			items = append(items, &item{name: strings.ReplaceAll(token[1:len(token)-1], `""`, `"`), quoted: true})
		default:
			items = append(items, &item{name: token})
		}
	}
	return nil, false
}

// classify sets the hint's kind, and returns what is wrong with it, if anything.
func (h *Hint) classify(name string) string {
	lower := strings.ToLower(name)
	switch {
	case lower == "leading":
		h.kind = leading
		if len(h.args) == 1 && h.args[0].name == "" && isPairs(h.args[0]) || len(h.args) > 1 && areNames(h.args) {
			return ""
		}
		return "Leading takes two or more tables, or one pair in parentheses of which each side is a table or a pair"
	case lower == "pin":
		h.kind = pin
		return ""
	case lower == "use" && len(h.args) == 1 && areNames(h.args):
		h.kind, h.Rule = use, h.args[0].name
		return ""
	case lower == "use":
		return "Use takes the name of one rule"
	case lower == "rows":
		return h.readRows()
	case strings.HasSuffix(lower, "join") || strings.HasSuffix(lower, "nestloop"):
		h.kind, h.method = method, name
		if strings.HasPrefix(lower, "no") {
			h.kind, h.method = notMethod, name[len("no"):]
		}
		if len(h.args) < 2 || !areNames(h.args) {
			return name + " takes two or more tables"
		}
		return ""
	}
	known := []string{"Leading", "Rows", "Pin", "Use", "HashJoin", "MergeJoin", nestLoop, "NoHashJoin", "NoMergeJoin", "No" + nestLoop}
	if near := spelling.Nearest(name, known); near != "" {
		return "there is no such hint; did you mean " + near + "?"
	}
	return "there is no such hint; the hints are " + strings.Join(known, ", ")
}

const rowsUsage = "Rows takes tables and then one of #N, +N, -N and *N, where N is a number that is not negative"

func (h *Hint) readRows() string {
	last := len(h.args) - 1
	if last < 0 || h.args[last].name == "" {
		return rowsUsage
	}
	change := h.args[last].name
	amount, err := strconv.ParseFloat(change[1:], 64)
	if err != nil || !strings.Contains("#+-*", change[:1]) {
		return rowsUsage
	}
	h.kind = rows
	h.args = h.args[:last]
	h.sign = change[0]
	h.amount = amount
	return h.checkRows()
}

func (h *Hint) checkRows() string {
	if len(h.args) == 0 || !areNames(h.args) || !(h.amount >= 0) || math.IsInf(h.amount, 1) {
		return rowsUsage
	}
	return ""
}

func areNames(items []*item) bool {
	for _, it := range items {
		if it.name == "" {
			return false
		}
	}
	return true
}

func isPairs(it *item) bool {
	return it.name != "" || len(it.list) == 2 && isPairs(it.list[0]) && isPairs(it.list[1])
}
