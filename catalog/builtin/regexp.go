package builtin

import (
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
		cache.function("regexp_like", func(p *pattern, args []types.Value) types.Value {
			return types.NewBool(p.matches(args[0].Text()))
		}, returns(types.Bool, text, text), returns(types.Bool, text, text, text)),
		positioned(cache.function("regexp_replace", regexpReplace,
			slices.Concat(optional(text, 3, text, text, text, text), optional(text, 4, text, text, text, bigint, bigint, text))...), 3, 1),
		cache.function("regexp_substring", firstGroup, returns(text, text, text)),
		positioned(cache.function("regexp_count", regexpCount, optional(types.Int32, 2, text, text, bigint, text)...), 2, 1),
		positioned(cache.function("regexp_substr", regexpSubstr, optional(text, 2, text, text, bigint, bigint, text, bigint)...), 2, 2),
		positioned(cache.function("regexp_instr", regexpInstr, optional(types.Int32, 2, text, text, bigint, bigint, bigint, text, bigint)...), 2, 2),
		partial("like_escape", likeEscape, returns(text, text, text)),
		partial("similar_to_escape", similarToRegexp, returns(text, text), returns(text, text, text)),
	}
}

// optional returns a signature for each prefix of params, from the least length up.
func optional(result types.Type, least int, params ...types.Type) (signatures []catalog.Signature) {
	for n := least; n <= len(params); n++ {
		signatures = append(signatures, returns(result, params[:n]...))
	}
	return signatures
}

// function defines one whose second argument is a pattern. Its flags are the text that follows any replacement.
func (c *patterns) function(name string, eval func(*pattern, []types.Value) types.Value, signatures ...catalog.Signature) *catalog.Function {
	firstOption := 2 + vector.Count(name == "regexp_replace")
	compile := func(args []types.Value) (*pattern, error) {
		flags := ""
		for _, arg := range args[firstOption:] {
			if arg.Kind() == types.KindText {
				flags = arg.Text()
			}
		}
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
		if constants[1].IsNull() || slices.ContainsFunc(constants[firstOption:], types.Value.IsNull) {
			return false
		}
		_, err := compile(constants)
		return err == nil
	}
	return f
}

// positioned makes f reject negative integer arguments, and 0 in a run of them that count from 1.
func positioned(f *catalog.Function, first, count int) *catalog.Function {
	eval, safeWith := f.Eval, f.SafeWith
	valid := func(args []types.Value) bool {
		for i := first; i < len(args); i++ {
			if args[i].Kind() != types.KindText && args[i].Int() < int64(vector.Count(i < first+count)) {
				return false
			}
		}
		return true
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
