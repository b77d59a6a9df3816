// Package invariants switches on checks that are too costly for ordinary builds. The build tag
// "invariants" sets Enabled.
package invariants
