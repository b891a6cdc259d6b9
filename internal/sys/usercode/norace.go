//go:build !race

package usercode

func raceReports() int { return 0 }
