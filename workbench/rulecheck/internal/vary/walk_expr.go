package vary

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/sql/outline"
)

// predicate finds the places in a condition.
func (o *places) predicate(p outline.Part, s *scope) {
	whole := place{spanOf(p), s}
	o.predicates = append(o.predicates, whole)
	if p.Kind == outline.Logic {
		operands := slices.DeleteFunc(slices.Clone(p.Parts), func(part outline.Part) bool { return part.Kind == outline.Token })
		o.eachOptional(operands)
		o.findPhrases(p)
		for _, operand := range operands {
			o.predicate(operand, s)
		}
		return
	}
	if query, ok := finalSubquery(p); ok {
		o.tests = append(o.tests, subqueryTest{whole, query})
		o.expression(p, s)
		return
	}
	if p.Parts[0].Is("not") {
		o.optional = append(o.optional, span{p.Start, p.Last().Start})
		p = p.Last()
	}
	if p.Parts[0].Is("(") && len(p.Parts) == 3 && len(p.Parts[1].Parts) == 1 {
		item := p.Parts[1].Last()
		o.predicate(item.Last(), s)
		return
	}
	o.expression(p, s)
}

// finalSubquery returns the subquery that an expression ends in, with its parentheses.
func finalSubquery(p outline.Part) (span, bool) {
	for len(p.Last().Parts) > 0 {
		p = p.Last()
	}
	n := len(p.Parts)
	if n < 3 || p.Parts[n-2].Kind != outline.Query {
		return span{}, false
	}
	return span{p.Parts[n-3].Start, p.End}, true
}

func (o *places) expression(p outline.Part, s *scope) {
	if p.Kind == outline.Expr || p.Kind == outline.Call {
		o.computations = append(o.computations, place{spanOf(p), s})
	}
	switch p.Kind {
	case outline.Query:
		o.query(p, s)
		return
	case outline.Column:
		if _, known := s.find(strings.ToLower(o.at(spanOf(p)))); known {
			o.columns = append(o.columns, place{spanOf(p), s})
		}
		return
	case outline.Literal:
		o.literals = append(o.literals, spanOf(p))
	case outline.Token:
		if p.Is("distinct") || p.Is("desc") {
			o.optional = append(o.optional, spanOf(p))
		}
	case outline.Clause:
		o.optional = append(o.optional, spanOf(p))
	case outline.List:
		o.eachOptional(p.Of(outline.Item))
	case outline.Call:
		windowed := slices.ContainsFunc(p.Parts, func(part outline.Part) bool { return part.Is("over") })
		if windowed || slices.Contains(aggregates, p.Word) {
			o.calls = append(o.calls, place{spanOf(p), s})
		}
	}
	o.findPhrases(p)
	for _, inner := range p.Parts {
		o.expression(inner, s)
	}
}

// findPhrases notes each run of a part's own tokens, between its punctuation.
func (o *places) findPhrases(p outline.Part) {
	inPhrase := false
	for _, part := range p.Parts {
		isWord := part.Kind == outline.Token && !part.Is("(") && !part.Is(")") && !part.Is(",")
		switch {
		case isWord && inPhrase:
			o.phrases[len(o.phrases)-1].end = part.End
		case isWord:
			o.phrases = append(o.phrases, spanOf(part))
		}
		inPhrase = isWord
	}
}

// eachOptional notes that any one of several parts can go, with a separator.
func (o *places) eachOptional(parts []outline.Part) {
	if len(parts) > 1 {
		o.optional = append(o.optional, span{parts[0].Start, parts[1].Start})
	}
	for i := 1; i < len(parts); i++ {
		o.optional = append(o.optional, span{parts[i-1].End, parts[i].End})
	}
}
