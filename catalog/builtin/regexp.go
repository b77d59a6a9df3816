package builtin

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// patternSlots is how many compiled patterns one set of functions remembers.
const patternSlots = 64

// patterns remembers compiled regular expressions, since a query gives the same one for every row.
type patterns struct {
	slots [patternSlots]atomic.Pointer[pattern]
}

type pattern struct {
	*regexp.Regexp
	text, flags string
	// automaton is built once the pattern has had warmUses uses.
	automaton atomic.Pointer[automaton]
	uses      atomic.Int32
}

const warmUses = 500

// matches reports whether text has a match.
func (p *pattern) matches(text string) bool {
	if a := p.automaton.Load(); a != nil {
		if matched, known := a.matches(text); known {
			return matched
		}
	} else if p.uses.Load() < warmUses && p.uses.Add(1) == warmUses {
		p.automaton.Store(newAutomaton(p.String()))
	}
	return p.MatchString(text)
}

func regexpFunctions() []*catalog.Function {
	text, bigint, cache := types.Text, types.Int64, &patterns{}
	return []*catalog.Function{
		cache.function("regexp_like", 2, func(p *pattern, args []types.Value) types.Value {
			return types.NewBool(p.matches(args[0].Text()))
		}, returns(types.Bool, text, text), returns(types.Bool, text, text, text)),
		cache.function("regexp_replace", 3, regexpReplace, returns(text, text, text, text), returns(text, text, text, text, text)),
		cache.function("regexp_substring", 2, firstGroup, returns(text, text, text)),
		countsFromOne(cache.function("regexp_count", 3, regexpCount,
			returns(types.Int32, text, text), returns(types.Int32, text, text, bigint), returns(types.Int32, text, text, bigint, text))),
		countsFromOne(cache.function("regexp_substr", 4, regexpSubstr,
			returns(text, text, text), returns(text, text, text, bigint), returns(text, text, text, bigint, bigint),
			returns(text, text, text, bigint, bigint, text))),
		partial("like_escape", likeEscape, returns(text, text, text)),
		partial("similar_to_escape", similarToRegexp, returns(text, text), returns(text, text, text)),
	}
}

// function defines one whose second argument is a pattern, with optional flags at a given position.
func (c *patterns) function(name string, flagsAt int, eval func(*pattern, []types.Value) types.Value, signatures ...catalog.Signature) *catalog.Function {
	compile := func(args []types.Value) (*pattern, error) {
		flags := optionalText(args, flagsAt, "")
		if name != "regexp_replace" && strings.Contains(flags, "g") {
			return nil, types.Errorf(types.InvalidParameter, "%s does not take the flag g", name)
		}
		return c.compile(args[1].Text(), flags)
	}
	f := partial(name, func(args []types.Value) (types.Value, error) {
		p, err := compile(args)
		if err != nil {
			return types.Null, err
		}
		return eval(p, args), nil
	}, signatures...)
	f.SafeWith = func(constants []types.Value) bool {
		if constants[1].IsNull() || flagsAt < len(constants) && constants[flagsAt].IsNull() {
			return false
		}
		_, err := compile(constants)
		return err == nil
	}
	return f
}

// countsFromOne makes f reject integer arguments below 1.
func countsFromOne(f *catalog.Function) *catalog.Function {
	eval, safeWith := f.Eval, f.SafeWith
	valid := func(args []types.Value) bool {
		return !slices.ContainsFunc(args[1:], func(v types.Value) bool { return v.Kind() != types.KindText && v.Int() < 1 })
	}
	f.SafeWith = func(constants []types.Value) bool { return valid(constants) && safeWith(constants) }
	f.Eval = func(args []types.Value, result types.Type) (types.Value, error) {
		if !valid(args) {
			return invalid("%s's positions count from 1", f.Name)
		}
		return eval(args, result)
	}
	return f
}

