//go:build unix

package main

import (
	"fmt"
	"strings"
)

// commandsInAFile is how often a scenario runs the program on its one input.
const commandsInAFile = 3

// consoleRows are the rows on console cases, for suites of n cases elsewhere.
func consoleRows(n int) []row {
	some := max(n/5, 1)
	inOne := func(commands int) side { return test(longConsole{}, max(commands, 1), "console", "TestFunc") }
	return []row{
		{"console cases against testscript", test(consoles{}, some, "console", "TestCommand"), test(scripts{"exec upper", commandsInAFile}, some, "script", "TestScript"), wall(1)},
		{"console cases with a `Func` against testscript in process", test(consoles{}, some, "console", "TestFunc"), test(scripts{"upper", commandsInAFile}, some, "script", "TestScript"), wall(0.35)},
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

func (consoles) files(cases int) (all []file) {
	for i := range cases {
		all = append(all, caseFile(i, "md", consoleFile(i, commandsInAFile)))
	}
	return all
}

// longConsole is one Markdown file with a command for each case.
type longConsole struct{}

func (longConsole) files(cases int) []file {
	return []file{{"testdata/all.md", consoleFile(0, cases)}}
}
