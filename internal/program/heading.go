package program

import (
	"cmp"
	"context"
)

// Heading begins each request.
type Heading struct {
	Version int `json:"version"`
	// Query is the name that a benchmark gives the statement, or else its text.
	Query     string `json:"query"`
	Statement string `json:"statement"`
}

type nameKey struct{}

// WithQueryName names the statements that run under a context.
func WithQueryName(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, nameKey{}, name)
}

// NewHeading returns that of the requests about a statement.
func NewHeading(ctx context.Context, statement string) Heading {
	const version = 1
	name, _ := ctx.Value(nameKey{}).(string)
	return Heading{Version: version, Query: cmp.Or(name, statement), Statement: statement}
}
