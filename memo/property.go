package memo

// Property is a logical property that a pack adds: a fact about a group's rows, which rules, estimates
// and costs may read. It is derived from the group's normal form when first asked for.
type Property[T any] struct {
	derive func(e *Expr, inputs []T) T
	values State[[]derived[T]]
}

type derived[T any] struct {
	value T
	known bool
}

// NewProperty returns the property that derive computes from an expression and the values for its
// inputs. One Property serves many queries at once.
func NewProperty[T any](derive func(e *Expr, inputs []T) T) *Property[T] {
	return &Property[T]{derive: derive}
}

// Of returns the property's value for a group.
func (p *Property[T]) Of(g *Group) T {
	values, id := p.values.Of(g), g.ID()
	if id < len(*values) && (*values)[id].known {
		return (*values)[id].value
	}

	e := g.Normal()
	inputs := make([]T, len(e.Inputs))
	for i, input := range e.Inputs {
		inputs[i] = p.Of(input)
	}
	value := p.derive(e, inputs)

	if missing := int(g.memo.groupCount) - len(*values); missing > 0 {
		*values = append(*values, make([]derived[T], missing)...)
	}
	(*values)[id] = derived[T]{value, true}
	return value
}

// State is a variable that has a value of its own in each query's memo, where it starts as zero.
// Declare one at package level, for a function that is given a group and has to remember something.
type State[T any] struct {
	// Variables of no size could share an address.
	_ byte
}

// Of returns the variable in the memo that holds a group.
func (s *State[T]) Of(g *Group) *T {
	m := g.memo
	for _, v := range m.states {
		if found, ok := v.(*stateValue[T]); ok && found.variable == s {
			return &found.value
		}
	}
	added := &stateValue[T]{variable: s}
	m.states = append(m.states, added)
	return &added.value
}

// state is a *stateValue of some type.
type state interface{ isState() }

type stateValue[T any] struct {
	variable *State[T]
	value    T
}

func (*stateValue[T]) isState() {}
