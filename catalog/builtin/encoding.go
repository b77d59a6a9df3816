package builtin

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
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
		newDigest("sha224", sha256.New224), newDigest("sha256", sha256.New), newDigest("sha384", sha512.New384), newDigest("sha512", sha512.New),
		partial("encode", encode, returns(text, bytes, text)),
		partial("decode", decode, returns(bytes, text, text)),
		newTextMapping("quote_literal", quoteLiteral),
		{Name: "quote_nullable", Resolve: unary(text, func(types.Type) (catalog.Signature, bool) { return returns(text, text), true }), CalledOnNull: true,
			Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
				return types.NewText(quoteNullable(args[0])), nil
			}},
		newNullCount("num_nulls", true), newNullCount("num_nonnulls", false),
		{Name: "format", Resolve: variadicText(1), CalledOnNull: true, CanFail: true, Eval: format},
	}
}

func newDigest(name string, start func() hash.Hash) *catalog.Function {
	return total(name, func(args []types.Value) types.Value {
		digest := start()
		digest.Write([]byte(args[0].Text()))
		return types.NewBytes(string(digest.Sum(nil)))
	}, returns(types.Bytes, types.Bytes))
}

func newNullCount(name string, null bool) *catalog.Function {
	return &catalog.Function{
		Name: name, CalledOnNull: true,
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
