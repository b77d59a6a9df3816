package builtin

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func encodingFunctions() []*catalog.Function {
	text, bytes := types.Text, types.Bytes
	sha := newDigest("sha256", sha256.New)
	sha.Spell = spelled(call("sha256"), "unhex(sha256({0}))", "unhex(sha2({0}, 256))")
	return []*catalog.Function{
		{Name: "ascii", Resolve: takes(types.Int32, text), Eval: total(firstCode), Spell: standard("ascii")},
		{Name: "chr", Resolve: takes(text, types.Int64), Eval: partial(chr), CanFail: true, Spell: spelled(call("chr"), call("chr"), "")},
		{Name: "md5", Resolve: Overloads(returns(text, text), returns(text, bytes)), Eval: total(md5Text), Cost: digestCost, Spell: standard("md5")},
		newDigest("sha224", sha256.New224), sha, newDigest("sha384", sha512.New384), newDigest("sha512", sha512.New),
		{Name: "encode", Resolve: takes(text, bytes, text), Eval: partial(encode), CanFail: true, Spell: onlyPostgreSQL("encode")},
		{Name: "decode", Resolve: takes(bytes, text, text), Eval: partial(decode), CanFail: true, Spell: onlyPostgreSQL("decode")},
		{
			Name: "gen_random_uuid", Resolve: takes(types.UUID), Eval: total(randomUUID), Volatile: true,
			Spell: spelled(call("gen_random_uuid"), call("gen_random_uuid"), ""),
		},
		{
			Name: "quote_literal", Resolve: anyAsText, Spell: onlyPostgreSQL("quote_literal"),
			Eval: total(func(args []types.Value) types.Value { return types.NewText(quoteLiteral(args[0].Text())) }),
		},
		{
			Name: "quote_nullable", Resolve: anyAsText, CalledOnNull: true, Spell: onlyPostgreSQL("quote_nullable"),
			Eval: total(func(args []types.Value) types.Value { return types.NewText(quoteNullable(args[0])) }),
		},
		newNullCount("num_nulls", true), newNullCount("num_nonnulls", false),
		{Name: "format", Resolve: variadicText(1), Eval: format, CalledOnNull: true, CanFail: true, Cost: templateCost, Spell: onlyPostgreSQL("format")},
	}
}

var anyAsText = unary(types.Text, func(arg types.Type) (catalog.Signature, bool) {
	return returns(types.Text, types.Text), types.CanCast(arg, types.Text)
})

func firstCode(args []types.Value) types.Value {
	first, _ := utf8.DecodeRuneInString(cmp.Or(args[0].Text(), "\x00"))
	return types.NewInt(int64(first))
}

func md5Text(args []types.Value) types.Value {
	sum := md5.Sum([]byte(args[0].Text()))
	return types.NewText(hex.EncodeToString(sum[:]))
}

// randomUUID gives one of version 4.
func randomUUID([]types.Value) types.Value {
	var bytes [16]byte
	_, _ = rand.Read(bytes[:]) // it never fails
	bytes[6], bytes[8] = bytes[6]&0x0f|0x40, bytes[8]&0x3f|0x80
	return types.NewUUID(bytes)
}

func newDigest(name string, start func() hash.Hash) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: takes(types.Bytes, types.Bytes), Cost: digestCost, Spell: onlyPostgreSQL(name),
		Eval: total(func(args []types.Value) types.Value {
			digest := start()
			digest.Write([]byte(args[0].Text()))
			return types.NewBytes(string(digest.Sum(nil)))
		}),
	}
}

func newNullCount(name string, null bool) *catalog.Function {
	return &catalog.Function{
		Name: name, CalledOnNull: true, Spell: spelled(name+"({*})", "", ""),
		Resolve: func(args []types.Type) (catalog.Signature, bool) { return returns(types.Int32, args...), len(args) > 0 },
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			count := 0
			for _, arg := range args {
				count += vector.Count(arg.IsNull() == null)
			}
			return types.NewInt(int64(count)), nil
		},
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
			text = base64.StdEncoding.AppendEncode(text, line)
			if len(line) == lineBytes {
				text = append(text, '\n')
			}
		}
		return types.NewText(string(text)), nil
	case "escape":
		var text []byte
		for _, b := range data {
			switch {
			case b == 0 || b >= utf8.RuneSelf:
				text = fmt.Appendf(text, `\%03o`, b)
			case b == '\\':
				text = append(text, b, b)
			default:
				text = append(text, b)
			}
		}
		return types.NewText(string(text)), nil
	}
	return invalid("unknown encoding %q: use hex, base64 or escape", args[1].Text())
}

func decode(args []types.Value) (types.Value, error) {
	text := args[0].Text()
	switch strings.ToLower(args[1].Text()) {
	case "hex":
		return types.Parse(`\x`+text, types.Bytes)
	case "escape":
		if strings.HasPrefix(text, `\x`) {
			return invalid("the text is not valid %s", args[1].Text())
		}
		return types.Parse(text, types.Bytes)
	case "base64":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		if err != nil {
			return invalid("the text is not valid %s", args[1].Text())
		}
		return types.NewBytes(string(data)), nil
	}
	return invalid("unknown encoding %q: use hex, base64 or escape", args[1].Text())
}
