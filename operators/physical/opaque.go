package physical

import "github.com/riffle/riffle/operators"

// SourceUsage implements operators.Source.
func (op *Opaque) SourceUsage(fields operators.Usage) operators.Usage {
	return (*operators.Opaque)(op).SourceUsage(fields)
}
