package sqlsource

import (
	"context"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// A domain is read as its base type. The database's row goes through JSON because servers before
// version 15 have no datlocprovider.
const columnsQuery = `SELECT a.attrelid::bigint, a.attnum::text, a.attname, a.attnotnull AND c.relkind <> 'f',
	CASE WHEN b.typnamespace = 'pg_catalog'::regnamespace THEN b.typname::text ELSE '' END,
	CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE a.atttypmod END,
	coalesce(l.collisdeterministic, true),
	coalesce(getdatabaseencoding() = 'UTF8' AND CASE l.collprovider
		WHEN 'd' THEN (SELECT datcollate IN ('C', 'POSIX') AND coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') = 'c'
			FROM pg_database d WHERE datname = current_database())
		WHEN 'c' THEN l.collcollate IN ('C', 'POSIX') END, false),
	getdatabaseencoding() = 'UTF8', coalesce(s.n_distinct, 0)::float8, coalesce(s.null_frac, 0)::float8
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
	JOIN pg_type t ON t.oid = a.atttypid JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
	LEFT JOIN pg_collation l ON l.oid = a.attcollation
	LEFT JOIN (SELECT DISTINCT ON (1, 2, 3) schemaname, tablename, attname, n_distinct, null_frac
		FROM pg_stats ORDER BY 1, 2, 3, inherited DESC) s ON (s.schemaname, s.tablename, s.attname) = (n.nspname, c.relname, a.attname)
WHERE a.attnum > 0 AND NOT a.attisdropped AND c.relkind IN ('r', 'p', 'm', 'v', 'f') AND n.nspname !~ '^pg_'
ORDER BY a.attrelid, a.attnum`

// postgresType is a column's type and collation.
type postgresType struct {
	name     string
	modifier int
	// deterministic collations take only the same bytes to be equal, and bytewise ones order by them too.
	deterministic, bytewise, utf8 bool
}

func (d *discovery) findColumns(ctx context.Context) error {
	var id int64
	var number string
	var declared catalog.Column
	var t postgresType
	var detail columnDetail
	targets := []any{
		&id, &number, &declared.Name, &declared.NotNull, &t.name, &t.modifier, &t.deterministic, &t.bytewise, &t.utf8, &detail.distinct, &detail.nullShare,
	}
	return d.each(ctx, columnsQuery, targets, func() {
		r := d.byID[id]
		if r == nil {
			return
		}
		var read column
		declared.Type, read = t.reading(r.table.Dialect.quote(declared.Name))
		declared.TextKind = map[string]catalog.TextKind{"varchar": catalog.Varchar, "bpchar": catalog.Char}[t.name]
		detail.rounded = declared.Type.IsNumeric() && read.agreement == OnNulls
		r.ordinals[number] = len(r.columns)
		r.table.Schema.Columns, r.columns, r.details = append(r.table.Schema.Columns, declared), append(r.columns, read), append(r.details, detail)
	})
}

// reading returns the type that a column has in Riffle, and how it is read and compared.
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
	case "text", "varchar":
		if t.bytewise {
			return types.Text, column{read: quoted, agreement: OnOrder}
		} else if t.deterministic && t.utf8 {
			return types.Text, column{read: quoted, agreement: OnEquality}
		}
	}
	return types.Text, column{read: quoted + "::text"}
}
