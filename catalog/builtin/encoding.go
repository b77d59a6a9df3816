package builtin

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func encodingFunctions() []*catalog.Function {
	text, bytes := types.Text, types.Bytes
	sha := newDigest("sha256", sha256.New)
	sha.Spell = spelled(call("sha256"), "unhex(sha256({0}))", "unhex(sha2({0}, 256))")
	return []*catalog.Function{
		lifted(catalog.Function{Name: "ascii", Resolve: takes(types.Int32, text), Spell: standard("ascii")}, lift.Total1(firstCode)),
		lifted(catalog.Function{Name: "chr", Resolve: takes(text, types.Int64), CanFail: true, Spell: spelled(call("chr"), call("chr"), "")}, lift.Append1(chr)),
		lifted(catalog.Function{
			Name: "md5", Resolve: Overloads(returns(text, text), returns(text, bytes)), Cost: digestCost, Spell: standard("md5"),
		}, lift.Append1(md5Text)),
		newDigest("sha224", sha256.New224), sha, newDigest("sha384", sha512.New384), newDigest("sha512", sha512.New),
		lifted(catalog.Function{Name: "encode", Resolve: takes(text, bytes, text), CanFail: true, Spell: onlyPostgreSQL("encode")}, lift.Append2(encode)),
		lifted(catalog.Function{Name: "decode", Resolve: takes(bytes, text, text), CanFail: true, Spell: onlyPostgreSQL("decode")}, lift.Partial2(decode)),
		{
			Name: "gen_random_uuid", Resolve: takes(types.UUID), Eval: total(randomUUID), Kernel: randomUUIDs, Volatile: true,
			Spell: spelled(call("gen_random_uuid"), call("gen_random_uuid"), ""),
		},
		lifted(catalog.Function{Name: "quote_literal", Resolve: anyAsText, Spell: onlyPostgreSQL("quote_literal")}, lift.Total1(quoteLiteral)),
		quoteNullable, format,
		newNullCount("num_nulls", true), newNullCount("num_nonnulls", false),
	}
}

var anyAsText = unary(types.Text, func(arg types.Type) (catalog.Signature, bool) {
	return returns(types.Text, types.Text), types.CanCast(arg, types.Text)
})

func firstCode(text string) int64 {
	if text == "" {
		return 0
	}
	first, _ := utf8.DecodeRuneInString(text)
	return int64(first)
}

func md5Text(out []byte, text string) ([]byte, error) {
	sum := md5.Sum([]byte(text))
	return hex.AppendEncode(out, sum[:]), nil
}

// randomUUID gives one of version 4.
const uuidBytes = 16

// fillUUIDs makes some of version 4.
func fillUUIDs(bytes []byte) {
	_, _ = rand.Read(bytes) // it never fails
	for ; len(bytes) > 0; bytes = bytes[uuidBytes:] {
		bytes[6], bytes[8] = bytes[6]&0x0f|0x40, bytes[8]&0x3f|0x80
	}
}

func randomUUID([]types.Value) types.Value {
	var bytes [uuidBytes]byte
	fillUUIDs(bytes[:])
	return types.NewUUID(bytes)
}

func randomUUIDs(c catalog.Call) catalog.Kernel {
	if c.Rows == nil {
		return nil
	}
	var out vector.Buffer
	return func([]*vector.Vector) *vector.Vector {
		extents, bytes := vector.Reserve[vector.Extent](&out, types.UUID, vector.Extents, c.Rows()), make([]byte, c.Rows()*uuidBytes)
		fillUUIDs(bytes)
		for i := range extents {
			extents[i] = vector.NewExtent(i*uuidBytes, uuidBytes)
		}
		return out.FinishExtents(bytes, nil)
	}
}

func newDigest(name string, start func() hash.Hash) *catalog.Function {
	f := catalog.Function{Name: name, Resolve: takes(types.Bytes, types.Bytes), Cost: digestCost, Spell: onlyPostgreSQL(name)}
	return planned(f, func(catalog.Call) (lift.Form, error) {
		digest, input := start(), []byte(nil)
		return lift.Append1(func(out []byte, text string) ([]byte, error) {
			input = append(input[:0], text...)
			digest.Reset()
			digest.Write(input)
			return digest.Sum(out), nil
		}), nil
	})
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
		Kernel: func(catalog.Call) catalog.Kernel {
			var out vector.Buffer
			return func(args []*vector.Vector) *vector.Vector {
				counts := vector.Reserve[int32](&out, types.Int32, vector.Int32, args[0].Len())
				clear(counts)
				for _, arg := range args {
					for row := range counts {
						counts[row] += int32(vector.Count(arg.IsNull(row) == null))
					}
				}
				return out.FinishInts(0, int64(len(args)), nil)
			}
		},
	}
}

func chr(out []byte, code int64) ([]byte, error) {
	if code > 0 && code <= unicode.MaxRune && utf8.ValidRune(rune(code)) {
		return utf8.AppendRune(out, rune(code)), nil
	}
	return out, invalid("%d is not the code of a character", code)
}

func encode(out []byte, data, encoding string) ([]byte, error) {
	switch strings.ToLower(encoding) {
	case "hex":
		return hex.AppendEncode(out, []byte(data)), nil
	case "base64":
		const lineBytes = 57 // 76 characters
		for ; len(data) >= lineBytes; data = data[lineBytes:] {
			out = append(base64.StdEncoding.AppendEncode(out, []byte(data[:lineBytes])), '\n')
		}
		return base64.StdEncoding.AppendEncode(out, []byte(data)), nil
	case "escape":
		for _, b := range []byte(data) {
			switch {
			case b == 0 || b >= utf8.RuneSelf:
				out = append(out, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
			case b == '\\':
				out = append(out, b, b)
			default:
				out = append(out, b)
			}
		}
		return out, nil
	}
	return out, unknownEncoding(encoding)
}

func unknownEncoding(name string) error {
	return invalid("unknown encoding %q: use hex, base64 or escape", name)
}

func decode(text, encoding string) (string, error) {
	switch strings.ToLower(encoding) {
	case "hex":
		data, err := types.Parse(`\x`+text, types.Bytes)
		return data.Text(), err
	case "escape":
		if !strings.HasPrefix(text, `\x`) {
			data, err := types.Parse(text, types.Bytes)
			return data.Text(), err
		}
	case "base64":
		if data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil {
			return string(data), nil
		}
	default:
		return "", unknownEncoding(encoding)
	}
	return "", invalid("the text is not valid %s", encoding)
}
