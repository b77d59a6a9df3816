package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

const shellHelp = `\d             list the tables and views
\d NAME        describe a table or a view
\rules [TAG]   list the optimizer's rules, or those with a tag or a name
\format NAME   print results as table, csv or json
\timing        turn the printing of times on or off
\q             quit
Tab completes a name. Ctrl-C cancels a statement. SHOW ALL lists the settings.
`

func isShellCommand(line string) bool {
	return line[0] == '\\' || slices.Contains([]string{"help", "exit", "quit"}, strings.TrimSuffix(line, ";"))
}

// shellCommand runs a line that is not SQL. It returns an error only when printing fails.
func (c *console) shellCommand(line string) (quit bool, err error) {
	name, argument, _ := strings.Cut(strings.TrimSuffix(line, ";"), " ")
	argument = strings.TrimSpace(argument)
	var failure error
	switch name {
	case `\q`, `\quit`, "quit", "exit":
		return true, nil
	case `\?`, `\h`, `\help`, "help":
		fmt.Fprint(c.out, shellHelp)
	case `\d`, `\dt`, `\tables`:
		if argument == "" {
			c.listTables()
		} else {
			failure = c.describe(argument)
		}
	case `\rules`:
		c.listRules(argument)
	case `\format`:
		failure = checkFormat(argument)
		if failure == nil {
			c.format = argument
		}
	case `\timing`:
		c.timing = argument == "on" || argument != "off" && !c.timing
	default:
		failure = fmt.Errorf(`there is no command %s; \? lists them`, name)
	}
	if failure != nil {
		return false, c.printError(failure)
	}
	return false, c.out.Flush()
}

func (c *console) listTables() {
	cat := c.db.Catalog()
	var rows []row
	var others []row
	for _, name := range cat.Names() {
		switch table, _ := cat.Table(name); table := table.(type) {
		case nil:
			others = append(others, texts(name, "view", ""))
		case *storage.Table:
			rows = append(rows, texts(name, "table", strconv.Itoa(table.Rows())))
		case catalog.Deferred:
			rows = append(rows, texts(name, "table", ""))
			if known := table.Statistics(); known != nil {
				rows[len(rows)-1][2] = types.NewInt(int64(known.Rows))
			}
		default:
			others = append(others, texts(name, "attached", ""))
		}
	}
	rows = append(rows, others...)
	writeTable(c.out, []string{"name", "kind", "rows"}, []types.Type{types.Text, types.Text, types.Int64}, slices.Values(rows))
}

func (c *console) describe(name string) error {
	cat := c.db.Catalog()
	if !slices.Contains(cat.Names(), name) {
		name = strings.ToLower(name)
	}
	if view, ok := cat.View(name); ok {
		fmt.Fprintln(c.out, view.SQL)
		return nil
	}
	table, ok := cat.Table(name)
	if !ok {
		return fmt.Errorf(`there is no table or view %q; \d lists them`, name)
	}
	if deferred, ok := table.(catalog.Deferred); ok {
		var err error
		table, err = deferred.Open(context.Background(), map[string]catalog.Opened{})
		if err != nil {
			return err
		}
	}
	schema := table.Schema()
	var rows []row
	for _, column := range schema.Columns {
		rows = append(rows, texts(column.Name, column.Type.String(), ""))
		if column.NotNull {
			rows[len(rows)-1][2] = types.NewText("not null")
		}
	}
	writeTable(c.out, []string{"column", "type", ""}, nil, slices.Values(rows))
	for _, key := range schema.Keys {
		kind := "UNIQUE"
		if key.Primary {
			kind = "PRIMARY KEY"
		}
		fmt.Fprintf(c.out, "%s (%s)\n", kind, columnNames(schema, key.Columns))
	}
	for _, key := range schema.ForeignKeys {
		fmt.Fprintf(c.out, "FOREIGN KEY (%s) REFERENCES %s\n", columnNames(schema, key.Columns), key.Parent)
	}
	return nil
}

func columnNames(schema *catalog.Schema, ordinals []int) string {
	names := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		names[i] = schema.Columns[ordinal].Name
	}
	return strings.Join(names, ", ")
}

func (c *console) listRules(only string) {
	disabled := c.db.Settings().DisabledRules
	var rows []row
	for _, rule := range c.db.Optimizer().Rules() {
		answersTo := func(name string) bool { return strings.EqualFold(name, rule.Name) || slices.Contains(rule.Tags, name) }
		state := "on"
		if rule.Mandatory {
			state = "mandatory"
		} else if slices.ContainsFunc(disabled, answersTo) {
			state = "off"
		}
		if only == "" || answersTo(only) {
			rows = append(rows, texts(rule.Name, strings.Join(rule.Tags, ", "), state))
		}
	}
	writeTable(c.out, []string{"rule", "tags", "state"}, nil, slices.Values(rows))
}
