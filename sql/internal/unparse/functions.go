package unparse

// same stands for the function of the same name, with the same arguments.
const same = "="

var (
	everywhere     = spellings{same, same, same}
	onlyPostgreSQL = spellings{same, "", ""}
	notInSpark     = spellings{same, same, ""}
)

func all(template string) spellings { return spellings{template, template, template} }

// typed is the function of the same name, whose result needs a cast to have our type.
func typed(name string) string { return "CAST(" + name + "({*}) AS {type})" }

// functions says how each dialect computes a built-in function. A key may add the number of arguments
// and the kind of the first. In a template {0} is the first argument, {i1} is the second as an integer,
// {*} is all of them and {type} is the result's type. A function is left out of a dialect whose
// own differs for some arguments. No table here is ever changed.
var functions = map[string]spellings{
	"textcat":      all("({0} || {1})"),
	"length":       {same, typed("length"), same},
	"length:bytea": {same, typed("octet_length"), same},
	"octet_length": {same, typed("strlen"), same}, "octet_length:bytea": {same, typed("octet_length"), same},
	"bit_length": {same, typed("bit_length"), same}, "bit_length:bytea": {same, "", same},
	"lower": everywhere, "upper": everywhere, "reverse": everywhere, "replace": everywhere, "translate": everywhere,
	"repeat": everywhere, "split_part": everywhere, "lpad/3": everywhere, "rpad/3": everywhere, "md5": everywhere,
	"lpad/2": all("lpad({0}, {i1}, ' ')"), "rpad/2": all("rpad({0}, {i1}, ' ')"),
	"initcap": onlyPostgreSQL, "format": onlyPostgreSQL, "quote_literal": onlyPostgreSQL,
	"concat":    {same, same, "concat_ws('', {*})"},
	"concat_ws": everywhere,
	// Elsewhere a position below 1 counts from the end.
	"substring/2":     {same, "substring({0}, " + fromOne + ")", "substring({0}, " + fromOne + ")"},
	"substring/3":     {same, clippedSubstring, clippedSubstring},
	"substring:bytea": onlyPostgreSQL, "substring/2:bytea": onlyPostgreSQL, "substring/3:bytea": onlyPostgreSQL,
	"left":    {same, same, "left({0}, CASE WHEN {i1} < 0 THEN length({0}) + {i1} ELSE {i1} END)"},
	"right":   {same, same, "right({0}, CASE WHEN {i1} < 0 THEN length({0}) + {i1} ELSE {i1} END)"},
	"btrim":   {same, "trim({*})", same},
	"ltrim/1": everywhere, "ltrim/2": {same, same, "trim(LEADING {1} FROM {0})"},
	"rtrim/1": everywhere, "rtrim/2": {same, same, "trim(TRAILING {1} FROM {0})"},
	"strpos":      {same, typed("strpos"), "instr({*})"},
	"starts_with": {same, same, "startswith({*})"},
	"overlay/3":   {"overlay({0} PLACING {1} FROM {i2})", "", ""},
	"overlay/4":   {"overlay({0} PLACING {1} FROM {i2} FOR {i3})", "", ""},
	"ascii":       everywhere, "chr": notInSpark,
	"to_hex": {"to_hex({0})", "lower(to_hex({0}))", "lower(hex({0}))"},
	"sha256": {same, "unhex(sha256({0}))", "unhex(sha2({0}, 256))"},
	"encode": onlyPostgreSQL, "decode": onlyPostgreSQL,

	"like_escape": onlyPostgreSQL, "similar_to_escape": onlyPostgreSQL,
	"regexp_like/2":  {"({0} ~ {1})", "regexp_matches({0}, {1}, 's')", "regexp_like({0}, '(?s)' || {1})"},
	"regexp_like/3":  {same, "regexp_matches({0}, {1}, 's' || {2})", ""},
	"regexp_replace": onlyPostgreSQL, "regexp_count": onlyPostgreSQL, "regexp_substr": onlyPostgreSQL,
	"regexp_substring": {"substring({0} FROM {1})", "", ""},

	"abs":   everywhere,
	"sign":  {same, typed("sign"), typed("sign")},
	"floor": everywhere, "floor:double precision": {same, same, typed("floor")},
	"ceil": everywhere, "ceil:double precision": {same, same, typed("ceil")},
	"round":                    everywhere,
	"round/1:double precision": {same, "round_even({0}, 0)", "rint({0})"},
	"round/2:double precision": {roundedAway, same, roundedAway},
	"trunc":                    {same, same, ""},
	"trunc/1":                  {same, same, "CAST(CASE WHEN {0} < 0 THEN ceil({0}) ELSE floor({0}) END AS {type})"},
	"trunc/2:double precision": {"(trunc({0} * " + unit + ") / " + unit + ")", "(trunc({0} * " + unit + ") / " + unit + ")", ""},
	"mod":                      {"({0} - {1} * trunc({0} / {1}))", "({0} % {1})", "({0} % {1})"},
	"div":                      {typed("div"), "", ""},
	"gcd":                      {same, typed("gcd"), ""}, "lcm": {same, typed("lcm"), ""},
	"width_bucket": {"CAST(width_bucket({0}, {1}, {2}, {i3}) AS {type})", "", same},
	"power":        everywhere, "sqrt": everywhere, "cbrt": everywhere, "exp": everywhere, "ln": everywhere, "log10": everywhere,
	"log/1": all("log10({0})"), "log/2": all("(ln({1}) / ln({0}))"),
	"log2":   {"(ln({0}) / ln(CAST(2 AS {type})))", same, same},
	"random": everywhere, "pi": everywhere, "degrees": everywhere, "radians": everywhere,
	"sin": everywhere, "cos": everywhere, "tan": everywhere, "cot": everywhere,
	"asin": everywhere, "acos": everywhere, "atan": everywhere, "atan2": everywhere,
	"sinh": everywhere, "cosh": everywhere, "tanh": everywhere, "asinh": everywhere, "acosh": everywhere, "atanh": everywhere,

	"bitand": all("({0} & {1})"), "bitor": all("({0} | {1})"), "bitnot": all("(~ {0})"),
	"bitxor":      {"({0} # {1})", "xor({0}, {1})", "({0} ^ {1})"},
	"shift_left":  {"({0} << {i1})", "", "CAST(shiftleft({0}, {i1}) AS {type})"},
	"shift_right": {"({0} >> {i1})", "", "CAST(shiftright({0}, {i1}) AS {type})"},
	"row_count":   all("{0}"),

	"date_trunc": {same, typed("date_trunc"), typed("date_trunc")},
	"make_date":  everywhere, "make_timestamp": {same, same, "make_timestamp_ntz({*})"},
	"age": onlyPostgreSQL, "date_bin": onlyPostgreSQL, "make_interval": onlyPostgreSQL,
	"justify_days": onlyPostgreSQL, "justify_hours": onlyPostgreSQL, "justify_interval": onlyPostgreSQL,
	"to_char": onlyPostgreSQL, "to_date": onlyPostgreSQL,
	"to_timestamp/1": {"(TIMESTAMP '1970-01-01' + {0} * INTERVAL '1 second')", "", ""},
	"to_timestamp/2": {typed("to_timestamp"), "", ""},
}

