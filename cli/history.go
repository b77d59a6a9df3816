package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
)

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

// historyLines makes a statement one line, so that it is recalled whole. A line that may end inside
// a comment or a quote stays apart from the next, since joining them would change the statement.
func historyLines(entry string) []string {
	lines, joins, quotes := []string{}, false, 0
	for line := range strings.SplitSeq(strings.TrimSpace(entry), "\n") {
		if joins {
			lines[len(lines)-1] += " " + strings.TrimLeft(line, " \t")
		} else {
			lines = append(lines, line)
		}
		quotes += strings.Count(line, "'")
		joins = quotes%2 == 0 && !strings.Contains(line, "--")
	}
	return lines
}

// readHistory returns the latest entries. A file that cannot be read has none.
func readHistory(path string) []string {
	text, _ := os.ReadFile(path)
	entries := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	return entries[max(len(entries)-liner.HistoryLimit, 0):]
}

func appendHistory(path string, lines []string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	return cmp.Or(err, file.Close())
}
