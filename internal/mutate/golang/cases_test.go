package golang

import (
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func TestACaseGetsTheLeewayOfItsSuite(t *testing.T) {
	t.Parallel()
	const ms = time.Millisecond
	rows := []struct {
		suite       *test
		taken, want limits
	}{
		{nil, limits{9 * ms, 5 * ms}, limits{9 * ms, 5 * ms}},
		{&test{wall: 90 * ms, cpu: 50 * ms}, limits{9 * ms, 5 * ms}, limits{90 * ms, 50 * ms}},
		{&test{wall: time.Hour, cpu: time.Hour}, limits{9 * ms, 5 * ms}, limits{mostLeeway, mostLeeway}},
		{&test{wall: time.Hour, cpu: time.Hour}, limits{time.Minute, time.Second}, limits{time.Minute, time.Second}},
	}
	for _, row := range rows {
		assert.Equal(t, batch{tests: []*test{{suite: row.suite}}}.withLeeway(row.taken), row.want)
	}
}
