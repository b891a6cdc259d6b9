package limiter

import (
	"testing"
	"time"

	"github.com/trigate/trigate/gatetest"
)

func TestClaims(t *testing.T) {
	gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Tri{Bind: func(b *gatetest.Bindings) {
		// Each case has its own limiter, and its own clock.
		var l *Limiter
		now := time.Unix(0, 0)

		b.Func("limiter.start", func(policy Policy) (err error) {
			l, err = New(policy, func() time.Time { return now })
			return err
		})
		b.Func("limiter.allow", func(client string) Decision { return l.Allow(client) })
		b.Func("wait", func(d time.Duration) { now = now.Add(d) })
	}}})
}
