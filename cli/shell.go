package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/peterh/liner"
	"github.com/spf13/cobra"

	"github.com/riffle/riffle/sql"
)

// lineSource gives the shell its input, from a terminal or a pipe.
type lineSource interface {
	// Prompt returns the next line, io.EOF, or liner.ErrPromptAborted for Ctrl-C.
	Prompt(prompt string) (string, error)
	AppendHistory(entry string)
}

type pipedLines struct{ in *bufio.Reader }

func (p pipedLines) Prompt(string) (string, error) {
	line, err := p.in.ReadString('\n')
	if line != "" {
		err = nil
	}
	return strings.TrimPrefix(strings.TrimSuffix(line, "\n"), byteOrderMark), err
}

func (pipedLines) AppendHistory(string) {}

func runShell(cmd *cobra.Command, c *console) error {
	if !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.OutOrStdout()) {
		return c.converse(cmd.Context(), pipedLines{bufio.NewReader(cmd.InOrStdin())})
	}
	c.interactive, c.timing = true, true
	fmt.Fprintln(c.errOut, `End a statement with a semicolon. \? lists the commands, and \q quits.`)
	terminal, err := openTerminal(c.db)
	if err != nil {
		return err
	}
	defer terminal.close(c.errOut)
	err = c.converse(cmd.Context(), terminal)
	c.failed = false // whoever typed the mistake has seen it
	return err
}

// converse runs each statement as soon as it is complete, and goes on after any that fails.
func (c *console) converse(ctx context.Context, lines lineSource) error {
	var pending strings.Builder
	for ctx.Err() == nil {
		prompt := "riffle> "
		if pending.Len() > 0 {
			prompt = "   ...> "
		}
		line, err := lines.Prompt(prompt)
		switch trimmed := strings.TrimSpace(line); {
		case errors.Is(err, liner.ErrPromptAborted):
			pending.Reset()
		case errors.Is(err, io.EOF) && c.interactive:
			fmt.Fprintln(c.errOut)
			return nil
		case errors.Is(err, io.EOF):
			return c.run(ctx, pending.String(), true)
		case err != nil:
			return err
		case pending.Len() == 0 && (trimmed == "" || strings.HasPrefix(trimmed, "--")):
		case pending.Len() == 0 && isShellCommand(trimmed):
			lines.AppendHistory(trimmed)
			if quit, err := c.shellCommand(trimmed); quit || err != nil {
				return err
			}
		default:
			pending.WriteString(line + "\n")
			// Scanning all that is pending after every line would take quadratic time.
			if mayEnd := strings.Contains(line, ";") || strings.Contains(line, "*/"); !mayEnd || sql.Incomplete(pending.String()) {
				continue
			}
			lines.AppendHistory(pending.String())
			if err := c.run(ctx, pending.String(), true); err != nil {
				return err
			}
			pending.Reset()
		}
	}
	return ctx.Err()
}
