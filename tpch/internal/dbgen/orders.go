package dbgen

import (
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	maxLines = 7
	// firstOrderDate is 1992-01-01, and today is 1995-06-17, in days since 1970.
	firstOrderDate = 8035
	today          = 9298
)

// lines holds the columns of lineitem that orders depends on too.
type lines struct {
	chunk
	orderDates                                             []int32
	parts, quantities, prices, discounts, taxes, shipDates []int32
}

func (c chunk) lines() lines {
	l := lines{
		chunk:      c.withRows(c.uniform(1434868289, 1, maxLines), maxLines),
		orderDates: c.correlated(1066728069, firstOrderDate, firstOrderDate+2405, c.orderCustomers, c.Customers),
	}
	l.parts = l.popular(l.uniform(1808217256, 1, c.Parts), c.Parts)
	l.quantities = l.byPart(209208115, 1, 50)
	l.discounts = l.byPart(554590007, 0, 10)
	l.taxes = l.uniform(721958466, 0, 8)
	l.shipDates = l.afterOrder(l.uniform(1769349045, 1, 121))
	l.prices = make([]int32, l.rows)
	for row, part := range l.parts {
		l.prices[row] = l.quantities[row] * retailPrice(part)
	}
	return l
}

// afterOrder turns numbers of days into dates.
func (l lines) afterOrder(days []int32) []int32 {
	row := 0
	for unit, count := range l.counts {
		for end := row + int(count); row < end; row++ {
			days[row] += l.orderDates[unit]
		}
	}
	return days
}

// orderKeys uses 8 of every 32 numbers.
func (c chunk) orderKeys() *vector.Vector {
	return vector.FromInts(types.Int64, derive(c, func(n, _ int64) int64 { return n>>3<<5 + n&7 }), nil)
}

// statuses has the status of a shipped line, of an open one, and of an order with both.
var statuses = []string{"F", "O", "P"}

func (l lines) status(row int) int8 {
	if l.shipDates[row] > today {
		return 1
	}
	return 0
}

func (c chunk) orders() []*vector.Vector {
	l := c.lines()
	totals, status := make([]int64, c.rows), make([]int8, c.rows)
	row := 0
	for order, count := range l.counts {
		status[order] = l.status(row)
		for end := row + int(count); row < end; row++ {
			totals[order] += int64(l.prices[row]) * int64(100-l.discounts[row]) / 100 * int64(100+l.taxes[row]) / 100
			if l.status(row) != status[order] {
				status[order] = 2
			}
		}
	}
	return []*vector.Vector{
		c.orderKeys(),
		integers(c.orderCustomers()),
		coded(statuses, status),
		money(totals),
		dates(l.orderDates),
		coded(priorities, c.correlated(591449447, 0, int64(len(priorities))-1, c.orderCustomers, c.Customers)),
		numbered("Clerk#", c.uniform(1171034773, 1, c.clerks)),
		integers(make([]int8, c.rows)),
		c.comments(276090261, 19, 78).vector(),
	}
}

// orderCustomers leaves every third customer without orders.
func (c chunk) orderCustomers() []int32 {
	customers := c.popular(c.uniform(851767375, 1, c.Customers), c.Customers)
	for row, key := range customers {
		for step := int32(1); key%3 == 0; step = -step {
			key = min(key+step, int32(c.Customers))
		}
		customers[row] = key
	}
	return customers
}

func (c chunk) lineitem() []*vector.Vector {
	l := c.lines()
	suppliers, receiptDates := l.uniform(2095021727, 0, suppliersPerPart-1), l.uniform(373135028, 1, 30)
	status := make([]int8, l.rows)
	for row, part := range l.parts {
		suppliers[row] = int32(c.supplierOf(int64(part), int64(suppliers[row])))
		receiptDates[row] += l.shipDates[row]
		status[row] = l.status(row)
		l.quantities[row] *= 100
	}
	flags := make([]int8, l.rows)
	l.each(717419739, 1, func(row int, s *stream) {
		if receiptDates[row] <= today {
			flags[row] = int8(1 + s.index(2))
		}
	})
	return []*vector.Vector{
		l.orderKeys(),
		integers(l.parts),
		integers(suppliers),
		integers(derive(l.chunk, func(_, position int64) int8 { return int8(position + 1) })),
		money(l.quantities),
		money(l.prices),
		money(l.discounts),
		money(l.taxes),
		coded([]string{"N", "R", "A"}, flags),
		coded(statuses, status),
		dates(l.shipDates),
		dates(l.afterOrder(l.uniform(904914315, 30, 90))),
		dates(receiptDates),
		l.pick(1371272478, instructions),
		coded(Modes, l.byPart(675466456, 0, int64(len(Modes))-1)),
		l.comments(1095462486, 10, 43).vector(),
	}
}
