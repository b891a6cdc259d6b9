// Package limiter is a token bucket. It is here as an example of a Go package
// whose claims are .tri cases: run them with go test in this directory.
package limiter

import (
	"errors"
	"time"
)

// A Policy says how many requests may come at once, and how fast room comes back.
type Policy struct {
	Burst int
	Every time.Duration // the time in which one token returns
}

// A Decision is the answer to one request.
type Decision struct {
	Allowed    bool
	RetryAfter time.Duration // until the next token, if it is not allowed
}

// A Limiter keeps a bucket for each client.
type Limiter struct {
	policy Policy
	now    func() time.Time
	full   map[string]time.Time // when each client's bucket is full again
}

// New returns a limiter that reads the time from now.
func New(policy Policy, now func() time.Time) (*Limiter, error) {
	if policy.Burst < 1 || policy.Every <= 0 {
		return nil, errors.New("a policy needs a burst and an interval above zero")
	}
	return &Limiter{policy, now, map[string]time.Time{}}, nil
}

// Allow takes a token from the client's bucket, if it has one.
func (l *Limiter) Allow(client string) Decision {
	now := l.now()
	owed := max(l.full[client].Sub(now), 0) + l.policy.Every
	if over := owed - time.Duration(l.policy.Burst)*l.policy.Every; over > 0 {
		return Decision{RetryAfter: over}
	}
	l.full[client] = now.Add(owed)
	return Decision{Allowed: true}
}
