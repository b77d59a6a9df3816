package builtin

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/pattern"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// patternSlots is how many compiled patterns one set of functions remembers.
const patternSlots = 64

// patterns remembers compiled regular expressions, since a query gives the same one for every row.
type patterns struct {
	slots [patternSlots]atomic.Pointer[compiled]
}

type compiled struct {
	*pattern.Pattern
	text, flags string
}

func (c *patterns) compile(text, flags string) (*pattern.Pattern, error) {
	slot := &c.slots[(vector.HashText(text)+uint64(len(flags)))%patternSlots]
	if p := slot.Load(); p != nil && p.text == text && p.flags == flags {
		return p.Pattern, nil
	}
	// The arguments may point into a vector that is reused.
	text, flags = strings.Clone(text), strings.Clone(flags)
	p, err := pattern.Compile(text, strings.ReplaceAll(flags, "g", ""))
	if err == nil {
		slot.Store(&compiled{p, text, flags})
	}
	return p, err
}

// option is an argument that may follow a function's pattern.
type option uint8

const (
	replacementOption option = iota
	startOption
	// nthOption picks one match, and replacedOption also takes 0 for all.
	nthOption
	replacedOption
	endOption
	flagsOption
	groupOption
)

// search is a call's arguments, but for its text and replacement.
type search struct {
	*pattern.Pattern
	// start and nth count from 1. AtEnd is 1 to ask for the position after a match.
	start, nth, atEnd, group int
}

// regexpFunction is a function of a text, a pattern and then options, of which a call may give the first few.
type regexpFunction struct {
	name    string
	result  types.Type
	options []option
	form    func(*searcher) lift.Form
	cache   *patterns
}

func regexpFunctions() []*catalog.Function {
	text, cache := types.Text, &patterns{}
	define := func(name string, result types.Type, form func(*searcher) lift.Form, options ...option) *regexpFunction {
		return &regexpFunction{name: name, result: result, options: options, form: form, cache: cache}
	}
	like := define("regexp_like", types.Bool, regexpLike, flagsOption)
	matches := like.function()
	matches.Spell = like.spell
	substring := define("regexp_substring", text, firstGroup).function()
	substring.Spell = spelled("substring({0} FROM {1})", "", "")
	return []*catalog.Function{
		matches, substring,
		define("regexp_replace", text, regexpReplace, replacementOption, startOption, replacedOption, flagsOption).function(),
		define("regexp_count", types.Int32, regexpCount, startOption, flagsOption).function(),
		define("regexp_substr", text, regexpSubstr, startOption, nthOption, flagsOption, groupOption).function(),
		define("regexp_instr", types.Int32, regexpInstr, startOption, nthOption, endOption, flagsOption, groupOption).function(),
		lifted(catalog.Function{Name: "like_escape", Resolve: takes(text, text, text), CanFail: true, Spell: onlyPostgreSQL("like_escape")}, lift.Append2(likeEscape)),
		planned(catalog.Function{
			Name: "similar_to_escape", Resolve: Overloads(optional(text, 1, text, text)...), CanFail: true, Spell: onlyPostgreSQL("similar_to_escape"),
		}, byArity(1, lift.Partial1(func(written string) (string, error) { return similarToRegexp(written, `\`) }), lift.Partial2(similarToRegexp))),
	}
}

func (f *regexpFunction) replaces() bool { return slices.Contains(f.options, replacementOption) }

func (f *regexpFunction) function() *catalog.Function {
	params := []types.Type{types.Text, types.Text}
	for _, o := range f.options {
		if o == replacementOption || o == flagsOption {
			params = append(params, types.Text)
		} else {
			params = append(params, types.Int64)
		}
	}
	signatures := optional(f.result, 2, params...)
	if f.replaces() {
		// The flags may also come straight after the replacement.
		signatures = append(optional(f.result, 3, types.Text, types.Text, types.Text, types.Text), signatures[2:]...)
	}
	function := &catalog.Function{
		Name: f.name, Resolve: Overloads(signatures...), Eval: f.run, Kernel: f.kernel, Cost: patternCost, Spell: onlyPostgreSQL(f.name), CanFail: true,
		SafeWith: func(constants []types.Value) bool {
			_, ok := f.constantSearch(constants)
			return ok
		},
	}
	if f.replaces() {
		function.Length = f.replacedLength
	}
	return function
}

func (f *regexpFunction) run(args []types.Value, result types.Type) (types.Value, error) {
	s, err := f.read(args)
	if err != nil {
		return types.Null, err
	}
	m := s.Matcher()
	defer m.Release()
	return f.form(&searcher{s, m}).Eval(args, result)
}

// constantSearch returns a call's arguments, if all that could be wrong are constants and are not.
func (f *regexpFunction) constantSearch(constants []types.Value) (search, bool) {
	if constants[1].IsNull() || slices.ContainsFunc(constants[2+vector.Count(f.replaces()):], types.Value.IsNull) {
		return search{}, false
	}
	s, err := f.read(constants)
	return s, err == nil
}

func (f *regexpFunction) read(args []types.Value) (s search, err error) {
	s = search{start: 1, nth: 1}
	flags, hasNth := "", false
	for i, arg := range args[2:] {
		n, least, most := int(min(arg.Int(), math.MaxInt32)), 0, math.MaxInt32
		switch o := f.options[i]; {
		case o == replacementOption:
		case arg.Kind() == types.KindText:
			flags = arg.Text()
		case o == startOption:
			s.start, least = n, 1
		case o == nthOption || o == replacedOption:
			s.nth, least, hasNth = n, vector.Count(o == nthOption), true
		case o == endOption:
			s.atEnd, most = n, 1
		default:
			s.group = n
		}
		if n < least || n > most {
			return s, types.Errorf(types.InvalidParameter, "argument %d of %s cannot be %d", i+3, f.name, n)
		}
	}
	if strings.Contains(flags, "g") && !hasNth {
		s.nth = 0
	}
	if strings.Contains(flags, "g") && !f.replaces() {
		return s, types.Errorf(types.InvalidParameter, "%s does not take the flag g", f.name)
	}
	s.Pattern, err = f.cache.compile(args[1].Text(), flags)
	return s, err
}

func (f *regexpFunction) kernel(c catalog.Call) catalog.Kernel {
	s, ok := f.constantSearch(c.Constants)
	if !ok {
		return nil
	}
	return f.form(&searcher{s, s.Matcher()}).Kernel(c)
}

// spell is that of regexp_like. The other systems read patterns in their own ways, so one goes there only as a constant, translated.
func (f *regexpFunction) spell(c catalog.Call) types.Spellings {
	out := spellings(call(f.name), "", "")
	if len(c.Params) == 2 {
		out.PostgreSQL = "({0} ~ {1})"
	}
	s, ok := f.constantSearch(c.Constants)
	if !ok {
		return out
	}
	if text, ok := s.Translate(pattern.RE2); ok {
		out.DuckDB = "regexp_matches({0}, {" + strconv.Quote(text) + "})"
	}
	if text, ok := s.Translate(pattern.Java); ok {
		out.Spark = "regexp_like({0}, {" + strconv.Quote(text) + "})"
	}
	return out
}
