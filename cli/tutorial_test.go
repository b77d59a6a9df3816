package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/tpcds"
)

// A block's first line says what to do with it:
//
//	sh, sh fails     run it; every command must succeed, or the last must fail
//	ANY file=NAME    save it
//	ANY after=NAME   put it in the place of its own first line in that file
//	text output      find each of its lines in what the last commands printed
var codeBlock = regexp.MustCompile("(?ms)^```(\\w+) ?(\\w*)=?([^\n]*)\n(.*?)^```$")

var tutorial = flag.String("tutorial", "../docs/tutorial.md", "the page to follow, such as an earlier release's")

func TestTutorial(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("it needs a shell, and builds a rule pack")
	}
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	dir := followPage(t, *tutorial, fmt.Sprintf(`riffle() { go run -C %q ./cmd/riffle "$1" "$2" "$PWD/$3" --riffle %[1]q; }`, checkout))
	pages, err := filepath.Glob(filepath.Join(dir, "*.html"))
	require.NoError(t, err)
	require.Len(t, pages, 1)
	trace, err := os.ReadFile(pages[0])
	require.NoError(t, err)
	require.Contains(t, string(trace), `{"rule":"FilterBeforeMax"`)
}

func TestTheTPCDSPage(t *testing.T) {
	if _, err := exec.LookPath("python3"); (err != nil || testing.Short()) && os.Getenv("CI") != "true" {
		t.Skip("it needs a shell, Python and a C compiler")
	}
	_, err := tpcds.Folder(t.Context(), 0.1, nil)
	if errors.Is(err, tpcds.ErrCannotBuild) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	program := filepath.Join(t.TempDir(), "riffle")
	printed, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "../cmd/riffle").CombinedOutput()
	require.NoError(t, err, string(printed))
	// Runs are at a small scale, and those with a seed take a few queries.
	followPage(t, "../docs/tpcds.md", fmt.Sprintf(`riffle() { case "$1 $2" in
		"tpcds --seed") %[1]q "$@" --sf 0.1 --query 3,7,42 ;; tpcds*) %[1]q "$@" --sf 0.1 ;; *) %[1]q "$@" ;; esac; }`, program))
}

// followPage does what a page's blocks say, in an empty folder. It returns the folder that it ends in.
func followPage(t *testing.T, path, riffle string) string {
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	dir, output := t.TempDir(), ""
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		language, action, path, text := block[1], block[2], filepath.Join(dir, block[3]), block[4]
		switch {
		case language == "sh":
			shell := exec.CommandContext(t.Context(), "sh", "-ec", riffle+"\n"+text+"echo; pwd")
			shell.Dir = dir
			printed, err := shell.CombinedOutput()
			output = strings.TrimSpace(string(printed))
			require.Equal(t, action == "fails", err != nil, "%s\n%s", text, output)
			if err == nil {
				dir = output[strings.LastIndex(output, "\n")+1:]
			}
		case action == "after":
			old, err := os.ReadFile(path)
			require.NoError(t, err)
			first := strings.SplitAfter(text, "\n")[0]
			require.Contains(t, string(old), first)
			text = strings.Replace(string(old), first, text, 1)
			fallthrough
		case action == "file":
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		case action == "output":
			for line := range strings.Lines(text) {
				require.Contains(t, output, strings.TrimSpace(line))
			}
		}
	}
	return dir
}
