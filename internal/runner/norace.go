//go:build !race

package runner

// Race says whether this binary was built with -race.
const Race = false

func raceReports() int { return 0 }
