package sqlgen

import "strings"

// kindLetters names the kinds of expression, in their order, for the forms below.
const kindLetters = "idfseptvynczu"

// commonForms and rareForms list operators and functions by the kind of their result. In a form, @
// and a letter stand for an operand. None can fail but by overflow, and each means the same in
// PostgreSQL. The common ones are those that the engine has kernels for, or that rules look into.
// No table is ever changed.
var commonForms = [...][]string{
	intKind: {"(@i + @i)", "(@i - @i)", "(@i * @i)", "(@i % 3)", "(@i / 2)", "(- @i)", "abs(@i)", "length(@s)",
		"CAST(extract(month FROM @e) AS integer)", "(@e - @e)", "CAST(@i AS bigint)"},
	decimalKind:   {"(@d + @i)", "(@d - @d)", "(@d * @d)", "round(@d, 1)", "(@i * 0.5)"},
	floatKind:     {"(@f + @i)", "(@f * @f)", "CAST(@d / 4.0 AS float)", "CAST(@i AS float)"},
	textKind:      {"(@s || @s)", "upper(@s)", "substring(@s, 1, 1)", "CAST(@e AS text)"},
	dateKind:      {"(@e + 1)", "CAST(@e + INTERVAL '1 month' AS date)", "CAST(@t AS date)"},
	boolKind:      {"(@e < @t)", "(@e >= DATE '2020-01-30' + INTERVAL '36 hours')", "(@i < 1.5)", "(@i = 2.0)", "(@d > 1)", "(@i <= 3000000000)", "(@d < @n)", "(@t <= @z)"},
	timestampKind: {"(@t + @v)", "(@e - @v)", "date_trunc('month', @t)", "CAST(@e AS timestamp)"},
	intervalKind:  {"(@t - @t)", "(@v + @v)", "(- @v)"},
	bytesKind:     {"(@y || @y)"},
	// The digits of a quotient of numerics would depend on which of two equal operands a plan had kept.
	numericKind: {"(CAST(@i AS numeric) / 4)", "(@n + @n)", "(@n * 1.5)", "(@n - @i)", "CAST(@d AS numeric)"},
	timeKind:    {"CAST(@t AS time)", "(@c + @v)"},
	instantKind: {"(@z + @v)", "CAST(@t AS timestamptz)", "(@t AT TIME ZONE 'America/New_York')"},
	uuidKind:    {"CAST(md5(@s) AS uuid)"},
}

var rareForms = [...][]string{
	intKind: {"octet_length(@s)", "bit_length(@s)", "length(@y)", "ascii(@s)", "strpos(@s, @s)", "position('b' IN @s)", "regexp_count(@s, '[a-e]')",
		"mod(@i, 4)", "(@i / (-2))", "(@i % (-3))", "CAST(@p AS integer)", "CAST(@d AS bigint)", "CAST(@f AS bigint)", "(+ @i)",
		"(CAST(@i AS bigint) & 6)", "(CAST(@i AS bigint) | CAST(@i AS bigint))", "(CAST(@i AS bigint) # 3)", "(~ CAST(@i AS bigint))",
		"(CAST(@i AS bigint) >> 1)", "(length(@s) << 2)", "gcd(length(@s), 6)", "lcm(length(@s), 4)", "width_bucket(@f, 0, 4, 2)",
		"CAST(extract(year FROM @e) AS integer)", "CAST(extract(dow FROM @e) AS integer)", "CAST(extract(week FROM @e) AS integer)",
		"CAST(extract(quarter FROM @t) AS integer)", "CAST(extract(hour FROM @t) AS integer)", "CAST(extract(doy FROM @t) AS integer)"},
	decimalKind: {"round(@d)", "round(@d, -1)", "trunc(@d)", "trunc(@d, 1)", "floor(@d)", "ceil(@d)", "abs(@d)", "sign(@d)", "(- @d)", "(@d % 2)",
		"div(@d, 2)", "CAST(@d AS decimal(30,1))", "CAST(@i AS decimal(25,3))", "extract(second FROM @t)", "extract(epoch FROM @v)",
		"CAST(@n AS decimal(30,1))", "CAST(@d / 8 AS decimal(30,2))"},
	floatKind: {"(@f - @d)", "(@f / 2)", "(- @f)", "abs(@f)", "round(@f)", "floor(@f)", "ceil(@f)", "trunc(@f)", "sign(@f)", "sqrt(abs(CAST(@f AS float)))",
		"(CAST(@i AS float) ^ 2)", "CAST(@d AS float)", "date_part('day', @t)", "CAST(@i % 100 AS real)"},
	textKind: {"lower(@s)", "initcap(@s)", "concat(@s, @e, @s)", "concat_ws('-', @s, @s)", "substring(@s FROM 2)", "substr(@s, 0, 3)", "left(@s, 2)",
		"left(@s, -1)", "right(@s, 1)", "trim(@s)", "trim(LEADING 'a' FROM @s)", "rtrim(@s, 'bt')", "lpad(@s, 3, '*')", "rpad(@s, 2)",
		"replace(@s, 'a', @s)", "translate(@s, 'ab', 'b')", "overlay(@s PLACING 'x' FROM 2)", "split_part(@s, ' ', 2)", "repeat(@s, 2)",
		"reverse(@s)", "md5(@s)", "format('%s=%L', @s, @s)", "regexp_replace(@s, '[a-e]', 'x', 'g')", "substring(@s FROM '[a-z]+')",
		"encode(@y, 'hex')", "to_char(@t, 'YYYY-MM-DD HH24:MI')", "CAST(CAST(@i AS bigint) AS text)", "CAST(@p AS text)",
		"CAST(@s AS varchar(2))", "to_hex(length(@s))", "(@s || length(@s))"},
	dateKind: {"(@e - 31)", "(@e + length(@s))", "CAST(date_trunc('week', @t) AS date)", "make_date(2020, 2, 1 + length(@s) % 28)"},
	boolKind: {"(@s ILIKE 'b%')", "(@s LIKE @s)", "(@s LIKE '%!%' ESCAPE '!')", "(@s NOT ILIKE '%B')", "(@s SIMILAR TO '(a|b)%')", "(@s ~ '^a.')",
		"(@s !~* 'b')", "starts_with(@s, @s)", "(@i BETWEEN SYMMETRIC @i AND 2)", "(@i NOT BETWEEN 1 AND @i)", "(@e BETWEEN @e AND @t)",
		"(@i = ANY (ARRAY[1, 2, NULL]))", "(@i <> ALL (ARRAY[0, 3]))", "(@i IN (@i, @i))", "(@d IN (1, 2.25))", "((@i, @s) = (@i, @s))",
		"((@i, @i) < (@i, @i))", "((@i, @e) >= (1, @e))", "((@i, @i) IN ((1, 1), (2, 0)))", "((@i, @d) IS DISTINCT FROM (@i, @d))",
		"(@p IS UNKNOWN)", "(@p IS FALSE)", "(@p = @p)", "CAST(length(@s) AS boolean)", "(@i IN (0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 200))"},
	timestampKind: {"(@t - INTERVAL '1 year 1 month')", "date_trunc('hour', @t)", "date_trunc('year', @t)", "date_bin('6 hours', @t, TIMESTAMP '1960-01-01')",
		"(@z AT TIME ZONE 'Asia/Kolkata')", "(@e + @c)"},
	intervalKind: {"(@v * 2)", "(@v - @v)", "justify_hours(@v)", "make_interval(0, 0, 0, length(@s))", "(@z - @z)", "(@c - @c)"},
	bytesKind:    {"sha256(@y)", "decode(md5(@s), 'hex')"},
	numericKind:  {"round(@n, 1)", "floor(@n)", "abs(@n)", "(- @n)", "round(@d / 3, 2)", "ceil(@i / 0.3)", "trunc(@d / 7)"},
	timeKind:     {"CAST(@z AS time)", "(@c - INTERVAL '90 minutes')"},
	instantKind:  {"date_trunc('day', @z, 'Europe/London')", "date_trunc('month', @z)", "CAST(@e AS timestamptz)"},
	uuidKind:     {"CAST(CAST(@u AS text) AS uuid)"},
}

