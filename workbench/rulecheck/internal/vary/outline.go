package vary

import (
	"slices"
	"strings"
)

// outline lists the places at which a query can be changed. It reads just enough of SQL to find
// them, and passes over what it does not know.
type outline struct {
	text   string
	tables map[string][]Column

	queries    []queryPlace
	blocks     []*block
	sources    []source
	joins      []joinPlace
	predicates []place
	tests      []subqueryTest
	columns    []place
	calls      []place
	words      []token
	// optional spans can be left out.
	optional []span
}

// scope holds the columns that can be read at a place, by their qualified names.
type scope struct {
	own   []Column
	outer *scope
}

type place struct {
	span
	scope *scope
}

type queryPlace struct {
	span
	outputs          []Column
	ordered, limited bool
}

// block is one SELECT. Its clauses' spans are without their keywords, and empty where absent.
type block struct {
	scope                             *scope
	items, from, where, group, having span
}

// source is an item of FROM. Its body is a table's name or a subquery.
type source struct {
	span
	body    span
	alias   string
	columns []Column
	outer   *scope
}

type joinPlace struct {
	span
	right, on span
	block     *block
}

// subqueryTest is a predicate that ends in a subquery.
type subqueryTest struct {
	place
	query span
}

func (o *outline) at(s span) string { return o.text[s.start:s.end] }

// query outlines a query, and returns its columns.
func (o *outline) query(tokens []token, outer *scope) []Column {
	if len(tokens) == 0 {
		return nil
	}
	q := queryPlace{span: spanOf(tokens)}
	if tokens[0].word == "with" {
		body := max(1, slices.IndexFunc(tokens, func(t token) bool { return t.word == "select" }))
		for _, cte := range split(tokens[1:body], anyOf(",")) {
			o.tables[cte.body[0].word] = o.query(cte.body[len(cte.body)-1].inner, outer)
		}
		tokens = tokens[body:]
	}
	last := &scope{}
	for _, clause := range split(tokens, anyOf("order by", "limit", "offset")) {
		if clause.lead.word != "" {
			q.ordered, q.limited = true, q.limited || clause.lead.word != "order by"
			o.optional = append(o.optional, clause.whole())
			o.list(clause.body, last)
			continue
		}
		for i, input := range split(clause.body, isSetOperator) {
			var outputs []Column
			if input.body[0].word == "(" {
				outputs = o.query(input.body[0].inner, outer)
			} else {
				outputs, last = o.block(input.body, outer)
			}
			if i == 0 {
				q.outputs = outputs
			} else {
				o.words, o.optional = append(o.words, input.lead), append(o.optional, input.whole())
			}
		}
	}
	o.queries = append(o.queries, q)
	return q.outputs
}

func (o *outline) block(tokens []token, outer *scope) (outputs []Column, s *scope) {
	b := &block{scope: &scope{outer: outer}}
	clauses := split(tokens, anyOf("select", "from", "where", "group by", "having"))
	for _, clause := range clauses {
		if clause.lead.word == "from" {
			b.from, b.scope.own = spanOf(clause.body), o.from(clause.body, b)
			o.blocks = append(o.blocks, b)
		}
	}
	for _, clause := range clauses {
		switch clause.lead.word {
		case "select":
			b.items, outputs = spanOf(clause.body), o.items(clause.body, b.scope)
			continue
		case "where":
			b.where = spanOf(clause.body)
			o.predicate(clause.body, b.scope)
		case "having":
			b.having = spanOf(clause.body)
			o.predicate(clause.body, b.scope)
		case "group by":
			b.group = spanOf(clause.body)
			o.list(clause.body, b.scope)
		default:
			continue
		}
		o.optional = append(o.optional, clause.whole())
	}
	return outputs, b.scope
}

func (o *outline) items(tokens []token, s *scope) (outputs []Column) {
	o.list(tokens, s)
	for _, item := range split(tokens, anyOf(",", "distinct")) {
		last := item.body[len(item.body)-1].word
		if prefix, star := strings.CutSuffix(last, "*"); star {
			for _, c := range s.own {
				if strings.HasPrefix(c.Name, prefix) {
					outputs = append(outputs, Column{bare(c.Name), c.Class})
				}
			}
			continue
		}
		c, _ := s.find(last)
		outputs = append(outputs, Column{bare(last), c.Class})
	}
	return outputs
}

func bare(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func (s *scope) find(name string) (Column, bool) {
	for ; s != nil; s = s.outer {
		for _, c := range s.own {
			if c.Name == name || bare(c.Name) == name {
				return c, true
			}
		}
	}
	return Column{}, false
}

func qualified(alias string, columns []Column) []Column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Name = alias + "." + columns[i].Name
	}
	return columns
}
