package files

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// WriteSchema writes a folder's schema.sql. schemas has parents before their children.
func WriteSchema(dir string, schemas []*catalog.Schema) error {
	text, err := schemaSQL(schemas)
	if err != nil {
		return err
	}
	return replaceFile(context.Background(), filepath.Join(dir, SchemaFile), func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	})
}

// schemaSQL returns a CREATE TABLE statement for each schema. The parents of foreign keys must be among them.
func schemaSQL(schemas []*catalog.Schema) (string, error) {
	statements := make([]string, len(schemas))
	for i, schema := range schemas {
		var lines []string
		for _, column := range schema.Columns {
			lines = append(lines, columnSQL(column))
		}
		for _, key := range schema.Keys {
			kind := map[bool]string{true: "PRIMARY KEY", false: "UNIQUE"}[key.Primary]
			lines = append(lines, kind+" "+listSQL(schema, key.Columns)+enforcement(key.NotEnforced))
		}
		for _, key := range schema.ForeignKeys {
			parent := slices.IndexFunc(schemas, func(s *catalog.Schema) bool { return s.Name == key.Parent })
			if parent < 0 {
				return "", types.Errorf(types.UndefinedTable, "table %q refers to %q, which is not given", schema.Name, key.Parent)
			}
			lines = append(lines, fmt.Sprintf("FOREIGN KEY %s REFERENCES %s %s%s%s", listSQL(schema, key.Columns),
				identifier(key.Parent), listSQL(schemas[parent], key.ParentColumns), actions(key), enforcement(key.NotEnforced)))
		}
		statements[i] = fmt.Sprintf("CREATE TABLE %s (\n    %s\n);\n", identifier(schema.Name), strings.Join(lines, ",\n    "))
	}
	return strings.Join(statements, "\n"), nil
}

func columnSQL(column catalog.Column) string {
	text := column.TypeName()
	if column.NotNull {
		text += " NOT NULL"
	}
	return identifier(column.Name) + " " + text
}

func listSQL(schema *catalog.Schema, ordinals []int) string {
	names := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		names[i] = identifier(schema.Columns[ordinal].Name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func enforcement(notEnforced bool) string {
	if notEnforced {
		return " NOT ENFORCED"
	}
	return ""
}

var (
	plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	// reserved holds PostgreSQL's reserved words, between spaces.
	reserved = " all analyse analyze and any array as asc asymmetric authorization between binary both case cast check" +
		" collate collation column concurrently constraint create cross current_catalog current_date current_role" +
		" current_schema current_time current_timestamp current_user default deferrable desc distinct do else end" +
		" except false fetch for foreign freeze from full grant group having ilike in initially inner intersect into is" +
		" isnull join lateral leading left like limit localtime localtimestamp natural not notnull null offset on only" +
		" or order outer overlaps placing primary references returning right select session_user similar some" +
		" symmetric system_user table tablesample then to trailing true union unique user using variadic verbose when" +
		" where window with "
)

func identifier(name string) string {
	if plainName.MatchString(name) && !strings.Contains(reserved, " "+name+" ") {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func actions(key catalog.ForeignKey) (text string) {
	if key.OnDelete != catalog.NoAction {
		text += " ON DELETE " + key.OnDelete.String()
	}
	if key.OnUpdate != catalog.NoAction {
		text += " ON UPDATE " + key.OnUpdate.String()
	}
	return text
}
