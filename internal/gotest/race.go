//go:build race

package gotest

import "runtime"

// Race says whether this binary was built with -race.
const Race = true

func raceReports() int { return runtime.RaceErrors() }
