package operators

import "slices"

func deriveJoin(op Operator, inputs []*Props, _ PropsEnv) Props {
	join, _ := JoinTypeOf(op)
	return joined(join, inputs[0], inputs[1], op.(JoinLike).JoinLikeFields())
}

// deriveDependentJoin keeps little of the right input, whose facts hold for one left row at a time.
func deriveDependentJoin(op Operator, inputs []*Props, _ PropsEnv) Props {
	dependent, left, right := op.(*DependentJoin), inputs[0], inputs[1]
	varying := &Props{Cols: right.Cols, NotNull: right.NotNull, MinRows: right.MinRows, MaxRows: Unbounded}
	p := joined(dependent.Join, left, varying, dependent.On)
	if right.MaxRows <= 1 {
		p.Keys, p.MaxRows = left.Keys, left.MaxRows
	}
	return p
}

func joined(join JoinType, left, right *Props, on Conds) Props {
	switch join.Kind {
	case Inner:
		return innerJoined(left, right, on)
	case Left, Single:
		p := leftJoined(left, right, on, join.Kind == Single)
		p.CanFail = p.CanFail || join.Kind == Single
		return p
	case Full:
		cols := left.Cols.Union(right.Cols)
		return Props{
			Cols: cols, Padded: cols, MinRows: max(left.MinRows, right.MinRows),
			MaxRows: addRows(multiplyRows(left.MaxRows, right.MaxRows), addRows(left.MaxRows, right.MaxRows)),
		}
	case Mark:
		p := *left
		p.Cols = p.Cols.Add(join.Mark)
		if join.Test.NeverNull(left.NotNull.Union(right.NotNull)) {
			p.NotNull = p.NotNull.Add(join.Mark)
		}
		return p
	default:
		p := *left
		p.MinRows = 0
		if join.Kind == Semi {
			p.NotNull = p.NotNull.Union(on.NotNullCols().Intersect(p.Cols))
			p.promoteLaxKeys()
		}
		return p
	}
}

func innerJoined(left, right *Props, on Conds) Props {
	p := Props{
		Cols: left.Cols.Union(right.Cols), NotNull: left.NotNull.Union(right.NotNull),
		Constant: left.Constant.Union(right.Constant), Padded: left.Padded.Union(right.Padded),
		MinRows: multiplyRows(left.MinRows, right.MinRows), MaxRows: multiplyRows(left.MaxRows, right.MaxRows),
		Equal: concat(left.Equal, right.Equal), deps: &dependencies{left: left.deps, right: right.deps},
	}
	leftOnce := right.MatchesAtMostOne(on)
	rightOnce := left.MatchesAtMostOne(on)
	if leftOnce {
		p.Keys = left.Keys
		p.LaxKeys = left.LaxKeys
		p.MaxRows = min(p.MaxRows, left.MaxRows)
	}
	if rightOnce {
		p.Keys, p.LaxKeys, p.MaxRows = concat(p.Keys, right.Keys), concat(p.LaxKeys, right.LaxKeys), min(p.MaxRows, right.MaxRows)
		p.Keys = p.Keys[:min(len(p.Keys), maxKeys)]
	}
	if !leftOnce && !rightOnce {
		p.Keys = pairedKeys(left, right)
	}
	// A lax key that the join makes strict no longer identifies a row, but it does fix its own side.
	for _, side := range [...]*Props{left, right} {
		for _, key := range side.LaxKeys {
			if key.SubsetOf(side.NotNull.Union(on.NotNullCols())) {
				p.AddDependency(key, side.Cols)
			}
		}
	}
	p.restrict(on)
	return p
}

func leftJoined(left, right *Props, on Conds, single bool) Props {
	p := *left
	p.Cols, p.Padded = p.Cols.Union(right.Cols), p.Padded.Union(right.Cols)
	// A right dependency survives if one of its determining columns tells padded rows from the others.
	matched := right.NotNull.Union(on.NotNullCols())
	kept := slices.DeleteFunc(right.deps.appendTo(nil), func(dep dependency) bool {
		return !dep.from.Intersects(matched) || !dep.from.SubsetOf(right.Cols)
	})
	p.deps = &dependencies{own: kept, left: p.deps}
	if !single && !right.MatchesAtMostOne(on) {
		p.Keys, p.LaxKeys = pairedKeys(left, right), nil
		p.MaxRows = multiplyRows(left.MaxRows, max(right.MaxRows, 1))
	} else if !on.Volatile() && !slices.ContainsFunc(on, (*Scalar).TellsApart) {
		p.AddDependency(on.Cols().Intersect(left.Cols), right.Cols)
	}
	return p
}

func pairedKeys(left, right *Props) []ColSet {
	var keys []ColSet
	for _, a := range left.Keys {
		for _, b := range right.Keys {
			keys = withKey(keys, a.Union(b))
		}
	}
	return keys
}

// concat shares one of the lists when the other is empty.
func concat[S ~[]ColSet](a, b S) S {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0:
		return a
	}
	return slices.Concat(a, b)
}
