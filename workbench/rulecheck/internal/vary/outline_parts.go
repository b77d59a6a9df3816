package vary

import (
	"slices"
	"strings"
)

// from outlines a FROM list or a join in parentheses, and returns its columns.
func (o *outline) from(tokens []token, b *block) (columns []Column) {
	items := split(tokens, func(word string) bool { return word == "," || strings.HasSuffix(word, "join") })
	for i, item := range items {
		parts := split(item.body, anyOf("on", "using"))
		if len(parts) == 0 {
			continue
		}
		columns = slices.Concat(columns, o.source(parts[0].body, b, columns))
		if i > 0 {
			o.optional = append(o.optional, item.whole())
		} else if len(items) > 1 {
			o.optional = append(o.optional, span{item.body[0].start, items[1].lead.end})
		}
		if i > 0 && len(parts) == 2 && parts[1].lead.word == "on" {
			o.words = append(o.words, item.lead)
			o.joins = append(o.joins, joinPlace{item.whole(), spanOf(parts[0].body), spanOf(parts[1].body), b})
			o.predicate(parts[1].body, &scope{columns, b.scope.outer})
		}
	}
	return columns
}

func (o *outline) source(tokens []token, b *block, earlier []Column) []Column {
	s := source{span: spanOf(tokens), outer: b.scope.outer}
	if tokens[0].word == "lateral" && len(tokens) > 1 {
		tokens, s.start, s.outer = tokens[1:], tokens[1].start, &scope{earlier, s.outer}
	}
	switch first := tokens[0]; {
	case first.isQuery():
		s.columns = o.query(first.inner, s.outer)
	case first.word == "(":
		return o.from(first.inner, b)
	default:
		s.alias, s.columns = first.word, o.tables[first.word]
	}
	s.body = tokens[0].span
	for _, t := range tokens[1:] {
		if t.word != "(" {
			s.alias = t.word
			continue
		}
		s.columns = slices.Clone(s.columns)
		for i, name := range split(t.inner, anyOf(",")) {
			if i == len(s.columns) {
				s.columns = append(s.columns, Column{})
			}
			s.columns[i].Name = name.body[0].word
		}
	}
	if len(s.columns) > 0 {
		o.sources = append(o.sources, s)
	}
	return qualified(s.alias, s.columns)
}

func (o *outline) predicate(tokens []token, s *scope) {
	whole := place{spanOf(tokens), s}
	o.predicates = append(o.predicates, whole)
	operands := split(tokens, anyOf("and", "or"))
	last := tokens[len(tokens)-1]
	switch {
	case len(operands) > 1 && !slices.ContainsFunc(tokens, func(t token) bool { return t.word == "between" || t.word == "case" }):
		o.eachOptional(operands)
		for _, operand := range operands {
			o.words = append(o.words, operand.lead)
			o.predicate(operand.body, s)
		}
	case last.isQuery():
		o.tests = append(o.tests, subqueryTest{whole, last.span})
		o.expression(tokens, s)
	case len(last.inner) > 0 && (len(tokens) == 1 || len(tokens) == 2 && tokens[0].word == "not"):
		o.optional = append(o.optional, span{whole.start, last.start})
		o.predicate(last.inner, s)
	default:
		o.expression(tokens, s)
	}
}

func (o *outline) list(tokens []token, s *scope) {
	o.eachOptional(split(tokens, anyOf(",")))
	o.expression(tokens, s)
}

func (o *outline) eachOptional(pieces []piece) {
	for i := 1; i < len(pieces); i++ {
		if o.optional = append(o.optional, pieces[i].whole()); i == 1 {
			o.optional = append(o.optional, span{pieces[0].body[0].start, pieces[1].body[0].start})
		}
	}
}

func (o *outline) expression(tokens []token, s *scope) {
	for i, t := range tokens {
		_, isColumn := s.find(t.word)
		switch {
		case t.isQuery():
			o.query(t.inner, s)
		case t.word == "(":
			if i > 0 && slices.Contains(aggregates, tokens[i-1].word) {
				o.calls = append(o.calls, place{span{tokens[i-1].start, t.end}, s})
			}
			if i > 0 && tokens[i-1].word == "filter" {
				o.optional = append(o.optional, span{tokens[i-1].start, t.end})
			}
			if i > 0 && tokens[i-1].word == "over" {
				o.calls = append(o.calls, place{span{tokens[max(i-3, 0)].start, t.end}, s})
			}
			o.list(t.inner, s)
		case t.word == "distinct" || t.word == "desc":
			o.optional = append(o.optional, t.span)
		case isColumn && (i == 0 || tokens[i-1].word != "as"):
			o.columns = append(o.columns, place{t.span, s})
		default:
			o.words = append(o.words, t)
		}
	}
}
