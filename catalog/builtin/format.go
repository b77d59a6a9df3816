package builtin

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// specifier matches what follows a % in format: a position, a width and a letter.
var specifier = regexp.MustCompile(`^(?:([1-9]\d{0,5})\$)?(-?\d{1,5})?([sL])`)

// formatPiece is some text, and then, unless its position is 0, an argument.
type formatPiece struct {
	text            string
	position, width int
	quoted          bool
}

// parseFormat reads %s, %L and %% in the template of a call with that many arguments.
func parseFormat(template string, args int) (pieces []formatPiece, err error) {
	for position := 0; ; {
		before, after, found := strings.Cut(template, "%")
		if !found {
			return append(pieces, formatPiece{text: before}), nil
		}
		template, found = strings.CutPrefix(after, "%")
		if found {
			pieces = append(pieces, formatPiece{text: before + "%"})
			continue
		}
		parts := specifier.FindStringSubmatch(after)
		if parts == nil {
			return nil, types.Errorf(types.FeatureNotSupported, "format supports only %%s and %%L, each with a position and a width, and %%%%")
		}
		// The pattern has only numbers that Atoi takes, and an absent width is 0.
		position++
		if parts[1] != "" {
			position, _ = strconv.Atoi(parts[1])
		}
		if position >= args {
			return nil, invalid("too few arguments for format")
		}
		width, _ := strconv.Atoi(parts[2])
		pieces, template = append(pieces, formatPiece{before, position, width, parts[3] == "L"}), after[len(parts[0]):]
	}
}

// appendFormatted takes what gives the text of an argument, or reports that it is NULL.
func appendFormatted(out []byte, pieces []formatPiece, arg func(position int) (text string, null bool)) []byte {
	for _, piece := range pieces {
		out = append(out, piece.text...)
		if piece.position == 0 {
			continue
		}
		text, null := arg(piece.position)
		if piece.quoted && null {
			text = "NULL"
		} else if piece.quoted {
			text = quoteLiteral(text)
		}
		lacking := 0
		if piece.width != 0 {
			lacking = max(max(piece.width, -piece.width)-int(characters(text)), 0)
		}
		if piece.width < 0 {
			out, text = append(out, text...), ""
		}
		out = append(appendRepeated(out, " ", lacking), text...)
	}
	return out
}

func formatRow(pieces []formatPiece, args []types.Value) types.Value {
	return types.NewText(string(appendFormatted(nil, pieces, func(i int) (string, bool) { return printed(args[i]), args[i].IsNull() })))
}

func formatKernel(pieces []formatPiece) catalog.Kernel {
	var out lift.Texts
	return func(args []*vector.Vector) *vector.Vector {
		out.Start(types.Text, args[0].Len())
		for row := range args[0].Len() {
			out.Set(int32(row), appendFormatted(out.Bytes(), pieces, func(i int) (string, bool) {
				if args[i].IsNull(row) {
					return "", true
				}
				return printedRow(args[i], row), false
			}))
		}
		return out.Finish(nil)
	}
}

var format = &catalog.Function{
	Name: "format", Length: formatLength, Resolve: variadicText(1), CalledOnNull: true, CanFail: true, Cost: copyingCost, Spell: onlyPostgreSQL("format"),
	Eval: partial(func(args []types.Value) (types.Value, error) {
		pieces, err := parseFormat(printed(args[0]), len(args))
		if err != nil || args[0].IsNull() {
			return types.Null, err
		}
		return formatRow(pieces, args), nil
	}),
	Kernel: func(c catalog.Call) catalog.Kernel {
		pieces, err := parseFormat(printed(c.Constants[0]), len(c.Params))
		if err != nil || c.Constants[0].IsNull() {
			return nil
		}
		return formatKernel(pieces)
	},
}

// quoteNullable is format with the template %L.
var quoteNullable = &catalog.Function{
	Name: "quote_nullable", Resolve: anyAsText, CalledOnNull: true, Cost: copyingCost, Spell: onlyPostgreSQL("quote_nullable"),
	Eval: total(func(args []types.Value) types.Value { return formatRow(oneLiteral, []types.Value{types.Null, args[0]}) }),
	Kernel: func(catalog.Call) catalog.Kernel {
		kernel := formatKernel(oneLiteral)
		return func(args []*vector.Vector) *vector.Vector { return kernel([]*vector.Vector{args[0], args[0]}) }
	},
}

var oneLiteral = []formatPiece{{position: 1, quoted: true}}

func quoteLiteral(text string) string {
	text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(text, `\`, `\\`)
	}
	return text
}
