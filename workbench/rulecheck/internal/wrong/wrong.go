// Package wrong holds rules for the checker's tests. Each has a mistake that is easy to make.
package wrong

//go:generate go run ../../../../cmd/rulegen
