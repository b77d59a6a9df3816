package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
)

const riffleModule = "github.com/riffle/riffle"

// Source is where a pack gets Riffle from: a released Version, or else a Checkout.
type Source struct{ Version, Checkout string }

var declaresRiffle = regexp.MustCompile(`(?m)^module\s+` + regexp.QuoteMeta(riffleModule) + `\s*$`)

// Checkout returns the source for a folder that holds Riffle.
func Checkout(dir string) (Source, error) {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil || !declaresRiffle.Match(text) {
		return Source{}, fmt.Errorf("%s is not a checkout of Riffle: it has no go.mod for %s", dir, riffleModule)
	}
	dir, err = filepath.Abs(dir)
	return Source{Version: "v0.0.0", Checkout: dir}, err
}

// Running returns the source that this program was built from.
func Running() (Source, error) {
	var built debug.Module
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == riffleModule {
				built = *module
			}
		}
	}
	// A build with -trimpath does not know where its source was, but is often run within it.
	_, thisFile, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	current, _ := os.Getwd()
	return sourceOf(built, thisFile, program, current)
}

// committed matches a release, or the version that stands for a commit without local changes.
var committed = regexp.MustCompile(`^v\d+\.\d+\.\d+[^+]*$`)

// sourceOf is given paths that may lie within the checkout that a program was built from.
func sourceOf(built debug.Module, paths ...string) (Source, error) {
	// Only a module that was downloaded has a checksum. Any other may be of a commit that was never pushed.
	if built.Sum != "" && built.Replace == nil {
		return Source{Version: built.Version}, nil
	}
	for _, dir := range paths {
		for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if source, err := Checkout(dir); err == nil {
				return source, nil
			}
		}
	}
	if committed.MatchString(built.Version) && built.Replace == nil {
		return Source{Version: built.Version}, nil
	}
	return Source{}, errors.New("this riffle has no released version, and the checkout that it was built from is not to be found\nhint: name one with --riffle DIR")
}
