// Package clients tests Riffle's driver under sqlx, bun and GORM, against PostgreSQL under the same calls.
// It is a module of its own, so that no user depends on them.
package clients