// Function is a way to call a function that a rule pack adds. Its types are among TypeNames.
type Function struct {
	Name      string
	Params    []string
	Result    string
	Aggregate bool
}

// TypeNames lists the type of each kind of expression.
func TypeNames() []string {
	return []string{
		"integer", "decimal(7,2)", "double precision", "text", "date", "boolean", "timestamp", "interval", "bytea",
		"numeric", "time", "timestamptz", "uuid",
	}
}

// addFunction turns a function into a form.
func (g *Generator) addFunction(f Function) {
	kinds := map[string]kind{}
	for k, name := range TypeNames() {
		kinds[name] = kind(k)
	}
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		params[i] = "@" + string(kindLetters[kinds[param]])
	}
	forms := &g.addedScalars[kinds[f.Result]]
	if f.Aggregate {
		forms = &g.addedAggregates[kinds[f.Result]]
	}
	*forms = append(*forms, `"`+f.Name+`"(`+strings.Join(params, ", ")+")")
}

func (g *Generator) operation(s *scope, k kind, operand func(kind) *node) *node {
	switch {
	case len(g.addedScalars[k]) > 0 && g.chance(40):
		return fill(k, oneOf(g, g.addedScalars[k]...), operand)
	case k == intKind && g.chance(15):
		return g.guarded(s)
	case g.chance(35):
		return fill(k, oneOf(g, rareForms[k]...), operand)
	}
	return fill(k, oneOf(g, commonForms[k]...), operand)
}

// fill gives a form its operands.
func fill(k kind, form string, operand func(kind) *node) *node {
	pieces := strings.Split(form, "@")
	n := &node{kind: k, text: pieces[0]}
	for _, piece := range pieces[1:] {
		n.text += "@" + piece[1:]
		n.parts = append(n.parts, operand(kind(strings.IndexByte(kindLetters, piece[0]))))
	}
	return n
}

// guarded is an integer that would fail on some rows but for its guard.
func (g *Generator) guarded(s *scope) *node {
	a, b, text := g.column(s, intKind), g.column(s, intKind), g.column(s, textKind)
	return oneOf(g,
		syntax(intKind, "CASE WHEN @ <> 0 THEN @ / @ END", b, a, b),
		syntax(intKind, "CASE WHEN @ = 0 THEN 7 ELSE @ % @ END", b, a, b),
		syntax(intKind, "(@ / nullif(@, 0))", a, b),
		syntax(intKind, "CASE WHEN @ BETWEEN 0 AND 100 THEN CAST(@ AS smallint) END", a, a),
		syntax(intKind, "CASE WHEN @ IN ('1', '20') THEN CAST(@ || '0' AS integer) END", text, text))
}

// fallibleKey starts the only join key that can fail. It may run on rows that the query as written would not give it.
const fallibleKey = "(12 / "

// keyValue is a small expression to join on.
func (g *Generator) keyValue(s *scope, k kind) *node {
	switch {
	case k == intKind && g.risky && g.chance(60):
		return syntax(k, fallibleKey+"(@ + 2))", g.column(s, k))
	case k == intKind && g.chance(60):
		return syntax(k, "(@ "+oneOf(g, "+ 1", "% 3", "* 2")+")", g.column(s, k))
	}
	return syntax(k, "coalesce(@, @)", g.column(s, k), g.constant(k))
}
