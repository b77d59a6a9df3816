//go:build !invariants

package invariants

// Enabled is false in this build, so the compiler drops the checks.
const Enabled = false
