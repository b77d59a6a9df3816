package gen

import (
	gotypes "go/types"
	"slices"
	"strings"

	"github.com/riffle/riffle/ruledsl"
)

// guardDocs writes the comments of the helpers that each guard calls, or whose results it reads.
func (w *writer) guardDocs(rule *ruledsl.Rule) {
	behind := map[*ruledsl.Var][]string{}
	var docs []string
	for _, clause := range rule.Clauses {
		comments := w.helperComments(nil, clause.Expr, behind)
		for _, v := range clause.Vars {
			behind[v] = comments
		}
		if clause.Kind == ruledsl.When {
			docs = append(docs, strings.Join(comments, "\n"))
		}
	}
	if strings.Join(docs, "") != "" {
		w.line("")
		w.stringList("GuardDocs", docs)
	}
}

// helperComments adds those of an expression to found. It leaves out the helpers of unrelated
// packages, so that a change to Riffle's comments does not make a pack's generated code stale.
func (w *writer) helperComments(found []string, e *ruledsl.Expr, behind map[*ruledsl.Var][]string) []string {
	helper := e.Object
	if e.Kind == ruledsl.Selector && e.Args[0].Type != nil {
		helper, _, _ = gotypes.LookupFieldOrMethod(e.Args[0].Type, true, w.pkg, e.Text)
	}
	comments := behind[e.Var]
	if helper != nil && helper.Pkg() != nil && strings.HasPrefix(helper.Pkg().Path()+"/", w.pkg.Path()+"/") {
		comments = []string{w.comments[helper.Pos()]}
	}
	for _, comment := range comments {
		if comment != "" && !slices.Contains(found, comment) {
			found = append(found, comment)
		}
	}
	for _, arg := range e.Args {
		found = w.helperComments(found, arg, behind)
	}
	return found
}
