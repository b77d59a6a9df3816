package casts

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/internal/cells"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func printing(zone *types.Zone) catalog.Kernel {
	var out lift.Texts
	return func(args []*vector.Vector) *vector.Vector {
		v := args[0]
		out.Start(types.Text, v.Len())
		plain := cells.Plain(v, zone)
		for row := range v.Len() {
			if !v.IsNull(row) {
				out.Set(int32(row), plain(out.Bytes(), row))
			}
		}
		return out.Finish(v.Nulls())
	}
}

func parsing(to types.Type, zone *types.Zone) lift.Form {
	switch to.Storage() {
	case types.AsInt:
		return parseAs(to, zone, types.Value.Int)
	case types.AsFloat:
		return parseAs(to, zone, types.Value.Float)
	case types.AsDigits, types.AsNumber:
		return parseAs(to, zone, types.Value.Number)
	case types.AsBytes:
		return parseAs(to, zone, types.Value.Text)
	default:
		return parseAs(to, zone, types.Value.Span)
	}
}

func parseAs[T lift.Element](to types.Type, zone *types.Zone, unbox func(types.Value) T) lift.Form {
	return lift.Partial1(func(text string) (T, error) {
		v, err := zone.Parse(text, to)
		return unbox(v), err
	})
}
