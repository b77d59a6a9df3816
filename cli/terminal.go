package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/peterh/liner"

	"github.com/riffle/riffle"
)

// terminal edits lines, with history and completion.
type terminal struct {
	*liner.State
	// editing is the terminal's mode at a prompt, and normal its mode while a statement runs.
	editing, normal liner.ModeApplier
	// historyErr is the first failure to save the history.
	historyErr error
}

func openTerminal(db *riffle.DB) (*terminal, error) {
	normal, err := liner.TerminalMode()
	if err != nil {
		return nil, err
	}
	t := &terminal{State: liner.NewLiner(), normal: normal}
	t.editing, err = liner.TerminalMode()
	if err != nil {
		return nil, err
	}
	t.SetCtrlCAborts(true)
	t.SetMultiLineMode(true)
	t.SetTabCompletionStyle(liner.TabPrints)
	t.SetWordCompleter(func(line string, at int) (string, []string, string) { return complete(db, line, at) })
	for _, entry := range readHistory(historyPath()) {
		t.State.AppendHistory(entry)
	}
	return t, nil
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

// AppendHistory saves an entry at once, so that it outlives a closed window and other shells keep theirs.
func (t *terminal) AppendHistory(entry string) {
	lines := historyLines(entry)
	for _, line := range lines {
		t.State.AppendHistory(line)
	}
	t.historyErr = cmp.Or(t.historyErr, appendHistory(historyPath(), lines))
}

func (t *terminal) close(errOut io.Writer) {
	if t.historyErr != nil {
		fmt.Fprintln(errOut, "warning: the history was not saved:", t.historyErr)
	}
	_ = t.Close() // it only restores the mode, as each prompt has
}
