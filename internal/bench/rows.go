//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// A row compares two sides, by the ratios of the first one's times to the second's.
type row struct {
	name       string
	ours, peer side
	target     target
}

// A target is the most that one of a row's ratios may be.
type target struct {
	ratio float64
	cpu   bool // it is that of the CPU times, and not of the wall times
}

func wall(ratio float64) target { return target{ratio: ratio} }
func cpu(ratio float64) target  { return target{ratio: ratio, cpu: true} }

// A side is one command, run in the directory of a generated suite.
type side struct {
	suite   generator // nil if it judges nothing
	cases   int
	before  string // a shell command that comes before each run, and is not timed
	command []string
	update  bool // it records every transcript anew
}

// test returns the side that runs one test of a harness.
func test(suite generator, cases int, harness, name string) side {
	return side{suite: suite, cases: cases, command: []string{harness + ".test", "-test.run=^" + name + "$"}}
}

func rows(n int) []row {
	updating := func(s side) side {
		s.command, s.update = append(s.command, "-update"), true
		return s
	}
	inFiles := func(cases int) side { return test(files{}, cases, "ours", "TestFunc") }
	inOne := func(cases int) side { return test(namedTranscripts{}, cases, "ours", "TestNamedFunc") }
	inSource := func(cases int) side { return test(namedClaims{}, cases, "ours", "TestTri") }
	command := test(files{}, n, "ours", "TestCommand")
	empty := side{command: []string{"bare.test", "-test.run=TestEmpty", strconv.Itoa(n)}}
	program := func(name string) (ours, peer side) {
		return side{suite: programs{}, command: []string{"tri", name + ".tri"}}, side{suite: programs{}, command: []string{"star", name + ".star"}}
	}
	fibTri, fibStar := program("fib")
	sumTri, sumStar := program("sum")
	one := inFiles(10 * n)
	one.command = []string{"ours.test", "-test.run=^TestFunc$/^c0.txt$"}
	growth := fmt.Sprintf("%d against %d ", 10*n, n)
	return slices.Concat(waitRows(), []row{
		{"`Func` against goldie with `t.Parallel`", inFiles(n), test(files{}, n, "goldie", "TestParallel"), wall(0.7)},
		{"`Func` against goldie in a plain loop", inFiles(n), test(files{}, n, "goldie", "TestGoldie"), cpu(0.8)},
		{"`Func` against testscript in process", inFiles(n), test(scripts{"upper", 1}, n, "script", "TestScript"), wall(0.1)},
		{"`Command` against testscript", command, test(scripts{"exec upper", 1}, n, "script", "TestScript"), wall(0.85)},
		{"`golden` against goldie", test(files{}, n, "ourgolden", "TestGoldie"), test(files{}, n, "goldie", "TestGoldie"), wall(1)},
		{"`script.Run` against testscript", test(scripts{"exec upper", 1}, n, "ourscript", "TestScript"), test(scripts{"exec upper", 1}, n, "script", "TestScript"), wall(1.1)},
		{"`script.Run` against testscript, both in process", test(scripts{"upper", 1}, n, "ourscript", "TestScript"), test(scripts{"upper", 1}, n, "script", "TestScript"), wall(1.1)},
		{"`script.Run` with `Output` against testscript", test(recordedScripts{}, n, "ourscript", "TestOutput"), test(scripts{"exec upper", 1}, n, "script", "TestScript"), wall(1.1)},
		{"`Command` against bare `os/exec`", command, test(files{}, n, "bare", "TestExec"), wall(1.25)},
		{"named cases of a source test against empty subtests", inSource(n), empty, wall(2)},
		{"fib(30) against starlark-go", fibTri, fibStar, wall(0.2)},
		{"5,000,000 appends and a sum against starlark-go", sumTri, sumStar, wall(0.2)},
		{growth + "files, run", inFiles(10 * n), inFiles(n), wall(12)},
		{growth + "files, update", updating(inFiles(10 * n)), updating(inFiles(n)), wall(12)},
		{growth + "named transcript cases, run", inOne(10 * n), inOne(n), wall(12)},
		{growth + "named transcript cases, update", updating(inOne(10 * n)), updating(inOne(n)), wall(12)},
		{growth + "named cases of a source test", inSource(10 * n), inSource(n), wall(12)},
		{fmt.Sprintf("one of %d files by `-run` against all", 10*n), one, inFiles(10 * n), wall(0.2)},
	}, consoleRows(n), mutantRows(n))
}

// againstEarlier returns a row for each of our sides that an earlier checkout has
// too, whose binaries are in that directory.
func againstEarlier(rows []row, bin string) (earlier []row) {
	seen := map[string]bool{}
	for _, r := range rows {
		peer, key := r.ours, fmt.Sprintf("%T %v", r.ours.suite, r.ours)
		peer.command = slices.Concat([]string{filepath.Join(bin, r.ours.command[0])}, r.ours.command[1:])
		if _, err := os.Stat(peer.command[0]); err == nil && !seen[key] {
			seen[key] = true
			earlier = append(earlier, row{"our side of: " + r.name, r.ours, peer, wall(1)})
		}
	}
	return earlier
}
