package ruledsl

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	goparser "go/parser"
	"go/token"
	gotypes "go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const physicalPath = OperatorsPath + "/physical"

const helpers = `package pack

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

func split(c *memo.Context, conds operators.Conds) (moved, kept operators.Conds) { return nil, conds }

func inputsOf(g *memo.Group) []*memo.Group { return nil }

type names []string
`

// newChecker returns a function that parses and checks a file beside the helpers.
func newChecker(t testing.TB) func(source string) error {
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}|{{.Export}}|{{.Dir}}", MemoPath, physicalPath).Output()
	require.NoError(t, err)
	exports, dirs := map[string]string{}, map[string]string{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		exports[fields[0]], dirs[fields[0]] = fields[1], fields[2]
	}
	files := token.NewFileSet()
	compiled := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	parsed, err := goparser.ParseFile(files, "pack.go", helpers, 0)
	require.NoError(t, err)
	own, err := (&gotypes.Config{Importer: compiled}).Check("pack", files, []*ast.File{parsed}, nil)
	require.NoError(t, err)

	loaded := map[string]*Package{}
	var load Importer
	load = func(path string) (*Package, error) {
		if loaded[path] != nil {
			return loaded[path], nil
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			return nil, errors.New("no such package")
		}
		loaded[path] = &Package{Go: pkg}
		names, err := filepath.Glob(filepath.Join(dirs[path], "*.rules"))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			source, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			file, err := Parse(name, source)
			if err != nil {
				return nil, err
			}
			loaded[path].Files = append(loaded[path].Files, file)
		}
		return loaded[path], CheckOperators(loaded[path], load)
	}
	return func(source string) error {
		file, err := Parse("test.rules", []byte(source))
		if err != nil {
			return err
		}
		pkg := &Package{Go: own, Files: []*File{file}}
		if err := CheckOperators(pkg, load); err != nil {
			return err
		}
		return CheckRules(pkg, load)
	}
}

const (
	head    = "version 2\nimport \"" + physicalPath + "\"\n"
	filter  = "normalize R\nmatch Filter(input, conds)\n"
	example = "\nexample \"SELECT 1\""
)

