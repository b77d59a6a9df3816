package sqlsource

import (
	"encoding/json"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// A domain is read as its base type, through any depth of domains. NOT NULL need not hold of a foreign
// table, of the children of a parent, or of the rows from before a constraint that is NOT VALID. The
// database's row goes through JSON because servers before version 15 have no datlocprovider.
const columnsQuery = `WITH RECURSIVE based (type, base, modifier) AS (
		SELECT oid, oid, -1 FROM pg_type WHERE typtype <> 'd'
	UNION ALL
		SELECT d.oid, based.base, greatest(d.typtypmod, based.modifier) FROM pg_type d JOIN based ON based.type = d.typbasetype)
SELECT a.attrelid::bigint, a.attnum::text, a.attname,
	a.attnotnull AND c.relkind <> 'f'
		AND NOT (c.relhassubclass AND (c.relkind = 'r' OR EXISTS (SELECT FROM pg_class WHERE relkind = 'f' AND relispartition)))
		AND (a.attrelid, a.attnum) NOT IN (SELECT conrelid, conkey[1] FROM pg_constraint WHERE contype = 'n' AND conrelid <> 0 AND NOT convalidated),
	CASE WHEN b.typnamespace = 'pg_catalog'::regnamespace THEN b.typname::text ELSE '' END, format_type(b.oid, -1),
	CASE WHEN b.typtype = 'e' THEN (SELECT coalesce(json_agg(enumlabel ORDER BY enumsortorder), '[]') FROM pg_enum WHERE enumtypid = b.oid)::text ELSE 'null' END,
	greatest(based.modifier, a.atttypmod),
	coalesce(l.collisdeterministic, true),
	coalesce(getdatabaseencoding() = 'UTF8' AND CASE l.collprovider
		WHEN 'd' THEN (SELECT datcollate IN ('C', 'POSIX') AND coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') = 'c'
			FROM pg_database d WHERE datname = current_database())
		WHEN 'c' THEN l.collcollate IN ('C', 'POSIX') END, false),
	getdatabaseencoding() = 'UTF8', coalesce(s.n_distinct, 0)::float8, coalesce(s.null_frac, 0)::float8
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
	JOIN based ON based.type = a.atttypid JOIN pg_type b ON b.oid = based.base
	LEFT JOIN pg_collation l ON l.oid = a.attcollation
	LEFT JOIN (SELECT DISTINCT ON (1, 2, 3) schemaname, tablename, attname, n_distinct, null_frac
		FROM pg_stats ORDER BY 1, 2, 3, inherited DESC) s ON (s.schemaname, s.tablename, s.attname) = (n.nspname, c.relname, a.attname)
WHERE a.attnum > 0 AND NOT a.attisdropped AND c.relkind IN ('r', 'p', 'm', 'v', 'f') AND n.nspname !~ '^pg_'
ORDER BY a.attrelid, a.attnum`

// postgresType is a column's type and collation.
type postgresType struct {
	// name is empty unless the type is built in. labels is an enum's, as JSON.
	name, spelled, labels string
	modifier              int
	// deterministic collations take only the same bytes to be equal, and bytewise ones order by them too.
	deterministic, bytewise, utf8 bool
}

func (d *discovery) findColumns() error {
	var id int64
	var number string
	var declared catalog.Column
	var t postgresType
	var detail columnDetail
	targets := []any{
		&id, &number, &declared.Name, &declared.NotNull, &t.name, &t.spelled, &t.labels, &t.modifier,
		&t.deterministic, &t.bytewise, &t.utf8, &detail.distinct, &detail.nullShare,
	}
	return d.each(columnsQuery, targets, func() {
		r := d.byID[id]
		if r == nil {
			return
		}
		var read column
		declared.Type, read = t.reading(r.table.Dialect.quote(declared.Name))
		if declared.Type == types.Unknown {
			declared.Type, read = d.readForeign(t, r.table.Dialect.quote(declared.Name))
		}
		declared.TextKind = map[string]catalog.TextKind{"varchar": catalog.Varchar, "bpchar": catalog.Char}[t.name]
		detail.rounded = declared.Type.IsNumeric() && read.agreement == OnNulls
		r.ordinals[number] = len(r.columns)
		r.table.Schema.Columns, r.columns, r.details = append(r.table.Schema.Columns, declared), append(r.columns, read), append(r.details, detail)
	})
}

// reading returns the type that a column has in Riffle, and how it is read and compared, or types.Unknown.
func (t postgresType) reading(quoted string) (types.Type, column) {
	same := map[string]types.Type{
		"bool": types.Bool, "int2": types.Int16, "int4": types.Int32, "int8": types.Int64, "float4": types.Float32, "float8": types.Float64,
		"bytea": types.Bytes, "date": types.Date, "timestamp": types.Timestamp, "interval": types.Interval,
		"time": types.Time, "timestamptz": types.TimestampTZ, "uuid": types.UUID,
	}
	if ours, ok := same[t.name]; ok {
		return ours, column{read: quoted, agreement: OnOrder}
	}
	switch t.name {
	case "numeric":
		// The modifier, less 4, has the precision in its upper half and the scale in its lower.
		precision, scale := (t.modifier-4)>>16, (t.modifier-4)&0xffff
		if t.modifier < 4 || precision > types.MaxPrecision || scale > precision {
			// It may have more digits than ours.
			return types.Numeric, column{read: quoted}
		}
		return types.Decimal(precision, scale), column{read: quoted, agreement: OnOrder}
	case "oid":
		return types.Int64, column{read: quoted + "::bigint", agreement: OnOrder}
	case "bpchar", "name", "char":
		return types.Text, column{read: quoted + "::text"}
	case "text", "varchar":
		if t.bytewise {
			return types.Text, column{read: quoted, agreement: OnOrder}
		} else if t.deterministic && t.utf8 {
			return types.Text, column{read: quoted, agreement: OnEquality}
		}
		return types.Text, column{read: quoted + "::text"}
	}
	return types.Unknown, column{}
}

// readForeign is reading for the types that Riffle lacks.
func (d *discovery) readForeign(t postgresType, quoted string) (types.Type, column) {
	if _, known := d.foreign[t.spelled]; !known {
		described := types.Foreign{Name: t.spelled, NoText: t.name == "inet"}
		_ = json.Unmarshal([]byte(t.labels), &described.Labels) // the server made it
		d.foreign[t.spelled] = described.Type()
	}
	ours := d.foreign[t.spelled]
	if !ours.IsIncomparable() {
		// A domain over an enum has no operators of its own.
		return ours, column{read: quoted + "::" + t.spelled, agreement: OnOrder}
	}
	// format prints as the type does. IS NULL would be true of a row of NULLs.
	return ours, column{read: "CASE WHEN num_nulls(" + quoted + ") = 0 THEN format('%s', " + quoted + ") END"}
}
