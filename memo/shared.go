package memo

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// freeSharedOf returns the shared subplans that e reads and does not anchor. Two groups that differ in
// these must stay apart even if their rows are equal, or a consumer could turn up outside its anchor.
func freeSharedOf(e *Expr) (ids operators.ColSet) {
	for _, input := range e.Inputs {
		ids = ids.Union(input.freeShared)
	}
	switch op := e.Op.(type) {
	case operators.Consumer:
		id, _, _ := op.ConsumerFields()
		return ids.Add(operators.ColID(id))
	case operators.Anchor:
		return ids.Remove(operators.ColID(op.AnchorFields()))
	}
	return ids
}

func (m *Memo) noteProducer(g *Group) {
	producer, ok := g.Normal().Op.(operators.Producer)
	if !ok {
		return
	}
	if m.producers == nil {
		m.producers = map[operators.CTEID]*Group{}
	}
	m.producers[producer.ProducerFields()] = g
}

func (m *Memo) producer(id operators.CTEID) *Group {
	g, ok := m.producers[id]
	if !ok {
		panic(types.Errorf(types.InternalError, "shared subplan %d is read outside its anchor", id))
	}
	return g.find()
}

type propsEnv struct{ memo *Memo }

// ProducerProps implements operators.PropsEnv.
func (env propsEnv) ProducerProps(id operators.CTEID) *operators.Props {
	return env.memo.producer(id).Props()
}
