package spelling

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/types"
)

// AppendDecimal appends digits / 10^scale as types.Value prints it, without allocating.
func AppendDecimal(text []byte, digits int64, scale int) []byte {
	start := len(text)
	text = strconv.AppendInt(text, digits, 10)
	if digits < 0 {
		start++
	}
	if scale == 0 {
		return text
	}
	for len(text)-start <= scale {
		text = slices.Insert(text, start, '0')
	}
	return slices.Insert(text, len(text)-scale, '.')
}

// AppendDate appends a date as types.Value prints it, without allocating for years of four digits.
func AppendDate(text []byte, days int32) []byte {
	year, month, day := types.CivilFromDays(days)
	if year < 1000 {
		return append(text, types.NewDate(days).String()...)
	}
	return append(strconv.AppendInt(text, int64(year), 10),
		'-', byte('0'+month/10), byte('0'+month%10), '-', byte('0'+day/10), byte('0'+day%10))
}