func (c *patterns) compile(text, flags string) (*pattern, error) {
	slot := &c.slots[(vector.HashText(text)+uint64(len(flags)))%patternSlots]
	if p := slot.Load(); p != nil && p.text == text && p.flags == flags {
		return p, nil
	}
	caseMode, lineMode := "", "s"
	for _, flag := range flags {
		switch flag {
		case 'i':
			caseMode = "i"
		case 'c':
			caseMode = ""
		case 'n', 'm':
			lineMode = "m"
		case 's':
			lineMode = "s"
		case 'g':
		default:
			return nil, types.Errorf(types.InvalidParameter, "unknown regular expression flag %q: use g, i, c, n or s", flag)
		}
	}
	source, lazy := translatePattern(text)
	compiled, err := regexp.Compile("(?" + caseMode + lineMode + ")" + source)
	if err != nil {
		return nil, types.Errorf(types.InvalidParameter, "invalid regular expression %q: %s", text, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	if !lazy {
		compiled.Longest() // as in POSIX
	}
	// The arguments may point into a vector that is reused.
	p := &pattern{Regexp: compiled, text: strings.Clone(text), flags: strings.Clone(flags)}
	slot.Store(p)
	return p, nil
}

// translatePattern respells PostgreSQL's escapes for Go, and reports whether any quantifier is lazy.
func translatePattern(text string) (source string, lazy bool) {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			lazy = lazy || strings.IndexByte("*+?}", text[i]) >= 0 && strings.HasPrefix(text[i+1:], "?")
			out.WriteByte(text[i])
			continue
		}
		out.WriteByte('\\')
		i++
		if at := strings.IndexByte("ymMYZ", text[i]); at >= 0 {
			out.WriteByte("bbbBz"[at])
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String(), lazy
}

func regexpReplace(p *pattern, args []types.Value) types.Value {
	text, replacement, count := args[0].Text(), args[2].Text(), 1
	if strings.Contains(p.flags, "g") {
		count = -1
	}
	var out strings.Builder
	done := 0
	for _, match := range p.FindAllStringSubmatchIndex(text, count) {
		out.WriteString(text[done:match[0]])
		expand(&out, replacement, text, match)
		done = match[1]
	}
	out.WriteString(text[done:])
	return types.NewText(out.String())
}

// expand writes a replacement, in which \1 to \9 are groups and \& is the whole match.
func expand(out *strings.Builder, replacement, text string, match []int) {
	for i := 0; i < len(replacement); i++ {
		group := -1
		if replacement[i] == '\\' && i+1 < len(replacement) {
			if group = strings.IndexByte("&123456789", replacement[i+1]); group >= 0 || replacement[i+1] == '\\' {
				i++
			}
		}
		if group < 0 {
			out.WriteByte(replacement[i])
		} else if 2*group < len(match) && match[2*group] >= 0 {
			out.WriteString(text[match[2*group]:match[2*group+1]])
		}
	}
}

// firstGroup is SUBSTRING(text FROM pattern): the first group, or the match when there is no group.
func firstGroup(p *pattern, args []types.Value) types.Value {
	text, group := args[0].Text(), min(p.NumSubexp(), 1)
	match := p.FindStringSubmatchIndex(text)
	if match == nil || match[2*group] < 0 {
		return types.Null
	}
	return types.NewText(text[match[2*group]:match[2*group+1]])
}

// fromStart returns the text from the optional position in the third argument.
func fromStart(args []types.Value) string {
	if len(args) < 3 {
		return args[0].Text()
	}
	return skipCharacters(args[0].Text(), args[2].Int()-1)
}

func regexpCount(p *pattern, args []types.Value) types.Value {
	return types.NewInt(int64(len(p.FindAllStringIndex(fromStart(args), -1))))
}

func regexpSubstr(p *pattern, args []types.Value) types.Value {
	nth := 1
	if len(args) > 3 {
		nth = int(min(args[3].Int(), math.MaxInt32))
	}
	if matches := p.FindAllString(fromStart(args), nth); len(matches) == nth {
		return types.NewText(matches[nth-1])
	}
	return types.Null
}
