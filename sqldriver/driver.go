// Package sqldriver is Riffle's driver for database/sql, which it registers as "riffle".
//
// The data source name is "[PATH][?NAME=VALUE&...]". PATH is a folder or a file to load. Each NAME is
// a setting; or csv, which takes OPTION=VALUE for text files; or file_access, which takes a folder
// that SQL may use, on for all, or off for none. The connections of one sql.DB share its tables, and
// each has its own settings and temporary tables. Parameters are written $1, $2 and so on.
package sqldriver

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/types"
)

func init() { sql.Register("riffle", riffleDriver{}) }

// OpenDB returns an sql.DB on a database that is open already, for one with its own functions or
// tables from Go. Connections start from db's settings, and closing the sql.DB leaves db open.
func OpenDB(db *riffle.DB) *sql.DB { return sql.OpenDB(newConnector(db, "", false)) }

type riffleDriver struct{}

// Open gives a connection with a database of its own. Package sql calls OpenConnector instead.
func (d riffleDriver) Open(name string) (driver.Conn, error) {
	c, err := d.OpenConnector(name)
	if err != nil {
		return nil, err
	}
	return c.Connect(context.Background())
}

func (riffleDriver) OpenConnector(name string) (driver.Connector, error) {
	path, query, _ := strings.Cut(name, "?")
	settings, err := url.ParseQuery(query)
	if err != nil {
		return nil, types.Errorf(types.InvalidParameter, "the data source name %q: %v", name, err)
	}
	options := []riffle.Option{riffle.WithOwnEstimatorPrograms()}
	for _, access := range settings["file_access"] {
		options = append(options, fileAccess(access))
	}
	settings.Del("file_access")
	var spelling files.Options
	for _, option := range settings["csv"] {
		name, value, _ := strings.Cut(option, "=")
		if err := spelling.Set(name, value); err != nil {
			return nil, err
		}
	}
	settings.Del("csv")
	inPlace, err := types.Parse(cmp.Or(settings.Get("in_place"), "off"), types.Bool)
	if err != nil {
		return nil, types.Errorf(types.InvalidParameter, "in_place takes on or off, not %q", settings.Get("in_place"))
	}
	settings.Del("in_place")
	db, err := riffle.Open(options...)
	if err != nil {
		return nil, err
	}
	for setting := range settings {
		if err := db.Set(setting, settings.Get(setting)); err != nil {
			return nil, err
		}
	}
	if path == ":memory:" {
		path = ""
	}
	c := newConnector(db, path, true)
	c.spelling, c.inPlace = spelling, inPlace.Bool()
	return c, nil
}

func fileAccess(value string) riffle.Option {
	switch on, err := types.Parse(value, types.Bool); {
	case err != nil:
		return riffle.WithFileAccess(value)
	case on.Bool():
		return riffle.WithFileAccess("/")
	}
	return riffle.WithoutFileAccess()
}

type connector struct {
	db       *riffle.DB
	owned    bool
	inPlace  bool
	spelling files.Options
	// unloaded holds the path that is still to be loaded, or "". Whoever takes it puts one back.
	unloaded chan string
}

func newConnector(db *riffle.DB, path string, owned bool) *connector {
	c := &connector{db: db, owned: owned, unloaded: make(chan string, 1)}
	c.unloaded <- path
	return c
}

// Connect loads the files the first time, since only here is there a context to cancel that.
func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	select {
	case path := <-c.unloaded:
		if path != "" {
			if err := c.addTables(ctx, path); err != nil {
				c.unloaded <- path
				return nil, err
			}
		}
		c.unloaded <- ""
		session := c.db.Session()
		session.KeepSettings()
		return &conn{db: session}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *connector) addTables(ctx context.Context, path string) error {
	if c.inPlace {
		return c.db.AttachFiles(ctx, path, c.spelling, nil)
	}
	_, err := c.db.LoadFiles(ctx, path, c.spelling, nil)
	return err
}

func (*connector) Driver() driver.Driver { return riffleDriver{} }

// Close is called by sql.DB.Close.
func (c *connector) Close() error {
	if c.owned {
		c.db.Close()
	}
	return nil
}
