//go:build unix

package main

import (
	"fmt"
	"slices"
	"strconv"
)

// A row compares two sides, by the ratio of the first one's time to the second's.
type row struct {
	name       string
	ours, peer side
	target     float64
}

// A side is one command, run in the folder of a generated suite.
type side struct {
	suite   generator // nil if it judges nothing
	cases   int
	command []string
	update  bool // it records every transcript anew
}

func rows(n int) []row {
	test := func(suite generator, cases int, harness, name string) side {
		return side{suite: suite, cases: cases, command: []string{harness + ".test", "-test.run=^" + name + "$"}}
	}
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
	return append([]row{
		{"`Func` against goldie", inFiles(n), test(files{}, n, "goldie", "TestGoldie"), 0.9},
		{"`Func` against testscript in process", inFiles(n), test(scripts{"upper"}, n, "script", "TestScript"), 0.1},
		{"`Command` against testscript", command, test(scripts{"exec upper"}, n, "script", "TestScript"), 0.85},
		{"`golden` against goldie", test(files{}, n, "ourgolden", "TestGoldie"), test(files{}, n, "goldie", "TestGoldie"), 1},
		{"`script.Run` against testscript", test(scripts{"exec upper"}, n, "ourscript", "TestScript"), test(scripts{"exec upper"}, n, "script", "TestScript"), 1.1},
		{"`script.Run` against testscript, both in process", test(scripts{"upper"}, n, "ourscript", "TestScript"), test(scripts{"upper"}, n, "script", "TestScript"), 1.1},
		{"`script.Run` with `Output` against testscript", test(recordedScripts{}, n, "ourscript", "TestOutput"), test(scripts{"exec upper"}, n, "script", "TestScript"), 1.1},
		{"`Command` against bare `os/exec`", command, test(files{}, n, "bare", "TestExec"), 1.25},
		{"named cases of a source test against empty subtests", inSource(n), empty, 2},
		{"fib(30) against starlark-go", fibTri, fibStar, 0.2},
		{"5,000,000 appends and a sum against starlark-go", sumTri, sumStar, 0.2},
		{growth + "files, run", inFiles(10 * n), inFiles(n), 12},
		{growth + "files, update", updating(inFiles(10 * n)), updating(inFiles(n)), 12},
		{growth + "named transcript cases, run", inOne(10 * n), inOne(n), 12},
		{growth + "named transcript cases, update", updating(inOne(10 * n)), updating(inOne(n)), 12},
		{growth + "named cases of a source test", inSource(10 * n), inSource(n), 12},
		{fmt.Sprintf("one of %d files by `-run` against all", 10*n), one, inFiles(10 * n), 0.2},
	}, slices.Concat(consoleRows(n), mutantRows(n))...)
}
