package parser

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/outline"
)

func (p *parser) selectBody() *ast.Select {
	sel := &ast.Select{At: p.advance()}
	switch {
	case p.accept("all"):
	case p.acceptPair("distinct", "on"):
		p.expect("(")
		sel.DistinctOn = p.exprs()
		p.expect(")")
	default:
		sel.Distinct = p.accept("distinct")
	}
	if p.at("top") && p.peek().Kind == lexer.Number {
		panic(diagnose.Unsupported(p.tok.Start, "SELECT TOP").Hint("end the query with LIMIT"))
	}
	if !p.at("from") && !p.at("where") && !p.at(")") {
		sel.Items = commaList(p, (*parser).selectItem)
	}
	p.refuse("into", "SELECT INTO")
	sel.From = clause(p, "from", func(p *parser) []ast.Source { return commaList(p, (*parser).source) })
	sel.Where = clause(p, "where", (*parser).expr)
	sel.GroupBy = clause(p, "group", func(p *parser) []ast.Expr { return p.groupBy(sel) })
	sel.Having = clause(p, "having", (*parser).expr)
	sel.Windows = clause(p, "window", func(p *parser) []ast.NamedWindow { return commaList(p, (*parser).namedWindow) })
	p.refuse("qualify", "QUALIFY")
	p.mark(outline.Select, sel.At)
	seriesToFrom(sel)
	return sel
}

func (p *parser) groupBy(sel *ast.Select) []ast.Expr {
	p.expect("by")
	sel.GroupDistinct = !p.accept("all") && p.accept("distinct")
	if p.previous.Is("all") && (p.atEnd() || p.at(")") || p.at("order") || p.at("having") || p.at("limit")) {
		panic(diagnose.Unsupported(p.previous.Start, "GROUP BY ALL").Hint("list the columns, or their positions"))
	}
	return commaList(p, (*parser).groupingItem)
}

func (p *parser) namedWindow() ast.NamedWindow {
	name := p.name()
	p.expect("as")
	return ast.NamedWindow{Name: name, Window: p.window()}
}

func (p *parser) selectItem() ast.SelectItem {
	if p.at("*") {
		return ast.SelectItem{Expr: &ast.Star{At: p.advance()}}
	}
	outer := p.itemDepth
	p.itemDepth = p.depth + 1
	item := ast.SelectItem{Expr: p.expr()}
	p.itemDepth = outer
	if p.accept("as") || p.tok.IsName() {
		item.Alias = p.label().Text
	}
	return item
}

func (p *parser) groupingItem() ast.Expr {
	at := p.here()
	item := (*parser).expr
	switch {
	case p.acceptPair("(", ")"):
		return &ast.Row{At: at}
	case p.atPair("rollup", "("), p.atPair("cube", "("):
	case p.atPair("grouping", "sets"):
		p.advance()
		item = (*parser).groupingItem
	default:
		return p.expr()
	}
	sets := &ast.GroupingSets{At: at, Kind: p.tok.Text}
	p.advance()
	p.expect("(")
	p.descend()
	sets.Items = commaList(p, item)
	p.depth--
	p.expect(")")
	return sets
}

// window reads a definition in parentheses.
func (p *parser) window() *ast.Window {
	window := &ast.Window{At: p.here()}
	p.expect("(")
	if p.tok.IsName() && !p.at("partition") && !p.atFrame() {
		window.Base = p.name()
	}
	if p.accept("partition") {
		p.expect("by")
		window.Partition = p.exprs()
		if row, ok := window.Partition[0].(*ast.Row); ok {
			window.Partition = append(row.Items, window.Partition[1:]...)
		}
	}
	window.OrderBy = p.orderBy()
	if p.atFrame() {
		window.Frame = p.frame()
	}
	p.expect(")")
	return window
}

func (p *parser) atFrame() bool { return p.at("rows") || p.at("range") || p.at("groups") }

func (p *parser) frame() *ast.Frame {
	frame := &ast.Frame{At: p.advance(), Unit: p.previous.Text, End: ast.Bound{Kind: operators.CurrentRow}}
	between := p.accept("between")
	frame.Start = p.frameBound()
	if between {
		p.expect("and")
		frame.End = p.frameBound()
	}
	switch {
	case frame.Start.Kind == operators.UnboundedFollowing:
		panic(diagnose.At(frame.Pos(), diagnose.WindowingError, "a frame cannot start at UNBOUNDED FOLLOWING"))
	case frame.End.Kind == operators.UnboundedPreceding:
		panic(diagnose.At(frame.Pos(), diagnose.WindowingError, "a frame cannot end at UNBOUNDED PRECEDING"))
	case frame.End.Kind < frame.Start.Kind:
		panic(diagnose.At(frame.Pos(), diagnose.WindowingError, "a frame cannot end before it starts"))
	}
	if p.accept("exclude") {
		frame.Exclude = p.exclusion()
	}
	return frame
}

func (p *parser) exclusion() operators.Exclusion {
	switch {
	case p.acceptPair("no", "others"):
		return operators.ExcludeNoOthers
	case p.acceptPair("current", "row"):
		return operators.ExcludeCurrentRow
	case p.accept("group"):
		return operators.ExcludeGroup
	case p.accept("ties"):
		return operators.ExcludeTies
	}
	panic(p.unexpected("CURRENT ROW, GROUP, TIES or NO OTHERS"))
}

func (p *parser) frameBound() ast.Bound {
	switch {
	case p.acceptPair("current", "row"):
		return ast.Bound{Kind: operators.CurrentRow}
	case p.acceptPair("unbounded", "preceding"):
		return ast.Bound{Kind: operators.UnboundedPreceding}
	case p.acceptPair("unbounded", "following"):
		return ast.Bound{Kind: operators.UnboundedFollowing}
	}
	bound := ast.Bound{Kind: operators.Following, Offset: p.expr()}
	if p.oneOf("preceding", "following") == "preceding" {
		bound.Kind = operators.Preceding
	}
	return bound
}
