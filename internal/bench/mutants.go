//go:build unix

package main

import (
	"fmt"
	"strings"
)

// mutantRows compares switches with one build for each mutant.
func mutantRows(n int) []row {
	functions := max(1, n/300)
	run := func(flags string) side {
		// A new constant each time keeps the last round's builds from serving this one.
		script := `echo "package m; const round = $$" >round.go && exec tri mutate run code.go ` + flags
		return side{suite: mutable{}, cases: functions, command: []string{"sh", "-c", script}}
	}
	name := fmt.Sprintf("%d Go mutants behind switches against one build for each", mutantsInFunction*functions)
	return []row{{name, run(""), run("--build-each"), cpu(0.05)}, caseRow(n)}
}

// caseRow compares the cases that reach a mutant with all of its suite's. A -run in
// GOFLAGS keeps tri mutate from choosing among them.
func caseRow(n int) row {
	cases := max(2, n/50)
	run := func(flags string) side {
		script := `GOFLAGS="-buildvcs=false ` + flags + `" exec tri mutate run --operators return-zero code.go`
		return side{suite: dispatching{}, cases: cases, command: []string{"sh", "-c", script}}
	}
	name := fmt.Sprintf("%d mutants under as many `Build` cases: those that reach each against all", cases)
	return row{name, run(""), run("-run=."), cpu(0.1)}
}

// dispatching is a program with a function for each case of its suite.
type dispatching struct{}

func (dispatching) files(cases int) []file {
	var code, table strings.Builder
	var all []file
	for i := range cases {
		fmt.Fprintf(&code, "func label%d(text string) string { return strings.ToUpper(text) }\n", i)
		fmt.Fprintf(&table, "\"%d\": label%[1]d,\n", i)
		header := fmt.Sprintf("#{ args = [\"%d\"] }\n", i)
		all = append(all, caseFile(i, "tri", header), caseFile(i, "expected", "exit=0\nINPUT\n"))
	}
	return append(append(all, moduleFiles()...),
		file{"code.go", "package main\n\nimport \"strings\"\n\n" + code.String()},
		file{"main.go", "package main\n\nimport \"os\"\n\nvar labels = map[string]func(string) string{\n" + table.String() +
			"}\n\nfunc main() { println(labels[os.Args[1]](\"input\")) }\n"},
		gateTest(`Runtime: gatetest.Build(".")`),
	)
}

const mutantsInFunction = 6

// mutable is a Go module with a function and a test for each case. Its tests kill
// every mutant, so a side passes only if it has run them all.
type mutable struct{}

func (mutable) files(cases int) []file {
	var code, tests strings.Builder
	for i := range cases {
		fmt.Fprintf(&code, `
func Label%d(text string, n int) string {
	if n == 0 {
		return text
	}
	return strings.ToUpper(text)
}
`, i)
		fmt.Fprintf(&tests, `
func TestLabel%d(t *testing.T) {
	if Label%[1]d("input", 0) != "input" || Label%[1]d("input", 1) != "INPUT" {
		t.Fail()
	}
}
`, i)
	}
	return []file{
		{"go.mod", "module m\n\ngo 1.25\n"},
		{"code.go", "package m\n\nimport \"strings\"\n" + code.String()},
		{"code_test.go", "package m\n\nimport \"testing\"\n" + tests.String()},
	}
}
