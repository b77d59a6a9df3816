package parser

import (
	"cmp"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/sql/outline"
)

func startsQuery(tok *lexer.Token) bool {
	return tok.Kind == lexer.Reserved && (tok.Text == "select" || tok.Text == "with" || tok.Text == "values" || tok.Text == "table")
}

func (p *parser) atQuery() bool { return startsQuery(&p.tok) }

// atParenthesizedQuery tells a query from a list of names or options, at an opening parenthesis.
func (p *parser) atParenthesizedQuery() bool {
	next := p.peek()
	return startsQuery(&next) || next.Is("(")
}

// atQueryTail reports whether a query in parentheses, just read, is the start of a longer one.
func (p *parser) atQueryTail() bool {
	switch p.keyword() {
	case "union", "intersect", "except", "order", "limit", "offset", "fetch":
		return true
	}
	return false
}

func (p *parser) parenthesizedQuery() *ast.Query {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return query
}

func (p *parser) query() *ast.Query {
	query, _ := p.queryOrChange(false)
	return query
}

// queryOrChange reads a query or, as a whole statement, an UPDATE or a DELETE after WITH.
func (p *parser) queryOrChange(isStatement bool) (*ast.Query, *ast.Change) {
	p.queryDepth++
	if p.queryDepth > limits.QueryDepth {
		panic(diagnose.PastLimit(p.tok.Start, limits.QueryDepth, "nested queries"))
	}
	at := p.here()
	with := clause(p, "with", (*parser).ctes)
	if isStatement && (p.at("update") || p.at("delete")) {
		return nil, p.change(with)
	}
	query := p.queryFrom(p.queryPrimary())
	if with != nil {
		if query.With != nil {
			query = &ast.Query{Body: query}
		}
		query.At, query.With = at, with
	}
	p.mark(outline.Query, at)
	p.queryDepth--
	return query, nil
}

func (p *parser) ctes() []ast.CTE {
	recursive := p.accept("recursive")
	ctes := commaList(p, func(p *parser) ast.CTE {
		cte := ast.CTE{Name: p.name(), Columns: p.optionalNames(), Recursive: recursive}
		if p.mentions == nil {
			p.mentions = map[string]*int{}
		}
		cte.Mentions = cmp.Or(p.mentions[cte.Name.Text], new(int))
		p.mentions[cte.Name.Text] = cte.Mentions
		p.expect("as")
		// These only advise on a choice that the optimizer makes by cost.
		_ = p.accept("materialized") || p.acceptPair("not", "materialized")
		cte.Query = p.parenthesizedQuery()
		p.refuse("search", "SEARCH in a recursive query")
		p.refuse("cycle", "CYCLE in a recursive query")
		return cte
	})
	if p.at("insert") {
		panic(diagnose.Unsupported(p.tok.Start, "WITH before INSERT").Hint("write INSERT INTO ... WITH ... SELECT"))
	}
	return ctes
}

// queryFrom reads the rest of a query whose first operand has been read.
func (p *parser) queryFrom(first ast.Body) *ast.Query {
	body := p.setOperations(first, false)
	// Clauses after parentheses belong to the query inside, unless it has such clauses itself.
	query, ok := body.(*ast.Query)
	if !ok || p.atQueryTail() && (query.Limit != nil || query.Offset != nil || query.OrderBy != nil && p.at("order")) {
		query = &ast.Query{At: ast.At(body.Pos()), Body: body}
	}
	if p.at("order") {
		query.OrderBy = p.orderBy()
	}
	p.limitAndOffset(query)
	p.refuse("for", "locking rows with FOR UPDATE or FOR SHARE")
	return query
}

