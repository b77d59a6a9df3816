package gen

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle/ruledsl"
)

// listing is what the go command says of a package.
type listing struct {
	ImportPath string
	Name       string
	Dir        string
	GoFiles    []string
	ImportMap  map[string]string
	Error      *struct{ Err string }
}

// loader reads the declarations of Go packages from source. It ignores their type errors, since
// generated code that is missing or stale must not stop it from being generated.
type loader struct {
	dir      string
	files    *token.FileSet
	listings map[string]*listing
	packages map[string]*gotypes.Package
	checked  map[string]*ruledsl.Package
	// comments holds each function's comment on one line, by the position of its name.
	comments map[token.Pos]string
}

func newLoader(dir string) *loader {
	return &loader{
		dir: dir, files: token.NewFileSet(), listings: map[string]*listing{}, comments: map[token.Pos]string{},
		packages: map[string]*gotypes.Package{"unsafe": gotypes.Unsafe}, checked: map[string]*ruledsl.Package{},
	}
}

// list finds a package and all that it imports.
func (l *loader) list(pattern string) (*listing, error) {
	if known, ok := l.listings[pattern]; ok {
		return known, nil
	}
	command := exec.Command("go", "list", "-e", "-deps", "-json=ImportPath,Name,Dir,GoFiles,ImportMap,Error", "--", pattern)
	var stderr bytes.Buffer
	command.Dir, command.Stderr, command.Env = l.dir, &stderr, append(os.Environ(), "CGO_ENABLED=0")
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go list %s in %s: %w: %s", pattern, l.dir, err, strings.TrimSpace(stderr.String()))
	}
	last := &listing{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		last = &listing{}
		if err := decoder.Decode(last); err != nil {
			return nil, fmt.Errorf("reading go list's output: %w", err)
		}
		l.listings[last.ImportPath] = last
	}
	if last.Name == "" && last.Error != nil {
		return nil, errors.New(last.Error.Err)
	}
	return last, nil
}

type importerFunc func(path string) (*gotypes.Package, error)

func (f importerFunc) Import(path string) (*gotypes.Package, error) { return f(path) }

func (l *loader) goPackage(path string) (*gotypes.Package, error) {
	if pkg, ok := l.packages[path]; ok {
		if pkg == nil {
			return nil, fmt.Errorf("%s imports itself", path)
		}
		return pkg, nil
	}
	found, err := l.list(path)
	if err != nil {
		return nil, err
	}
	l.packages[path] = nil
	pkg, err := l.typeCheck(found, nil)
	l.packages[path] = pkg
	return pkg, err
}

// typeCheck reads a package. Unless generated is nil, it stands in for the generated files on disk.
func (l *loader) typeCheck(found *listing, generated map[string][]byte) (*gotypes.Package, error) {
	var files []*ast.File
	for _, name := range found.GoFiles {
		if generated != nil && strings.HasSuffix(name, generatedSuffix) {
			continue
		}
		file, err := parser.ParseFile(l.files, filepath.Join(found.Dir, name), nil, parser.SkipObjectResolution|parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && function.Doc != nil {
				l.comments[function.Name.Pos()] = strings.Join(strings.Fields(function.Doc.Text()), " ")
			}
		}
		files = append(files, file)
	}
	for name, source := range generated {
		file, err := parser.ParseFile(l.files, name, source, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := gotypes.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	config.Importer = importerFunc(func(path string) (*gotypes.Package, error) {
		if vendored, ok := found.ImportMap[path]; ok {
			path = vendored
		}
		return l.goPackage(path)
	})
	pkg, _ := config.Check(found.ImportPath, l.files, files, nil)
	return pkg, nil
}

// importRules is a ruledsl.Importer.
func (l *loader) importRules(path string) (*ruledsl.Package, error) {
	if pkg, ok := l.checked[path]; ok {
		return pkg, nil
	}
	goPackage, err := l.goPackage(path)
	if err != nil {
		return nil, err
	}
	pkg := &ruledsl.Package{Go: goPackage}
	if found, ok := l.listings[path]; ok {
		pkg.Files, err = parseFolder(found.Dir)
		if err != nil {
			return nil, err
		}
	}
	l.checked[path] = pkg
	return pkg, ruledsl.CheckOperators(pkg, l.importRules)
}

func parseFolder(dir string) ([]*ruledsl.File, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []*ruledsl.File
	var errs []error
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != rulesSuffix || entry.IsDir() {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := ruledsl.Parse(path, source)
		files, errs = append(files, file), append(errs, err)
	}
	return files, errors.Join(errs...)
}
