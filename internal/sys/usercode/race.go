//go:build race

package usercode

import "runtime"

func raceReports() int { return runtime.RaceErrors() }