// setOperations reads a chain of INTERSECT, or else one of UNION and EXCEPT, which bind less tightly.
func (p *parser) setOperations(left ast.Body, intersect bool) ast.Body {
	if !intersect {
		left = p.setOperations(left, true)
	}
	var chain *ast.SetOp
	for intersect && p.at("intersect") || !intersect && (p.at("union") || p.at("except")) {
		at, op := p.advance(), p.previous.Text
		all := !p.accept("distinct") && p.accept("all")
		p.refuse("corresponding", "CORRESPONDING")
		right := p.queryPrimary()
		if !intersect {
			right = p.setOperations(right, true)
		}
		p.mark(outline.Clause, at)
		if chain == nil || chain.Op != op || chain.All != all {
			chain = &ast.SetOp{At: at, Op: op, All: all, Inputs: []ast.Body{left}}
			left = chain
		}
		chain.Inputs = append(chain.Inputs, right)
	}
	return left
}

func (p *parser) queryPrimary() ast.Body {
	switch p.keyword() {
	case "select":
		return p.selectBody()
	case "values":
		return &ast.Values{At: p.advance(), Rows: commaList(p, func(p *parser) []ast.Expr {
			p.expect("(")
			row := p.exprs()
			p.expect(")")
			return row
		})}
	case "table":
		p.advance()
		return selectFrom(p.mention(p.tableName()), nil)
	case "(":
		return p.parenthesizedQuery()
	case "insert", "update", "delete":
		panic(diagnose.Unsupported(p.tok.Start, spell(p.tok.Text)+" inside a query"))
	case "merge":
		p.refuseStatement()
	}
	panic(p.unexpected("a query"))
}

func (p *parser) orderBy() []ast.SortItem { return clause(p, "order", (*parser).sortItems) }

func (p *parser) sortItems() []ast.SortItem {
	p.expect("by")
	items := commaList(p, (*parser).sortItem)
	if row, ok := items[0].Expr.(*ast.Row); ok && len(items) == 1 {
		// ORDER BY (a, b) sorts by each in turn.
		descending := items[0].Descending
		items = nil
		for _, e := range row.Items {
			items = append(items, ast.SortItem{Expr: e, Descending: descending, NullsFirst: descending})
		}
	}
	return items
}

func (p *parser) sortItem() ast.SortItem {
	item := ast.SortItem{Expr: p.expr()}
	p.refuse("using", "ORDER BY with USING")
	item.Descending = !p.accept("asc") && p.accept("desc")
	item.NullsFirst = item.Descending
	if p.accept("nulls") {
		item.NullsFirst = p.oneOf("first", "last") == "first"
	}
	return item
}

// limitAndOffset reads LIMIT or FETCH, and OFFSET, in either order.
func (p *parser) limitAndOffset(query *ast.Query) {
	for {
		start := p.here()
		switch {
		case query.Limit == nil && p.accept("limit"):
			if at := p.here(); p.accept("all") {
				query.Limit = &ast.Literal{At: at, Kind: ast.Null}
			} else {
				query.Limit = p.expr()
			}
			if p.at(",") {
				panic(diagnose.Unsupported(p.tok.Start, "LIMIT with a comma").Hint("write LIMIT count OFFSET skipped"))
			}
		case query.Limit == nil && p.at("fetch"):
			p.fetch(query)
		case query.Offset == nil && p.accept("offset"):
			query.Offset = p.expr()
			_ = p.accept("row") || p.accept("rows")
		default:
			return
		}
		p.mark(outline.Clause, start)
	}
}

func (p *parser) fetch(query *ast.Query) {
	at := p.advance()
	p.oneOf("first", "next")
	if p.at("row") || p.at("rows") {
		query.Limit = &ast.Literal{At: at, Kind: ast.Number, Text: "1"}
	} else {
		query.Limit = p.expr()
	}
	p.refuse("percent", "FETCH with PERCENT")
	p.oneOf("row", "rows")
	if p.oneOf("only", "with") == "with" {
		p.expect("ties")
		query.WithTies = true
		if query.OrderBy == nil {
			panic(syntaxError(at, "WITH TIES needs an ORDER BY"))
		}
	}
}
