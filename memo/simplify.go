package memo

import "github.com/riffle/riffle/operators"

// Scalar returns the normal form of a scalar operator applied to args.
func (c *Context) Scalar(op operators.Operator, args ...*operators.Scalar) *operators.Scalar {
	return c.Simplify(c.Query.Scalar(op, args...))
}

// SimplifyScalars returns op with each of its scalars in normal form.
func (c *Context) SimplifyScalars(op operators.Operator) operators.Operator {
	return op.Rewrite(&operators.Rewriter{Query: c.Query, Scalar: c.Simplify})
}

// Simplify returns a scalar's normal form.
func (c *Context) Simplify(s *operators.Scalar) *operators.Scalar {
	m := c.memo
	if grow := s.ID() + 1 - len(m.simplified); grow > 0 {
		m.simplified = append(m.simplified, make([]*operators.Scalar, grow+len(m.simplified)+32)...)
	}
	if known := m.simplified[s.ID()]; known != nil {
		return known
	}
	// Should the rules come round to s again, it stands as it is.
	m.simplified[s.ID()] = s
	m.descend()
	result := c.Query.MapArgs(s, c.Simplify)
	if result != s {
		result = c.Simplify(result)
	} else if rewritten := c.rewriteScalar(s); rewritten != nil {
		result = c.Simplify(rewritten)
	}
	m.depth--
	m.simplified[s.ID()] = result
	return result
}

func (c *Context) rewriteScalar(s *operators.Scalar) (result *operators.Scalar) {
	m, outer := c.memo, c.running.rule
	e := m.config.Library.operators[s.Op.Def()]
	if e == nil {
		return nil
	}
	for _, rule := range e.rewrite {
		if m.config.Disabled[rule.index] {
			continue
		}
		c.running.rule = rule
		result = rule.Simplify(c, s)
		if result != nil && !rule.Mandatory && m.addsUncomputable(s, result) {
			result = nil
		}
		if result != nil {
			m.spend()
			m.fired[rule.index]++
			break
		}
	}
	c.running.rule = outer
	return result
}
