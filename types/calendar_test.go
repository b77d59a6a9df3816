package types

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	check := func(days int32) {
		want := time.Unix(int64(days)*24*60*60, 0).UTC()
		year, month, day := CivilFromDays(days)
		require.Equal(t, [3]int{want.Year(), int(want.Month()), want.Day()}, [3]int{year, month, day})
		back, ok := MakeDate(year, month, day)
		require.True(t, ok)
		require.Equal(t, days, back)
	}
	for days := int32(-30000); days < 50000; days++ {
		check(days)
	}
	for days := int32(MinDate); days < MaxDate; days += 9973 {
		check(days)
	}
	check(MaxDate)
	require.Equal(t, "4714-11-24 BC", NewDate(MinDate).String())
	require.Equal(t, "294246-12-31", NewDate(MaxDate).String())
}
