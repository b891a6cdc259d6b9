package casefile

import (
	"slices"

	"github.com/trigate/trigate/internal/header"
)

// unwired names the values that no runtime honours, so that each refuses them as it would a key.
func (c *Case) unwired() (keys []string) {
	x := c.Extra()
	if len(x.Scrub) != len(c.Scrub) {
		keys = append(keys, "scrub without with")
	}
	if slices.ContainsFunc(x.Files, func(f header.File) bool { return f.HasMode }) {
		keys = append(keys, "mode")
	}
	if c.Kind == Crash || slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Kind == Crash }) {
		keys = append(keys, "crash")
	}
	if slices.ContainsFunc(x.Steps, func(s header.StepExtra) bool { return s.Title != "" }) {
		keys = append(keys, "name")
	}
	return keys
}
