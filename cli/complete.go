package cli

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/sql"
)

var (
	beforeSetting = regexp.MustCompile(`(?i)(^|;)\s*(set|reset|show)\s+$`)
	beforeRule    = regexp.MustCompile(`(?i)^\s*\\rules\s+$|disabled_rules\s*(=|to)[^;]*$`)
	beforeTable   = regexp.MustCompile(`(?i)(^\s*\\d|\b(from|join|into|table))\s+$`)
)

// complete finds the names and keywords that start with the word before the cursor.
func complete(db *riffle.DB, line string, cursor int) (head string, words []string, tail string) {
	before := string([]rune(line)[:cursor])
	head = strings.TrimRightFunc(before, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' })
	word := before[len(head):]
	for _, candidate := range candidates(db, head, word) {
		if strings.HasPrefix(strings.ToLower(candidate), strings.ToLower(word)) {
			words = append(words, candidate)
		}
	}
	slices.Sort(words)
	return head, slices.Compact(words), line[len(before):]
}

// candidates lists what may follow head.
func candidates(db *riffle.DB, head, word string) []string {
	cat := db.Catalog()
	names := cat.Names()
	switch {
	case strings.TrimSpace(head) == `\`:
		return []string{"d", "format", "q", "rules", "timing"}
	case beforeSetting.MatchString(head):
		return settingNames(db)
	case beforeRule.MatchString(head):
		names = db.Optimizer().Tags()
		for _, rule := range db.Optimizer().Rules() {
			names = append(names, rule.Name)
		}
		return names
	case word == "" && !strings.HasSuffix(head, "."),
		beforeTable.MatchString(head) && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, strings.ToLower(word)) }):
		return names
	}
	for _, name := range cat.Names() {
		if table, ok := cat.Table(name); ok {
			for _, column := range table.Schema().Columns {
				names = append(names, column.Name)
			}
		}
	}
	if strings.HasSuffix(head, ".") {
		return names
	}
	for _, keyword := range sql.Keywords() {
		if word == strings.ToLower(word) {
			keyword = strings.ToLower(keyword)
		}
		names = append(names, keyword)
	}
	return append(names, cat.Functions().Names()...)
}

func settingNames(db *riffle.DB) (names []string) {
	if settings, err := db.Query(context.Background(), "SHOW ALL"); err == nil {
		for setting := range settings.Rows() {
			names = append(names, setting[0].Text())
		}
	}
	return names
}
