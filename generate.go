package riffle

// The operators come first, since the rules are checked against their generated types.
//go:generate go run ./cmd/rulegen operators operators/physical transforms implementations
//go:generate go run ./cmd/riffle rules list --catalogue docs/rules.md
