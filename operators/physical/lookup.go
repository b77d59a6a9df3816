package physical

import "github.com/riffle/riffle/operators"

// Scalars is a list of scalars.
type Scalars = operators.List[*operators.Scalar]

// SourceCounts says what an operator asked of its source in one run.
type SourceCounts struct {
	Requests int64 `json:"requests"`
	// Keys counts the keys in those requests.
	Keys int64 `json:"keys"`
	// CacheHits counts the rows whose key had been asked for already.
	CacheHits int64 `json:"cache_hits"`
}

// SourceOf returns the table that an operator fetches from, or nil.
func SourceOf(op operators.Operator) *operators.TableRef {
	switch op := op.(type) {
	case *SourceScan:
		return op.Table
	case *Lookup:
		return op.Table
	case *LookupJoin:
		return op.Table
	}
	return nil
}

// SourceUsage implements operators.Source.
func (op *SourceScan) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols)
}

// SourceUsage implements operators.Source.
func (op *Lookup) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols)
}

// SourceUsage implements operators.Source.
func (op *LookupJoin) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols)
}

// PipelinedInput implements Pipeliner.
func (op *LookupJoin) PipelinedInput() int {
	if op.Ordered {
		return 0
	}
	return -1
}
