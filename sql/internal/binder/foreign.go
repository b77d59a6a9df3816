package binder

// foreignFunctions says what to write for the functions of other systems, and for those that need arrays.
var foreignFunctions = map[string]string{
	"ifnull": "coalesce", "nvl": "coalesce", "isnull": "coalesce", "if": "CASE WHEN", "iif": "CASE WHEN",
	"len": "length", "instr": "strpos", "charindex": "strpos", "contains": "strpos(text, part) > 0",
	"year": "extract(year FROM x)", "month": "extract(month FROM x)", "day": "extract(day FROM x)", "hour": "extract(hour FROM x)",
	"datediff": "subtraction, or age", "date_diff": "subtraction, or age", "dateadd": "x + interval '1 day'", "date_add": "x + interval '1 day'",
	"strftime": "to_char", "date_format": "to_char", "strptime": "to_timestamp", "getdate": "now", "rand": "random",
	"group_concat": "string_agg", "listagg": "string_agg", "array_agg": "string_agg: there are no arrays",
	"count_if": "count(*) FILTER (WHERE ...)", "quantile": "percentile_cont(0.5) WITHIN GROUP (ORDER BY x)",
	"regexp_match": "(regexp_match(text, pattern))[n]: there are no arrays", "regexp_matches": "regexp_substr or regexp_like",
	"regexp_extract": "regexp_substr", "string_to_array": "split_part: there are no arrays", "to_number": "a cast, after replace or translate",
}

// foreignTypes does the same for types.
var foreignTypes = map[string]string{
	"datetime": "timestamp", "tinyint": "smallint", "long": "bigint", "number": "decimal", "string": "text", "varchar2": "varchar",
	"nvarchar": "varchar", "clob": "text", "blob": "bytea", "binary": "bytea",
}
