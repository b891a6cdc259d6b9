package golden

import (
	"fmt"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/result/normalize"
)

// WithRules applies the ready-made rules of those names, such as "uuid" and "time", as a
// header's scrub does. They take their place in the order of [WithScrub].
func WithRules(names ...string) Option {
	return ownOption(func(g *Goldie) (err error) {
		for _, name := range names {
			rule, ok := normalize.Ready(name)
			if !ok {
				return fmt.Errorf("in WithRules: found %q, want one of %q", name, normalize.ReadyNames())
			}
			g.scrubs = append(g.scrubs, rule)
		}
		g.scrubs, err = g.scrubs.InModule(gotest.PackageDir())
		if err != nil {
			return fmt.Errorf("in WithRules: %w", err)
		}
		return nil
	})
}

// WithRound rounds each fraction to that many significant digits, from 1 to 15.
func WithRound(digits int) Option {
	return ownOption(func(g *Goldie) error {
		rule, err := normalize.Round(int64(digits))
		if err != nil {
			return fmt.Errorf("in WithRound: %w", err)
		}
		g.scrubs = append(g.scrubs, rule)
		return nil
	})
}
