package binder

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// blindToCollation names the functions that take collated text as plain text, because they never compare it.
const blindToCollation = "ascii char_length character_length concat concat_ws initcap left length lower lpad md5 " +
	"octet_length repeat reverse right rpad substr substring upper textcat"

// withoutCollation converts the collated arguments of a function that never compares them to text. It returns
// their type, which a result that is text keeps, or Unknown.
func (b *binder) withoutCollation(name string, args []operand) ([]operand, types.Type) {
	at := slices.IndexFunc(args, func(o operand) bool { return o.typ.Kind == types.KindCollated })
	if at < 0 || !slices.Contains(strings.Fields(blindToCollation), name) {
		return args, types.Unknown
	}
	plain := slices.Clone(args)
	for i, o := range args {
		if o.typ == args[at].typ {
			plain[i] = b.convert(o, types.Text)
		}
	}
	return plain, args[at].typ
}

// collatedLike binds LIKE under the collation of t, as a call of a function named "like".
func (b *binder) collatedLike(t types.Type, arg, pattern operand, pos int) *operators.Scalar {
	like := t.Collation().Like
	if like == nil {
		panic(diagnose.Unsupported(pos, "LIKE on type "+t.String()).Hint("cast to text, which compares bytes"))
	}
	if b.likes[t] == nil {
		if b.likes == nil {
			b.likes = map[types.Type]*catalog.Function{}
		}
		b.likes[t] = &catalog.Function{Name: "like", Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			return types.NewBool(like(args[0].Text(), args[1].Text())), nil
		}}
	}
	return b.q.Scalar(&operators.Call{Fn: b.likes[t], Result: types.Bool}, b.as(arg, t), b.as(pattern, t))
}
