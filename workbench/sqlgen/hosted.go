package sqlgen

import "fmt"

// These name views that stand for tables which only a host can make. A caller may attach the real thing.
const (
	Ranged = "ranged" // has ordered indexes, and partitions by range
	Hashed = "hashed" // has partitions by hash
	Remote = "remote" // is a connector
	Keyed  = "keyed"  // is a connector that cannot be scanned
)

// HostedNames lists those views. Each selects all of one table, whose name ends its text.
func HostedNames() []string { return []string{Ranged, Hashed, Remote, Keyed} }

func (g *Generator) makeHosted() {
	for _, name := range HostedNames() {
		if rows := oneOf(g, g.tables...); g.chance(15) && (name != Keyed || g.chance(40)) {
			script := fmt.Sprintf("CREATE VIEW %s AS SELECT * FROM %s; -- riffle fuzz attaches a host's table in its place\n", name, rows.name)
			g.hosted = append(g.hosted, &table{name: name, columns: rows.columns, script: script})
		}
	}
}
