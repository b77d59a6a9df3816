// Package scaffold writes the module that riffle rules new starts a rule pack with.
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
)

//go:embed template
var templates embed.FS

// Pack describes a new rule pack.
type Pack struct {
	Dir string
	// Module is the module's path. By default it is made from the folder's name.
	Module string
	Riffle Source
}

var (
	modulePath   = regexp.MustCompile(`^[A-Za-z0-9][\w.~-]*(/[A-Za-z0-9_][\w.~-]*)*$`)
	notInAModule = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// Write writes the pack's files, into a folder that is new or empty.
func (p Pack) Write() error {
	dir, err := filepath.Abs(p.Dir)
	if err != nil {
		return err
	}
	if p.Module == "" {
		// A bare name could be that of a standard package.
		name := strings.Trim(notInAModule.ReplaceAllString(filepath.Base(dir), "-"), "-")
		p.Module = "example.com/" + name
		if name == "" {
			p.Module += "pack"
		}
	}
	if !modulePath.MatchString(p.Module) {
		return fmt.Errorf("%q is not a module's path, such as github.com/you/pack", p.Module)
	}
	if err := checkEmpty(p.Dir); err != nil {
		return err
	}
	all, err := template.ParseFS(templates, "template/*")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range all.Templates() {
		var text bytes.Buffer
		if err := file.Execute(&text, p); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, strings.TrimSuffix(file.Name(), ".tmpl")), text.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return p.copySums()
}

// checkEmpty allows hidden files, such as those of a new repository, which no template replaces.
func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return fmt.Errorf("%s already holds %s: give a folder that is new or empty", dir, entry.Name())
		}
	}
	return nil
}

// copySums starts from a checkout's checksums, so that the go command need not look them up again.
func (p Pack) copySums() error {
	if p.Riffle.Checkout == "" {
		return nil
	}
	sums, err := os.ReadFile(filepath.Join(p.Riffle.Checkout, "go.sum"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.Dir, "go.sum"), sums, 0o644)
}

// Prepare has the go command find the written pack's dependencies and compile its rules.
func (p Pack) Prepare(ctx context.Context) error {
	for _, args := range [][]string{{"mod", "tidy"}, {"generate"}} {
		command := exec.CommandContext(ctx, "go", args...)
		// A workspace above the folder does not list the new module.
		command.Dir, command.Env = p.Dir, append(os.Environ(), "GOWORK=off")
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("the files are written, but go %s failed: %w\n%shint: once that is put right, run in %s: go mod tidy && go generate",
				strings.Join(args, " "), err, output, p.Dir)
		}
	}
	return nil
}
