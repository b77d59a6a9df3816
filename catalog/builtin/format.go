package builtin

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
)

// specifier matches what follows a % in format: a position, a width and a letter.
var specifier = regexp.MustCompile(`^(?:([1-9]\d{0,5})\$)?(-?\d{1,5})?([sL])`)

// format fills in %s, %L and %%.
func format(args []types.Value, _ types.Type) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	var out strings.Builder
	for rest, position := printed(args[0]), 0; ; {
		before, after, found := strings.Cut(rest, "%")
		out.WriteString(before)
		if !found {
			return types.NewText(out.String()), nil
		}
		rest, found = strings.CutPrefix(after, "%")
		if found {
			out.WriteByte('%')
			continue
		}
		parts := specifier.FindStringSubmatch(after)
		if parts == nil {
			return types.Null, types.Errorf(types.FeatureNotSupported, "format supports only %%s and %%L, each with a position and a width, and %%%%")
		}
		// The pattern has only numbers that Atoi takes, and an absent width is 0.
		position++
		if parts[1] != "" {
			position, _ = strconv.Atoi(parts[1])
		}
		if position >= len(args) {
			return types.Null, invalid("too few arguments for format")
		}
		text := printed(args[position])
		if parts[3] == "L" {
			text = quoteNullable(args[position])
		}
		width, _ := strconv.Atoi(parts[2])
		fmt.Fprintf(&out, "%*s", width, text)
		rest = after[len(parts[0]):]
	}
}

func quoteNullable(v types.Value) string {
	if v.IsNull() {
		return "NULL"
	}
	return quoteLiteral(printed(v))
}

func quoteLiteral(text string) string {
	text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(text, `\`, `\\`)
	}
	return text
}
