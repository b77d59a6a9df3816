package estimators

import "embed"

// Examples holds programs for the process estimator and the process cost model, in the folder example.
//
//go:embed example/*.py
var Examples embed.FS
