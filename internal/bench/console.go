//go:build unix

package main

import (
	"fmt"
	"iter"
	"strings"
)

// commandsInAFile is how often a scenario runs the program on its one input.
const commandsInAFile = 3

// consoleRows are the rows on console cases, for suites of n cases elsewhere.
func consoleRows(n int) []row {
	test := func(suite generator, cases int, harness, name string) side {
		return side{suite: suite, cases: max(cases, 1), command: []string{harness + ".test", "-test.run=^" + name + "$"}}
	}
	inOne := func(commands int) side { return test(longConsole{}, commands, "console", "TestFunc") }
	return []row{
		{"console cases against testscript", test(consoles{}, n/5, "console", "TestCommand"), test(scenarios{"exec upper"}, n/5, "script", "TestScript"), wall(1)},
		{"console cases with a `Func` against testscript in process", test(consoles{}, n/5, "console", "TestFunc"), test(scenarios{"upper"}, n/5, "script", "TestScript"), wall(0.35)},
		{fmt.Sprintf("%d against %d commands in one console case", n, n/10), inOne(n), inOne(n / 10), wall(12)},
	}
}

// consoleFile has case i's input, and a command that is run on it a number of times.
func consoleFile(i, commands int) string {
	input, stdout, stderr := one(i)
	command := fmt.Sprintf("$ upper in\n%s! %s[exit 1]\n", stdout, stderr)
	return "```text file=in\n" + input + "```\n\n```console\n" + strings.Repeat(command, commands) + "```\n"
}

// consoles is a Markdown file for each case.
type consoles struct{}

func (consoles) files(cases int) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := range cases {
			if !yield(fmt.Sprintf("testdata/c%d.md", i), consoleFile(i, commandsInAFile)) {
				return
			}
		}
	}
}

// longConsole is one Markdown file with a command for each case.
type longConsole struct{}

func (longConsole) files(cases int) iter.Seq2[string, string] {
	return listed("testdata/all.md", consoleFile(0, cases))
}

// scenarios is what consoles is, for testscript. Its commands share their two expected files.
type scenarios struct{ command string }

func (s scenarios) files(cases int) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		commands := strings.Repeat("! "+s.command+" in\ncmp stdout out\ncmp stderr err\n", commandsInAFile)
		for i := range cases {
			input, stdout, stderr := one(i)
			if !yield(fmt.Sprintf("testdata/c%d.txtar", i), fmt.Sprintf("%s-- in --\n%s-- out --\n%s-- err --\n%s", commands, input, stdout, stderr)) {
				return
			}
		}
	}
}
