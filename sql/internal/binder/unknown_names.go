package binder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func ambiguousColumn(name ast.Name, first, second *relation) diagnose.Failure {
	failure := diagnose.At(name.Pos(), types.AmbiguousColumn, "column reference %q is ambiguous", name.Text)
	if first == nil || first.name == "" || second.name == "" {
		return failure
	}
	return failure.Hint(fmt.Sprintf("write %s.%s or %s.%[2]s", first.name, name.Text, second.name))
}

func (b *binder) unknownColumn(c *ast.Column) diagnose.Failure {
	written := c.Text
	if c.Table != "" {
		written = c.Table + "." + c.Text
	}
	failure := diagnose.At(c.Pos(), types.UndefinedColumn, "column %q does not exist", written)
	var candidates []string
	for s := b.scope; s != nil; s = s.parent {
		for _, r := range s.relations {
			if c.Table == "" || r.name == c.Table {
				for i := range r.width() {
					candidates = append(candidates, r.columnName(i))
				}
			} else if r.name != "" && r.find(c.Text, false) >= 0 {
				return failure.Hint(fmt.Sprintf(`did you mean "%s.%s"?`, r.name, c.Text))
			}
		}
	}
	if r := b.outOfScope(func(r *relation) bool { return c.Table == "" && r.find(c.Text, false) != missing }); r != nil {
		return failure.Hint(notVisibleHint(r))
	}
	hint := diagnose.Suggest(c.Text, candidates)
	if c.Quoted && c.Table == "" {
		hint = strings.TrimSpace(hint + " (double quotes make a name: a string takes single quotes)")
	}
	return failure.Hint(hint)
}

func (b *binder) unknownQualifier(name string, pos int) diagnose.Failure {
	failure := diagnose.At(pos, types.UndefinedTable, "missing FROM-clause entry for table %q", name)
	var candidates []string
	for s := b.scope; s != nil; s = s.parent {
		for _, r := range s.relations {
			if r.scan != nil && r.scan.Table.Table.Schema().Name == name {
				return failure.Hint(fmt.Sprintf("the table has the alias %q here", r.name))
			}
			candidates = append(candidates, r.name)
		}
	}
	if r := b.outOfScope(func(r *relation) bool { return r.name == name }); r != nil {
		return failure.Hint(notVisibleHint(r))
	}
	return failure.Hint(diagnose.Suggest(name, candidates))
}

// outOfScope looks through all the relations of the open blocks, visible or not.
func (b *binder) outOfScope(wanted func(*relation) bool) *relation {
	for open := b.block; open != nil; open = open.parent {
		if i := slices.IndexFunc(open.relations, wanted); i >= 0 {
			return open.relations[i]
		}
	}
	return nil
}

func notVisibleHint(r *relation) string {
	return fmt.Sprintf("%q cannot be read from here: ON sees only its own join's tables, and a subquery in FROM needs LATERAL", r.name)
}

// UnknownTable returns the failure for a name that is none of the candidates.
func UnknownTable(name ast.Name, candidates []string) diagnose.Failure {
	return diagnose.At(name.Pos(), types.UndefinedTable, "table %q does not exist", name.Text).Hint(diagnose.Suggest(name.Text, candidates))
}

// syntaxFunctions are the functions that the binder knows without the catalog.
const syntaxFunctions = `coalesce nullif grouping extract now row_number rank dense_rank percent_rank cume_dist
	ntile lag lead first_value last_value nth_value`

func (b *binder) unknownFunction(name string, pos int) diagnose.Failure {
	hint := diagnose.Suggest(name, append(b.functions.Names(), strings.Fields(syntaxFunctions)...))
	if own, ok := foreignFunctions[name]; ok {
		hint = "use " + own
	} else if name == "generate_series" {
		hint = "generate_series is allowed only in FROM"
	}
	return diagnose.At(pos, types.UndefinedFunction, "function %q does not exist", name).Hint(hint)
}

const castHint = "add a CAST to one of the arguments"

func noSignature(name string, args []operand, pos int) diagnose.Failure {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.typ.String()
	}
	return diagnose.At(pos, types.UndefinedFunction, "function %s(%s) does not exist", name, strings.Join(names, ", ")).
		Hint("check the number of arguments, or " + castHint)
}

func noOperator(left operand, op string, right operand, pos int) diagnose.Failure {
	return diagnose.At(pos, types.UndefinedFunction, "operator does not exist: %s %s %s", left.typ, op, right.typ).Hint(castHint)
}
