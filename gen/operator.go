package gen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/ruledsl"
)

// ownFields returns the fields that an operator's struct holds: all but its inputs.
func ownFields(op *ruledsl.Operator) []*ruledsl.Field {
	return slices.DeleteFunc(slices.Clone(op.Fields), func(f *ruledsl.Field) bool { return f.Input })
}

func (w *writer) parameters(fields []*ruledsl.Field) string {
	return joinMap(fields, func(f *ruledsl.Field) string { return f.Name + " " + w.typeName(f.Type) })
}

func (w *writer) operator(op *ruledsl.Operator) {
	if op.List != nil {
		return // patterns spell out its members
	}
	w.operatorDoc(op)
	if op.Sort == ruledsl.ClassSort {
		fields := w.parameters(ownFields(op))
		w.line("type %s interface {\n%s", op.Name, w.core("Operator"))
		w.line("// %[1]sFields returns the fields that the class's members share.\n%[1]sFields() (%[2]s)", op.Name, fields)
		w.line("// With%[1]sFields returns a copy with those fields replaced.\nWith%[1]sFields(%[2]s) %[1]s\n}\n", op.Name, fields)
		return
	}
	w.line("type %s struct {", op.Name)
	for _, f := range ownFields(op) {
		w.line("%s %s", f.GoName(), w.typeName(f.Type))
	}
	w.line("}\n")
	sort := strings.ToUpper(string(op.Sort[:1])) + string(op.Sort[1:]) + "Sort"
	classes := ""
	if len(op.Classes) > 0 {
		classes = ", Classes: []string{" + joinMap(op.Classes, func(c *ruledsl.Operator) string { return strconv.Quote(className(c)) }) + "}"
	}
	w.line("// %[1]sDef identifies %[1]s.\nvar %[1]sDef = &%[2]s{Name: %[1]q, Sort: %[3]s%[4]s}\n", op.Name, w.core("Def"), w.core(sort), classes)
	w.operatorMethods(op)
	for _, class := range op.Classes {
		w.classMethods(op, class)
	}
}

func className(class *ruledsl.Operator) string { return class.Package.Name() + "." + class.Name }

func (w *writer) operatorDoc(op *ruledsl.Operator) {
	if op.Doc == "" {
		w.line("// %s is declared in %s.", op.Name, w.origin)
	}
	w.comment(" ", op.Doc)
	inputs := slices.DeleteFunc(slices.Clone(op.Fields), func(f *ruledsl.Field) bool { return !f.Input })
	if len(inputs) > 0 {
		w.line("//\n// Inputs: %s.", joinMap(inputs, func(f *ruledsl.Field) string {
			if f.Variadic {
				return f.Name + " (a list)"
			}
			return f.Name
		}))
	}
}

func (w *writer) operatorMethods(op *ruledsl.Operator) {
	method := func(name, signature string, body ...string) {
		w.line("// %s implements %s.", name, w.core("Operator"))
		w.line("func (op *%s) %s%s {\n%s\n}\n", op.Name, name, signature, strings.Join(body, "\n"))
	}
	hash := []string{"h = " + w.core("HashPlain") + "(h, " + op.Name + "Def)"}
	equal, other := "ok", "_"
	var rewrite, use, describe []string
	for _, f := range ownFields(op) {
		field := "op." + f.GoName()
		other = "o"
		text := field + ".Describe(q)"
		if f.Plain {
			hash = append(hash, "h = "+w.core("HashPlain")+"(h, "+field+")")
			equal += " && " + field + " == o." + f.GoName()
			text = w.qualify("fmt", "fmt", "Sprint") + "(" + field + ")"
		} else {
			hash = append(hash, "h = "+field+".Hash(h)")
			equal += " && " + field + ".Equal(o." + f.GoName() + ")"
			rewrite = append(rewrite, "out."+f.GoName()+" = "+field+".Rewrite(r)")
			use = append(use, field+".Use(u)")
		}
		describe = append(describe, "{Name: "+strconv.Quote(f.Name)+", Text: "+text+"},")
	}
	method("Def", "() *"+w.core("Def"), "return "+op.Name+"Def")
	method("Hash", "(h "+w.core("Hash")+") "+w.core("Hash"), append(hash, "return h")...)
	method("Equal", "(other "+w.core("Operator")+") bool", other+", ok := other.(*"+op.Name+")", "return "+equal)
	method("Rewrite", "(r *"+w.core("Rewriter")+") "+w.core("Operator"), slices.Concat([]string{"out := *op"}, rewrite, []string{"return &out"})...)
	method("Use", "(u *"+w.core("Usage")+")", use...)
	details := "[]" + w.core("Detail")
	method("Describe", "(q *"+w.core("Query")+") "+details, slices.Concat([]string{"return " + details + "{"}, describe, []string{"}"})...)
}

func (w *writer) classMethods(op, class *ruledsl.Operator) {
	fields, name := ownFields(class), w.operatorName(class)
	receiver := "op"
	for slices.ContainsFunc(fields, func(f *ruledsl.Field) bool { return f.Name == receiver || f.Name == receiver+"Copy" }) {
		receiver += "_"
	}
	w.line("// %sFields implements %s.", class.Name, name)
	w.line("func (%s *%s) %sFields() (%s) {", receiver, op.Name, class.Name, w.parameters(fields))
	if len(fields) > 0 {
		w.line("return %s", joinMap(fields, func(f *ruledsl.Field) string { return receiver + "." + f.GoName() }))
	}
	w.line("}\n\n// With%sFields implements %s.", class.Name, name)
	w.line("func (%[1]s *%[2]s) With%[3]sFields(%[4]s) %[5]s {\n%[1]sCopy := *%[1]s", receiver, op.Name, class.Name, w.parameters(fields), name)
	for _, f := range fields {
		w.line("%sCopy.%s = %s", receiver, f.GoName(), f.Name)
	}
	w.line("return &%sCopy\n}\n", receiver)
}
