package dbgen

import "github.com/riffle/riffle/types"

const (
	minScale = 0.001
	// maxScale is about the largest at which part keys fit an integer column.
	maxScale = 10000

	suppliersPerPart = 4
)

// Sizes holds the row counts at one scale factor.
type Sizes struct {
	Suppliers, Customers, Parts, Orders int64
	clerks                              int64
}

// SizesAt rounds the scale down as the reference generator does: to thousandths below 1, and to
// whole numbers above.
func SizesAt(scale float64) (Sizes, error) {
	if !(scale >= minScale && scale <= maxScale) {
		return Sizes{}, types.Errorf(types.InvalidParameter,
			"the scale factor must be from %v to %v, not %v", minScale, maxScale, scale)
	}
	thousandths := 1000 * int64(scale)
	if scale < 1 {
		thousandths = int64(1000 * scale)
	}
	return Sizes{
		Suppliers: 10 * thousandths, Customers: 150 * thousandths, Parts: 200 * thousandths,
		Orders: 1500 * thousandths, clerks: max(thousandths, 1000),
	}, nil
}

// supplierOf returns a part's i'th supplier.
func (s Sizes) supplierOf(part, i int64) int64 {
	return (part+i*(s.Suppliers/suppliersPerPart+(part-1)/s.Suppliers))%s.Suppliers + 1
}

// SuppliersDiffer reports whether every part has four different suppliers. With few suppliers the
// specification's formula repeats some, and then partsupp has no key.
func (s Sizes) SuppliersDiffer() bool {
	for part := int64(1); part <= s.Parts; part += s.Suppliers {
		for i := int64(1); i < suppliersPerPart; i++ {
			if s.supplierOf(part, i) == s.supplierOf(part, 0) {
				return false
			}
		}
	}
	return true
}
