//go:build race

package gotest

// Race says whether this binary was built with -race.
const Race = true
