package ruledsl

import (
	"go/token"
	gotypes "go/types"
)

// The packages that generated code is built on.
const (
	OperatorsPath = "github.com/riffle/riffle/operators"
	MemoPath      = "github.com/riffle/riffle/memo"
)

// Package is a Go package with the .rules files in its folder.
type Package struct {
	Go    *gotypes.Package
	Files []*File
}

// Importer returns the package at an import path, on which CheckOperators has been run.
type Importer func(path string) (*Package, error)

// scope resolves the names in one file. A bare name is the package's own, or else one of package
// operators, which every file imports.
type scope struct {
	pkg      *Package
	core     *Package
	imports  map[string]*Package
	importer Importer
}

func newScope(pkg *Package, file *File, importer Importer) *scope {
	s := &scope{pkg: pkg, core: pkg, importer: importer, imports: map[string]*Package{}}
	if pkg.Go.Path() != OperatorsPath {
		s.core = s.load(token.Position{Filename: file.Name, Line: 1, Column: 1}, OperatorsPath)
	}
	s.imports[s.core.Go.Name()] = s.core
	for _, spec := range file.Imports {
		imported := s.load(spec.Pos, spec.Path)
		if other, ok := s.imports[imported.Go.Name()]; ok && other != imported {
			fail(spec.Pos, "%s and %s are both named %s", spec.Path, other.Go.Path(), imported.Go.Name())
		}
		s.imports[imported.Go.Name()] = imported
	}
	return s
}

func (s *scope) load(pos token.Position, path string) *Package {
	pkg, err := s.importer(path)
	if err != nil {
		fail(pos, "cannot import %s: %v", path, err)
	}
	return pkg
}

// searched returns the packages in which to look for a name.
func (s *scope) searched(name Name) []*Package {
	if name.Package == "" {
		return []*Package{s.pkg, s.core}
	}
	pkg, ok := s.imports[name.Package]
	if !ok {
		fail(name.Pos, "package %s is not imported", name.Package)
	}
	return []*Package{pkg}
}

func (s *scope) findOperator(name Name) *Operator {
	for _, pkg := range s.searched(name) {
		for _, file := range pkg.Files {
			for _, op := range file.Operators {
				if op.Name == name.Ident {
					return op
				}
			}
		}
	}
	return nil
}

func (s *scope) operatorNames(name Name) []string {
	var names []string
	for _, pkg := range s.searched(name) {
		for _, file := range pkg.Files {
			for _, op := range file.Operators {
				names = append(names, op.Name)
			}
		}
	}
	return names
}

func (s *scope) operator(name Name) *Operator {
	op := s.findOperator(name)
	if op == nil {
		fail(name.Pos, "unknown operator %s%s", name, suggest(name.Ident, s.operatorNames(name)))
	}
	return op
}

func (s *scope) findObject(name Name) gotypes.Object {
	for _, pkg := range s.searched(name) {
		if object := pkg.Go.Scope().Lookup(name.Ident); object != nil && (pkg == s.pkg || object.Exported()) {
			return object
		}
	}
	if name.Package == "" {
		return gotypes.Universe.Lookup(name.Ident)
	}
	return nil
}

func (s *scope) objectNames(name Name) []string {
	var names []string
	for _, pkg := range s.searched(name) {
		for _, ident := range pkg.Go.Scope().Names() {
			if pkg == s.pkg || token.IsExported(ident) {
				names = append(names, ident)
			}
		}
	}
	return names
}

func (s *scope) goType(name TypeName) gotypes.Type {
	object, ok := s.findObject(name.Name).(*gotypes.TypeName)
	if !ok {
		fail(name.Pos, "unknown type %s%s", name.Name, suggest(name.Ident, s.objectNames(name.Name)))
	}
	if name.Pointer {
		return gotypes.NewPointer(object.Type())
	}
	return object.Type()
}

// show returns a type as a rule's author knows it.
func (s *scope) show(t gotypes.Type) string {
	text := gotypes.TypeString(t, func(pkg *gotypes.Package) string {
		if pkg.Path() == s.pkg.Go.Path() || pkg.Path() == OperatorsPath {
			return ""
		}
		return pkg.Name()
	})
	if text == "*memo.Group" {
		return "Rel"
	}
	return text
}

func pointerTo(pkg *gotypes.Package, name string) gotypes.Type {
	object := pkg.Scope().Lookup(name)
	if object == nil {
		return gotypes.Typ[gotypes.Invalid]
	}
	return gotypes.NewPointer(object.Type())
}
