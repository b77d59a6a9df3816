package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/peterh/liner"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
)

// terminal edits lines, with history and completion.
type terminal struct {
	*liner.State
	// editing is the terminal's mode at a prompt, and normal its mode while a statement runs.
	editing, normal liner.ModeApplier
}

func openTerminal(db *riffle.DB) (*terminal, error) {
	normal, err := liner.TerminalMode()
	if err != nil {
		return nil, err
	}
	t := &terminal{State: liner.NewLiner(), normal: normal}
	if t.editing, err = liner.TerminalMode(); err != nil {
		return nil, err
	}
	t.SetCtrlCAborts(true)
	t.SetMultiLineMode(true)
	t.SetTabCompletionStyle(liner.TabPrints)
	t.SetWordCompleter(func(line string, at int) (string, []string, string) { return complete(db.Catalog(), line, at) })
	if history, err := os.ReadFile(historyPath()); err == nil {
		_, _ = t.ReadHistory(bytes.NewReader(history)) // a damaged history still gives its start
	}
	return t, nil
}

// historyPath is empty when no history is kept.
func historyPath() string {
	if path, ok := os.LookupEnv("RIFFLE_HISTORY"); ok {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".riffle_history")
}

func (t *terminal) Prompt(prompt string) (string, error) {
	if err := t.editing.ApplyMode(); err != nil {
		return "", err
	}
	line, err := t.State.Prompt(prompt)
	if err := t.normal.ApplyMode(); err != nil {
		return "", err
	}
	return line, err
}

// AppendHistory keeps a statement as one line, so that it is recalled whole. Where joining its
// lines might run them into a comment, it keeps them apart.
func (t *terminal) AppendHistory(entry string) {
	if entry = strings.TrimSpace(entry); !strings.Contains(entry, "--") {
		entry = strings.ReplaceAll(entry, "\n", " ")
	}
	for line := range strings.SplitSeq(entry, "\n") {
		t.State.AppendHistory(line)
	}
}

func (t *terminal) close(errOut io.Writer) {
	var history bytes.Buffer
	_, err := t.WriteHistory(&history)
	if path := historyPath(); err == nil && path != "" {
		err = os.WriteFile(path, history.Bytes(), 0o600)
	}
	if err != nil {
		fmt.Fprintln(errOut, "warning: the history was not saved:", err)
	}
	_ = t.Close() // it only restores the mode, as each prompt has
}

// complete finds the names and keywords that start with the word before the cursor.
func complete(cat *storage.Snapshot, line string, cursor int) (head string, words []string, tail string) {
	before := string([]rune(line)[:cursor])
	head = strings.TrimRightFunc(before, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' })
	word := before[len(head):]
	candidates := cat.Names()
	if word != "" || strings.HasSuffix(head, ".") {
		for _, table := range cat.Tables() {
			for _, column := range table.Schema().Columns {
				candidates = append(candidates, column.Name)
			}
		}
	}
	if word != "" {
		candidates = append(candidates, cat.Functions().Names()...)
		for _, keyword := range sql.Keywords() {
			if word == strings.ToLower(word) {
				keyword = strings.ToLower(keyword)
			}
			candidates = append(candidates, keyword)
		}
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(strings.ToLower(candidate), strings.ToLower(word)) {
			words = append(words, candidate)
		}
	}
	slices.Sort(words)
	return head, slices.Compact(words), line[len(before):]
}
