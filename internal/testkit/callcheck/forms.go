package callcheck

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// argType is a type that an argument can have, by its name in SQL. The empty name is a bare literal.
type argType struct {
	name string
	of   types.Type
}

func argTypes() []argType {
	all := []argType{
		{"", types.Unknown}, {"decimal(7,2)", types.Decimal(7, 2)}, {"decimal(38,18)", types.Decimal(38, 18)},
		{"decimal(30,0)", types.Decimal(30, 0)}, {"char(6)", types.Text}, {"varchar(8)", types.Text},
	}
	for _, t := range types.All() {
		all = append(all, argType{t.String(), t})
	}
	return all
}

// form is a way to call something, with an @ for each argument.
type form struct {
	text string
	args []argType
	// params are the types that the arguments are converted to, where those are known.
	params []types.Type
	// aggregate is set for a call that takes several rows.
	aggregate bool
}

// family holds the forms of one function or operator. Each family is drawn equally often.
type family struct {
	name  string
	forms []form
}

// syntaxForms lists what SQL writes otherwise than as a plain call.
func syntaxForms() []string {
	forms := []string{
		"- @", "NOT @", "~ @", "@ IS NULL", "@ BETWEEN @ AND @", "@ IN (@, @)", "@ LIKE @", "@ ILIKE @", "@ LIKE @ ESCAPE '!'", "@ SIMILAR TO @",
		"@ AT TIME ZONE @", "coalesce(@, @)", "nullif(@, @)", "position(@ IN @)", "substring(@ FROM @)", "substring(@ FROM @ FOR @)",
		"substring(@ SIMILAR @ ESCAPE '#')", "trim(LEADING @ FROM @)", "overlay(@ PLACING @ FROM @)", "CAST(CAST(@ AS timestamp(2)) AS text)",
		"CAST(@ AS time(0))", "CAST(@ AS timestamptz(1))", "CAST(@ AS interval(3))", "CAST(@ AS interval day to minute)", "CAST(@ AS decimal(3,1))",
	}
	for op := range strings.FieldsSeq("+ - * / % ^ || & | # << >> = <> < >= ~ ~* !~") {
		forms = append(forms, "@ "+op+" @")
	}
	for _, t := range argTypes()[1:] {
		forms = append(forms, "CAST(@ AS "+t.name+")")
	}
	for _, field := range fields {
		forms = append(forms, "extract("+field+" FROM @)")
	}
	return forms
}

// syntaxFamilies tries each form on every list of types, whether Riffle takes it or not.
func syntaxFamilies() (all []family) {
	for _, text := range syntaxForms() {
		f := family{name: text}
		for _, args := range typeLists(strings.Count(text, "@")) {
			f.forms = append(f.forms, form{text: text, args: args})
		}
		all = append(all, f)
	}
	return all
}

// functionFamilies asks each function that is not volatile which types it takes.
func functionFamilies(functions *catalog.Functions) (all []family) {
	for _, name := range functions.Names() {
		if f := functions.Scalar(name); f != nil && !f.Volatile && name != "extract" { // it has syntax of its own
			all = append(all, family{name, signatures(name, f.Resolve, false)})
		}
		if a := functions.Aggregate(name); a != nil {
			all = append(all, family{name, signatures(name, a.Resolve, true)})
		}
	}
	return slices.DeleteFunc(all, func(f family) bool { return len(f.forms) == 0 })
}

func signatures(name string, resolve catalog.Resolver, aggregate bool) (forms []form) {
	const mostExhausted, mostArgs = 3, 7
	for n := range mostArgs + 1 {
		lists := [][]argType{make([]argType, n)}
		if n <= mostExhausted {
			lists = typeLists(n)
		}
		for _, args := range lists {
			given := make([]types.Type, n)
			for i, arg := range args {
				given[i] = arg.of
			}
			signature, ok := resolve(given)
			if !ok || aggregate && n > 1 && slices.Contains(given, types.Unknown) {
				continue // PostgreSQL's statistics of a constant are rounding noise
			}
			f := form{text: `"` + name + `"(` + strings.Join(slices.Repeat([]string{"@"}, n), ", ") + ")", args: args, params: signature.Params, aggregate: aggregate}
			if name == "greatest" || name == "least" {
				f.text = strings.ReplaceAll(f.text, `"`, "") // PostgreSQL has them only as syntax
			}
			forms = append(forms, f)
		}
	}
	return forms
}

func typeLists(length int) [][]argType {
	if length == 0 {
		return [][]argType{nil}
	}
	var lists [][]argType
	for _, shorter := range typeLists(length - 1) {
		for _, t := range argTypes() {
			lists = append(lists, append(slices.Clip(shorter), t))
		}
	}
	return lists
}

// fill puts operands in a form's text.
func (f form) fill(operands []string) string {
	pieces := strings.Split(f.text, "@")
	text := pieces[0]
	for i, operand := range operands {
		text += operand + pieces[i+1]
	}
	return text
}
