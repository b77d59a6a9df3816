package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const module = "github.com/riffle/riffle"

type sourceFile struct {
	*ast.File
	path      string
	text      []byte
	generated bool
}

func readFolders(files *token.FileSet, folders []string) (sources []sourceFile, err error) {
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.go")) // a bad pattern matches nothing
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no Go file: run this from the root of the repository", folder)
		}
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			f := sourceFile{path: path, generated: strings.HasSuffix(path, ".gen.go")}
			f.text, err = os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			f.File, err = parser.ParseFile(files, path, f.text, parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			sources = append(sources, f)
		}
	}
	return sources, nil
}

// rulesAndHelpers returns the generated functions that apply rules, and all that those may call, going by names.
func rulesAndHelpers(sources []sourceFile) map[*ast.FuncDecl]bool {
	var queue []*ast.FuncDecl
	helpers, chosen := map[string][]*ast.FuncDecl{}, map[*ast.FuncDecl]bool{}
	for _, f := range sources {
		for _, decl := range f.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && !f.generated {
				helpers[function.Name.Name] = append(helpers[function.Name.Name], function)
			} else if ok && strings.HasPrefix(function.Name.Name, "apply") {
				queue = append(queue, function)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		chosen[queue[0]] = true
		ast.Inspect(queue[0].Body, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				queue = append(queue, helpers[name.Name]...)
				delete(helpers, name.Name)
			}
			return true
		})
	}
	return chosen
}

// instrument returns the mutants' names by number, and the files that hold their switches by path.
func instrument(folders []string) (mutants []string, changed map[string][]byte, err error) {
	in := &instrumenter{files: token.NewFileSet()}
	sources, err := readFolders(in.files, folders)
	if err != nil {
		return nil, nil, err
	}
	changed, chosen := map[string][]byte{}, rulesAndHelpers(sources)
	for _, f := range sources {
		if text := in.file(f, chosen); text != nil {
			changed[f.path] = text
		}
	}
	return in.mutants, changed, nil
}

// build compiles this command again, with the changed files in place of the checkout's.
func build(scratch string, changed map[string][]byte) (program string, err error) {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range changed {
		overlay.Replace[path] = filepath.Join(scratch, strings.ReplaceAll(filepath.ToSlash(path), "/", "_"))
		if err := os.WriteFile(overlay.Replace[path], text, 0o644); err != nil {
			return "", err
		}
	}
	program = filepath.Join(scratch, "worker.exe")
	if err := writeJSON(filepath.Join(scratch, "overlay.json"), overlay); err != nil {
		return "", err
	}
	command := exec.Command("go", "build", "-overlay", filepath.Join(scratch, "overlay.json"), "-o", program, "./workbench/rulecheck/internal/mutate")
	if out, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the mutants: %w\n%s", err, out)
	}
	return program, nil
}

func writeJSON[T any](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
