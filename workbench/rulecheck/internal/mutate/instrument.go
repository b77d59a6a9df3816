package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

var joinKinds = []string{"InnerJoin", "LeftJoin", "FullJoin", "SemiJoin", "AntiJoin", "NullAwareAntiJoin", "MarkJoin", "SingleJoin"}

// insertion is text to add to a file.
type insertion struct {
	offset int
	text   string
}

// instrumenter puts a switch at each place that has mutants, and names them.
type instrumenter struct {
	files   *token.FileSet
	mutants []string

	// The rest concerns the file being instrumented.
	source     []byte
	insertions []insertion
	place      string
	seen       map[ast.Expr]bool
}

// file returns a file with switches in the chosen functions, or nil if it has no place for one.
func (in *instrumenter) file(f sourceFile, chosen map[*ast.FuncDecl]bool) []byte {
	in.source, in.insertions, in.seen = f.text, nil, map[ast.Expr]bool{}
	for _, decl := range f.Decls {
		function, ok := decl.(*ast.FuncDecl)
		switch {
		case !ok || !chosen[function]:
		case f.generated:
			in.place = strings.TrimPrefix(function.Name.Name, "apply")
			ast.Inspect(function.Body, in.ruleNode)
		default:
			in.place = f.Name.Name + "." + function.Name.Name
			in.helper(function.Type, function.Body, true)
		}
	}
	if in.insertions == nil {
		return nil
	}
	in.insert(f.Name.End(), `; import "`+module+`/workbench/rulecheck/mutant"`)
	slices.SortStableFunc(in.insertions, func(a, b insertion) int { return a.offset - b.offset })
	var out []byte
	at := 0
	for _, next := range in.insertions {
		out, at = append(append(out, f.text[at:next.offset]...), next.text...), next.offset
	}
	return append(out, f.text[at:]...)
}

func (in *instrumenter) insert(pos token.Pos, text string) {
	in.insertions = append(in.insertions, insertion{in.files.Position(pos).Offset, text})
}

func (in *instrumenter) text(node ast.Node) string {
	text := in.source[in.files.Position(node.Pos()).Offset:in.files.Position(node.End()).Offset]
	return strings.Join(strings.Fields(string(text)), " ")
}

// add names a mutant so that edits elsewhere leave its name alone.
func (in *instrumenter) add(change string) {
	name := in.place + ": " + change
	for n := 2; slices.Contains(in.mutants, name); n++ {
		name = in.place + ": " + change + " #" + strconv.Itoa(n)
	}
	in.mutants = append(in.mutants, name)
}

// condition mutates each operand of && and || in e. Dropping one that stands alone gives it the value neutral.
func (in *instrumenter) condition(e ast.Expr, neutral bool) {
	e = ast.Unparen(e)
	if in.seen[e] {
		return
	}
	in.seen[e] = true
	if chain, ok := e.(*ast.BinaryExpr); ok && isChain(chain) {
		in.condition(chain.X, chain.Op == token.LAND)
		in.condition(chain.Y, chain.Op == token.LAND)
		return
	}
	text := in.text(e)
	if text == "true" || text == "false" {
		return
	}
	if before, _, isLong := strings.Cut(text, "func("); isLong {
		text = before + "...)"
	}
	text = strings.NewReplacer("(c)", "()", "(c, ", "(", "(c.Query, ", "(", "operators.", "", "slices.", "").Replace(text)
	in.insert(e.Pos(), fmt.Sprintf("mutant.Condition(%d, %t, ", len(in.mutants), neutral))
	in.insert(e.End(), ")")
	in.add("drop " + text)
	in.add("negate " + text)
}

func isChain(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

// ruleNode mutates a generated guard, or a switch that tests a list of joins.
func (in *instrumenter) ruleNode(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CallExpr:
		if method, ok := node.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Guard" {
			in.condition(node.Args[1], true)
		}
	case *ast.TypeSwitchStmt:
		test, ok := node.Assign.(*ast.ExprStmt)
		if !ok || len(node.Body.List) != 2 {
			break
		}
		others := slices.Clone(joinKinds)
		for _, listed := range node.Body.List[0].(*ast.CaseClause).List {
			others = slices.DeleteFunc(others, func(kind string) bool { return in.text(listed) == "*operators."+kind })
		}
		if len(others) == 0 || len(others) == len(joinKinds) {
			break
		}
		operator, giveUp := in.text(test.X.(*ast.TypeAssertExpr).X), node.Body.List[1].(*ast.CaseClause).Body[0]
		in.insert(giveUp.Pos(), fmt.Sprintf("if !mutant.Widens(%d, %s.Def().Name, %#v...) {", len(in.mutants), operator, others))
		in.insert(giveUp.End(), "}")
		for _, kind := range others {
			in.add(widening + kind)
		}
	}
	return true
}

const widening = "widen to "

// helper mutates the conditions of a function's branches, its boolean results, and any && or ||.
func (in *instrumenter) helper(signature *ast.FuncType, body *ast.BlockStmt, declared bool) {
	results := signature.Results
	boolean := results.NumFields() == 1 && in.text(results.List[0].Type) == "bool"
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			in.helper(node.Type, node.Body, false)
			return false
		case *ast.IfStmt:
			in.condition(node.Cond, false)
		case *ast.SwitchStmt:
			for _, clause := range node.Body.List {
				for _, test := range clause.(*ast.CaseClause).List {
					if node.Tag == nil {
						in.condition(test, false)
					}
				}
			}
		case *ast.ReturnStmt:
			// A helper mostly says that all is well, and a function literal that an item is in the way.
			if boolean && len(node.Results) == 1 {
				in.condition(node.Results[0], declared)
			}
		case *ast.BinaryExpr:
			if isChain(node) {
				in.condition(node, true)
			}
		}
		return true
	})
}
