package gen

import (
	"bytes"
	"fmt"
	"go/format"
	"go/token"
	gotypes "go/types"
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle/ruledsl"
)

// writer builds one generated file, and notes the packages that it names.
type writer struct {
	pkg     *gotypes.Package
	origin  string
	imports map[string]bool
	body    bytes.Buffer
	// comments are the loader's.
	comments map[token.Pos]string
}

func newWriter(pkg *gotypes.Package, origin string) *writer {
	return &writer{pkg: pkg, origin: origin, imports: map[string]bool{}}
}

func (w *writer) line(format string, args ...any) {
	fmt.Fprintf(&w.body, format+"\n", args...)
}

func (w *writer) comment(prefix, text string) {
	for line := range strings.Lines(text) {
		w.line("//%s%s", prefix, strings.TrimSuffix(line, "\n"))
	}
}

// qualify returns how this file refers to a name in a package.
func (w *writer) qualify(path, pkgName, name string) string {
	if path == w.pkg.Path() {
		return name
	}
	w.imports[path] = true
	return pkgName + "." + name
}

func (w *writer) core(name string) string {
	return w.qualify(ruledsl.OperatorsPath, "operators", name)
}

func (w *writer) memo(name string) string { return w.qualify(ruledsl.MemoPath, "memo", name) }

func (w *writer) operatorName(op *ruledsl.Operator) string {
	return w.qualify(op.Package.Path(), op.Package.Name(), op.Name)
}

func (w *writer) typeName(t gotypes.Type) string {
	return gotypes.TypeString(t, func(pkg *gotypes.Package) string {
		return strings.TrimSuffix(w.qualify(pkg.Path(), pkg.Name(), ""), ".")
	})
}

func (w *writer) source() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s from %s. DO NOT EDIT.\n\npackage %s\n\n", generatedMark, w.origin, w.pkg.Name())
	if len(w.imports) > 0 {
		out.WriteString("import (\n")
		for _, path := range slices.Sorted(maps.Keys(w.imports)) {
			fmt.Fprintf(&out, "%q\n", path)
		}
		out.WriteString(")\n\n")
	}
	out.Write(w.body.Bytes())
	return format.Source(out.Bytes())
}

// joinMap returns each item's text, with commas between.
func joinMap[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ", ")
}
