package vary

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/sql/outline"
)

// query finds the places in a query, and returns its columns.
func (o *places) query(query outline.Part, outer *scope) []Column {
	q := queryPlace{span: spanOf(query)}
	selected := &scope{}
	for _, part := range query.Parts {
		switch {
		case part.Kind != outline.Clause:
			if outputs, s := o.operand(part, outer); outputs != nil {
				q.outputs, selected = outputs, s
			}
		case part.Word == "with":
			o.ctes(part.Last(), outer)
		case slices.Contains([]string{"union", "intersect", "except"}, part.Word):
			o.operand(part, outer)
		default:
			q.ordered = true
			q.limited = q.limited || part.Word != "order"
			o.expression(part, selected)
		}
	}
	o.queries = append(o.queries, q)
	return q.outputs
}

func (o *places) ctes(list outline.Part, outer *scope) {
	for _, cte := range list.Of(outline.Item) {
		columns := o.query(cte.Of(outline.Query)[0], outer)
		for _, names := range cte.Of(outline.List) {
			columns = renamed(columns, names)
		}
		o.tables[cte.Word] = columns
	}
}

// operand reads a SELECT, a query in parentheses or a set operation. It returns its columns, and
// what an ORDER BY after it can read.
func (o *places) operand(part outline.Part, outer *scope) (outputs []Column, selected *scope) {
	switch part.Kind {
	case outline.Select:
		return o.block(part, outer)
	case outline.Query:
		return o.query(part, outer), &scope{}
	case outline.Literal:
		o.literals = append(o.literals, spanOf(part))
	case outline.Clause:
		o.optional = append(o.optional, spanOf(part))
		o.findPhrases(part)
	}
	for _, inner := range part.Parts {
		if columns, s := o.operand(inner, outer); outputs == nil {
			outputs, selected = columns, s
		}
	}
	return outputs, selected
}

func (o *places) block(sel outline.Part, outer *scope) (outputs []Column, s *scope) {
	b := &block{scope: &scope{outer: outer}}
	for _, clause := range sel.Of(outline.Clause) {
		body := clause.Last()
		switch clause.Word {
		case "from":
			b.from = spanOf(body)
			b.scope.own = o.from(body, b, nil)
			o.blocks = append(o.blocks, b)
			continue
		case "where":
			b.where = spanOf(body)
			o.predicate(body, b.scope)
		case "having":
			b.having = spanOf(body)
			o.predicate(body, b.scope)
		case "group":
			b.group = spanOf(body)
			o.expression(body, b.scope)
		}
		o.optional = append(o.optional, spanOf(clause))
	}
	lists := sel.Of(outline.List)
	if len(lists) == 0 {
		return nil, b.scope
	}
	b.list = lists[len(lists)-1]
	b.items = span{sel.Parts[1].Start, b.list.End}
	if b.items.start < b.list.Start {
		o.optional = append(o.optional, span{b.items.start, b.list.Start})
	}
	o.expression(b.list, b.scope)
	return o.outputs(b.list, b.scope), b.scope
}

func (o *places) outputs(list outline.Part, s *scope) (outputs []Column) {
	for _, item := range list.Of(outline.Item) {
		name := strings.ToLower(o.at(spanOf(item.Last())))
		prefix, star := strings.CutSuffix(name, "*")
		if !star {
			c, _ := s.find(name)
			outputs = append(outputs, Column{bare(name), c.Class})
			continue
		}
		for _, c := range s.own {
			if strings.HasPrefix(c.Name, prefix) {
				outputs = append(outputs, Column{bare(c.Name), c.Class})
			}
		}
	}
	return outputs
}

// from reads the sources and joins in a part, and adds their columns to those before them.
func (o *places) from(part outline.Part, b *block, columns []Column) []Column {
	if part.Kind == outline.List {
		o.eachOptional(part.Of(outline.Item))
	}
	for i, inner := range part.Parts {
		switch inner.Kind {
		case outline.Item:
			columns = o.from(inner, b, columns)
		case outline.Source:
			columns = o.source(inner, b, columns)
		case outline.Join:
			columns = o.from(inner, b, columns)
			o.join(inner, part.Parts[i-1], b, columns)
		}
	}
	return columns
}

func (o *places) join(join, left outline.Part, b *block, columns []Column) {
	right := join.Of(outline.Source)[0]
	o.optional = append(o.optional, spanOf(join))
	if left.Kind == outline.Source {
		o.optional = append(o.optional, span{left.Start, right.Start})
	}
	on := len(join.Parts) - 2
	if !join.Parts[on].Is("on") {
		return
	}
	o.findPhrases(join)
	o.joins = append(o.joins, joinPlace{spanOf(join), span{right.Start, join.Parts[on-1].End}, spanOf(join.Last()), b})
	o.predicate(join.Last(), &scope{columns, b.scope.outer})
}

func (o *places) source(part outline.Part, b *block, earlier []Column) []Column {
	s := sourcePlace{span: spanOf(part), outer: b.scope.outer}
	parts := part.Parts
	if parts[0].Is("lateral") {
		parts = parts[1:]
		s.start, s.outer = parts[0].Start, &scope{earlier, s.outer}
	}
	switch {
	case !parts[0].Is("("):
		s.body, s.alias, s.columns = spanOf(parts[0]), parts[0].Word, o.tables[parts[0].Word]
		parts = parts[1:]
	case parts[1].Kind == outline.Query:
		s.body, s.columns = span{parts[0].Start, parts[2].End}, o.query(parts[1], s.outer)
		parts = parts[3:]
	default:
		return o.from(part, b, earlier)
	}
	for _, alias := range parts {
		switch {
		case alias.Kind == outline.List:
			s.columns = renamed(s.columns, alias)
		case !alias.Is("(") && !alias.Is(")"):
			s.alias = alias.Word
		}
	}
	if len(s.columns) > 0 {
		o.sources = append(o.sources, s)
	}
	return slices.Concat(earlier, qualified(s.alias, s.columns))
}
