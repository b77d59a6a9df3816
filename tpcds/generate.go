package tpcds

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle/engine/files"
)

// ErrCannotBuild is the cause of the error when the generator cannot be built on this machine.
var ErrCannotBuild = errors.New("cannot build the TPC-DS generator")

// builtGenerator returns the path of the generator in the cache, building it first if need be.
func builtGenerator(ctx context.Context, cache, scratch string, progress files.Progress) (string, error) {
	// Windows runs only a file with this extension, and other systems do not mind it.
	const name = "generator.exe"
	program := filepath.Join(cache, name)
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	progress("generator", 0, 1)
	if err := os.CopyFS(scratch, generatorFiles); err != nil {
		return "", err
	}
	source := filepath.Join(scratch, "generator")
	if err := findTools(ctx, source); err != nil {
		return "", err
	}
	for _, kind := range []string{"mod", "sum"} {
		if err := os.Rename(filepath.Join(source, "generator."+kind), filepath.Join(source, "go."+kind)); err != nil {
			return "", err
		}
	}

	printed, err := goCommand(ctx, source, "build", "-buildvcs=false", "-mod=mod", "-o", name, "main.go").CombinedOutput()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("%w: go build: %w\n%s", ErrCannotBuild, err, bytes.TrimSpace(printed))
	}
	return program, publish(filepath.Join(source, name), program)
}

func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "CGO_ENABLED=1", "GOWORK=off", "GOOS=", "GOARCH=")
	return command
}

func findTools(ctx context.Context, dir string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("%w: it needs Go and a C compiler, and go is not on the PATH", ErrCannotBuild)
	}
	printed, err := goCommand(ctx, dir, "env", "CC").Output()
	if err != nil {
		return fmt.Errorf("%w: go env: %w", ErrCannotBuild, err)
	}
	compiler, _, _ := strings.Cut(strings.TrimSpace(string(printed)), " ")
	if _, err := exec.LookPath(compiler); err != nil {
		return fmt.Errorf("%w: it needs a C compiler, and %s is not on the PATH", ErrCannotBuild, compiler)
	}
	return nil
}

func generate(ctx context.Context, program string, scale float64, dir string, progress files.Progress) error {
	command := exec.CommandContext(ctx, program, fmt.Sprint(scale), dir)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	steps, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(steps); lines.Scan(); {
		var done, total int64
		var step string
		if _, err := fmt.Sscan(lines.Text(), &done, &total, &step); err == nil {
			progress(step, done, total)
		}
	}

	err = command.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("the TPC-DS generator failed (%w): %s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	return nil
}