// Each case has a § where its mistake is.
var mistakes = []struct{ source, message string }{
	{"normalize R\nmatch §Filtr(input, _)\nyield input" + example, "unknown operator Filtr; did you mean Filter?"},
	{filter + "yield §Filtre(input, conds)" + example, "unknown operator or function Filtre; did you mean Filter?"},
	{"normalize R\nmatch §other.Filter(input, _)\nyield input" + example, "package other is not imported"},
	{"import §\"nowhere\"\n" + filter + "yield input" + example, "cannot import nowhere"},

	{"normalize R\nmatch Filter(§InnerJoin(left, right), _)\nyield left" + example, "InnerJoin has 3 fields (left, right, on), and the pattern has 2"},
	{filter + "yield §Filter(input)" + example, "Filter takes 2 arguments (input, conds), and has 1"},
	{filter + "let a, b = §split(conds, input)\nyield input" + example, "split takes 1 arguments (conds), and has 2"},
	{filter + "let §a = split(conds)\nyield Filter(input, a)" + example, "let binds 1 names, and the expression gives 2 values"},
	{filter + "yield Filter(input, §split(conds))" + example, "this call gives 2 values where one is needed"},
	{filter + "yield §Filter(input, conds...)" + example, "Filter is not variadic"},

	{filter + "yield Filter(§conds, input)" + example, "Filter's input must be a Rel, and this is a Conds"},
	{filter + "when §conds\nyield input" + example, "a guard must be a bool, and this is a Conds"},
	{filter + "yield §conds" + example, "the result must be a Rel, and this is a Conds"},
	{filter + "when input §== 1\nyield input" + example, "== cannot combine"},
	{filter + "when §!conds\nyield input" + example, "! does not apply to a Conds"},
	{filter + "when conds.§Emty()\nyield input" + example, "Conds has no field or method Emty; did you mean Empty?"},
	{filter + "each x in §input\nyield input" + example, "each needs a list, and this is a Rel"},
	{filter + "yield §input[0]" + example, "only a list can be indexed"},
	{"normalize R\nmatch Filter(§Not(x), _)\nyield x" + example, "Not is a *Scalar, and cannot match a Rel"},
	{"normalize R\nmatch (Filter | §Project)(input, _)\nyield input" + example, "alternatives need a class in common or the same fields"},
	{"normalize R\nmatch (Filter | §Filter)(input, _)\nyield input" + example, "Filter is listed twice"},

	{filter + "yield §inptu" + example, "unbound name inptu; did you mean input?"},
	{filter + "when §moved.Empty()\nlet moved, _ = split(conds)\nyield input" + example, "unbound name moved"},
	{"normalize R\nmatch InnerJoin(side, §side, _)\nyield side" + example, "side is already bound"},
	{"normalize R\nmatch Filter(§query, _)\nyield query" + example, "query cannot be bound"},
	{filter + "let §a, b = split(conds)\nyield input" + example, "a is never used"},
	{"normalize R\nmatch f: Filter(_, _)\nyield §f" + example, "f is being replaced"},

	{"normalize §R\nmatch Filter(input, _)\nyield input", "R needs an example"},
	{filter + "yield input" + example + "\nnormalize §R\nmatch Filter(input, _)\nyield input" + example, "R is already declared at test.rules:3:11"},
	{filter + "yield §physical.Filter(input, conds)" + example, "Filter is physical"},
	{"implement R\nmatch Filter(input, _)\nyield §input" + example, "an implement rule must yield a physical operator"},
	{"explore R\nmatch §Not(Not(x))\nyield x" + example, "only a normalize rule can match one"},
	{"normalize R\nmatch JoinLike(l, r, on)\nyield §JoinLike(r, l, on)" + example, "JoinLike is a class"},
	{"enforce R\nmatch input needs cols: §ColSet\nyield physical.Sort(input, nil)" + example, "ColSet does not implement operators.Property"},

	{"logical Op(input Rel, on §Cond)", "unknown type Cond; did you mean Conds?"},
	{"logical Op(input Rel, list §names)", "must be a plain comparable type or implement operators.Field"},
	{"logical Op(§inputs ...Rel, on Conds)", "only the last field can be variadic"},
	{"logical Op(left Rel, right Rel) is §JoinLike", "Op must start with the fields of JoinLike"},
	{"logical §op(input Rel)", "must start with a capital letter"},
	{"scalar §Op(arg Scalar)", "only package operators declares scalars"},

	{filter + "yield Limit(input, §cuont = 1)" + example, "Limit has no field cuont; did you mean count?"},
	{filter + "yield Limit(input, nil, 1, §count = 1)" + example, "the field count is given twice"},
	{filter + "yield Limit(input, count = 1, §0)" + example, "the others need their names too"},
	{filter + "yield §Limit(input, offset = 1)" + example, "Limit needs its field count"},
	{filter + "yield Limit(input, count = §conds)" + example, "Limit's count must be a int64"},
	{filter + "let a, b = split(§conds = conds)\nyield input" + example, "a function's arguments cannot be named"},
	{"normalize R\nmatch Limit(input, §size = n, ...)\nyield input" + example, "Limit has no field size"},
	{"normalize R\nmatch §Limit(input, offset = n)\nyield input" + example, "Limit has 4 fields"},
	{"normalize R\nmatch Limit(..., §n)", "nothing can follow ..."},
	{"normalize R\nmatch (SemiJoin | §ExistenceJoin)(l, _, _)\nyield l" + example, "SemiJoin is listed twice"},
	{"logical Op(input Rel = §nil)", "only an operator's field that is no input can have a default"},
	{"logical Op(input Rel, n int = §\"one\")", "the default of n must be a int"},
	{"logical Op(input Rel, on Conds = §NewConds())", "must be a literal, nil or an exported constant"},
	{"class C = Filter | §physical.Sort", "is no logical operator"},
	{"class C = Filter | §C", "must be declared before"},
	{"logical Op(left Rel, right Rel, on Conds) is §AnyJoin", "lists its members"},

	{"normalize R\n§yield input", `expected "match", found "yield"`},
	{"normalize R\nmatch Filter(input §conds)", `expected "," or ")", found "conds"`},
	{"normalize R\nmatch Filter(§type, _)", "which Go reserves"},
	{filter + "yield input\nexample §\"SELECT", "string literal not terminated"},
	{filter + "let a, b = input§, conds", "write another let for the next"},
	{"§rule R", "expected import, an operator"},
}

