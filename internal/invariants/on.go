//go:build invariants

package invariants

// Enabled is true in this build.
const Enabled = true