// withEmptyText is for DuckDB, which takes an empty padding or separator in its own way.
var withEmptyText = map[string]string{
	"lpad":       "CASE WHEN {2} = '' THEN left({0}, CASE WHEN {i1} < 0 THEN 0 ELSE {i1} END) ELSE lpad({*}) END",
	"rpad":       "CASE WHEN {2} = '' THEN left({0}, CASE WHEN {i1} < 0 THEN 0 ELSE {i1} END) ELSE rpad({*}) END",
	"split_part": "CASE WHEN {1} = '' THEN repeat({0}, CAST(abs({i2}) = 1 AS integer)) ELSE split_part({*}) END",
}

const (
	commonUnits = "year quarter month week day hour minute second millisecond microsecond"

	fromOne          = "CASE WHEN {i1} < 1 THEN 1 ELSE {i1} END"
	clippedSubstring = "substring({0}, " + fromOne + ", CASE WHEN {i1} >= 1 THEN {i2} WHEN {i1} + {i2} < 1 THEN 0 ELSE {i1} + {i2} - 1 END)"

	unit        = "power(CAST(10 AS {type}), {i1})"
	roundedAway = "(sign({0}) * floor(abs({0}) * " + unit + " + 0.5) / " + unit + ")"
)

// fields says how each dialect extracts a field from {0}.
var fields = map[string]spellings{
	"year": everywhere, "quarter": everywhere, "month": everywhere, "week": everywhere, "day": everywhere,
	"doy": everywhere, "hour": everywhere, "minute": everywhere,
	"millennium": notInSpark, "century": notInSpark, "decade": notInSpark,
	"isoyear":     {same, same, "extract(yearofweek FROM {0})"},
	"dow":         {same, same, "dayofweek({0}) - 1"},
	"isodow":      {same, same, "weekday({0}) + 1"},
	"second":      {same, "extract(microsecond FROM {0}) * 0.000001", same},
	"millisecond": {same, "extract(microsecond FROM {0}) * 0.001", "extract(second FROM {0}) * 1000"},
	"microsecond": {same, same, "extract(second FROM {0}) * 1000000"},
	"epoch":       {same, "CAST(epoch_us({0}) AS decimal(19,0)) * 0.000001", "unix_micros(CAST({0} AS timestamp)) * 0.000001"},
}
