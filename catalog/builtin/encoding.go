package builtin

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func encodingFunctions() []*catalog.Function {
	text, bytes, integer := types.Text, types.Bytes, types.Int32
	return []*catalog.Function{
		total("octet_length", func(args []types.Value) types.Value {
			return types.NewInt(int64(len(args[0].Text())))
		}, returns(integer, text), returns(integer, bytes)),
		total("bit_length", func(args []types.Value) types.Value {
			return types.NewInt(8 * int64(len(args[0].Text())))
		}, returns(types.Int64, text), returns(types.Int64, bytes)),
		total("ascii", func(args []types.Value) types.Value {
			first, _ := utf8.DecodeRuneInString(cmp.Or(args[0].Text(), "\x00"))
			return types.NewInt(int64(first))
		}, returns(integer, text)),
		partial("chr", chr, returns(text, types.Int64)),
		total("md5", func(args []types.Value) types.Value {
			sum := md5.Sum([]byte(args[0].Text()))
			return types.NewText(hex.EncodeToString(sum[:]))
		}, returns(text, text), returns(text, bytes)),
		total("sha256", func(args []types.Value) types.Value {
			sum := sha256.Sum256([]byte(args[0].Text()))
			return types.NewBytes(string(sum[:]))
		}, returns(bytes, bytes)),
		partial("encode", encode, returns(text, bytes, text)),
		partial("decode", decode, returns(bytes, text, text)),
		newTextMapping("quote_literal", quoteLiteral),
		{Name: "format", Resolve: variadicText(1), CalledOnNull: true, CanFail: true, Eval: format},
	}
}

func chr(args []types.Value) (types.Value, error) {
	if code := args[0].Int(); code > 0 && code <= unicode.MaxRune && utf8.ValidRune(rune(code)) {
		return types.NewText(string(rune(code))), nil
	}
	return invalid("%d is not the code of a character", args[0].Int())
}

func encode(args []types.Value) (types.Value, error) {
	switch data := []byte(args[0].Text()); strings.ToLower(args[1].Text()) {
	case "hex":
		return types.NewText(hex.EncodeToString(data)), nil
	case "base64":
		const lineBytes = 57 // 76 characters
		var text []byte
		for line := range slices.Chunk(data, lineBytes) {
			if text = base64.StdEncoding.AppendEncode(text, line); len(line) == lineBytes {
				text = append(text, '\n')
			}
		}
		return types.NewText(string(text)), nil
	}
	return invalid("unknown encoding %q: use hex or base64", args[1].Text())
}

func decode(args []types.Value) (types.Value, error) {
	decoder := hex.DecodeString
	switch strings.ToLower(args[1].Text()) {
	case "hex":
	case "base64":
		decoder = base64.StdEncoding.DecodeString
	default:
		return invalid("unknown encoding %q: use hex or base64", args[1].Text())
	}
	data, err := decoder(strings.Join(strings.Fields(args[0].Text()), ""))
	if err != nil {
		return invalid("the text is not valid %s", args[1].Text())
	}
	return types.NewBytes(string(data)), nil
}

func quoteLiteral(text string) string {
	text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(text, `\`, `\\`)
	}
	return text
}

// format fills in %s, %L and %%.
func format(args []types.Value, _ types.Type) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	var out strings.Builder
	for rest := printed(args[0]); ; rest = rest[1:] {
		before, after, found := strings.Cut(rest, "%")
		out.WriteString(before)
		switch rest = after; {
		case !found:
			return types.NewText(out.String()), nil
		case strings.HasPrefix(rest, "%"):
			out.WriteByte('%')
			continue
		case !strings.HasPrefix(rest, "s") && !strings.HasPrefix(rest, "L"):
			return types.Null, types.Errorf(types.FeatureNotSupported, "format supports only %%s, %%L and %%%%")
		case len(args) == 1:
			return invalid("too few arguments for format")
		}
		switch args = args[1:]; {
		case rest[0] == 's':
			out.WriteString(printed(args[0]))
		case args[0].IsNull():
			out.WriteString("NULL")
		default:
			out.WriteString(quoteLiteral(printed(args[0])))
		}
	}
}