func TestAMistakeIsReportedAtItsLineAndColumn(t *testing.T) {
	check := newChecker(t)
	require.NoError(t, check(head+filter+"let moved, kept = split(conds)\nyield Filter(Filter(input, moved), kept)"+example))
	for _, c := range mistakes {
		before, after, _ := strings.Cut(head+c.source, "§")
		place := fmt.Sprintf("test.rules:%d:%d: ", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"))
		var mistake *Error
		if assert.ErrorAs(t, check(before+after), &mistake, c.source) {
			assert.True(t, strings.HasPrefix(mistake.Error(), place), "%v\nshould be at %s", mistake, place)
			assert.Contains(t, mistake.Message, c.message)
		}
	}
}

func TestEveryWrongRuleIsReported(t *testing.T) {
	err := newChecker(t)(head + filter + "yield one" + example + "\nnormalize S match Filter(_, _) yield two" + example)
	assert.ErrorContains(t, err, "unbound name one")
	assert.ErrorContains(t, err, "unbound name two")
}

func TestAFileStatesAVersionThatIsKnown(t *testing.T) {
	_, err := Parse("test.rules", []byte("logical Op()"))
	assert.ErrorContains(t, err, `test.rules:1:1: a .rules file starts with "version 2"`)
	_, err = Parse("test.rules", []byte("version 3"))
	assert.ErrorContains(t, err, "test.rules:1:9: unknown language version")
}

func TestNewerSyntaxNamesTheVersionThatItNeeds(t *testing.T) {
	for _, source := range []string{
		"logical Op(n int = 1)", "class C = A | B", "normalize R match A(x = y)", "normalize R match A(x, ...)", "normalize R match A(x) yield A(y = x)",
	} {
		_, err := Parse("test.rules", []byte("version 1 "+source))
		assert.ErrorContains(t, err, `needs "version 2"`, source)
	}
}

func TestDeepNestingIsAnError(t *testing.T) {
	_, err := Parse("test.rules", []byte(head+filter+"yield "+strings.Repeat("(", 100_000)))
	assert.ErrorContains(t, err, "nested more than 200 deep")
}

func TestNoChangeOfOneWordPanics(t *testing.T) {
	check := newChecker(t)
	words := strings.Fields(`explore R [ tag ] match j : ( InnerJoin | LeftJoin ) ( Filter ( input , conds ) , right , on )
		let moved , _ = split ( conds ) each c : Not ( x ) in on when len ( moved ) > 0 && ! c . Safe ( ) && j . Op != nil
		each Limit ( top , count = n , ... ) in inputsOf ( right ) yield j ( input , Limit ( top , count = n ) , NewConds ( x , moved [ 0 ] ) ) example "q"`)
	require.NoError(t, check(head+strings.Join(words, " ")))
	for i := range words {
		for _, other := range append([]string{"", "physical", "query", "JoinLike", "...", "names", "UnionAll"}, words...) {
			source := head + strings.Join(words[:i], " ") + " " + other + " " + strings.Join(words[i+1:], " ")
			require.NotPanics(t, func() { _ = check(source) }, source)
		}
	}
}
