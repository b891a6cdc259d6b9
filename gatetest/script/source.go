package script

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/txtar"
)

// A source is the text of a script.
type source struct {
	path    string // as the test would open it
	text    []byte
	body    []byte // without a BOM, which testscript would take for a command
	archive *txtar.Archive
	lines   []line
}

// A line is one line before the script's first file section.
type line struct {
	text   string
	number int // from 1

	conditions []string // without their brackets
	offset     int      // where what follows the conditions starts in text
	command    string   // without quotes and before expansion; "" if there is none
	variable   bool     // the command is known only once it is expanded

	// name is what the line's record stands under, if it may start a program.
	name  string
	words []string // as they are written
}

func parseSource(path string, text []byte) *source {
	body := bytes.TrimPrefix(text, []byte("\uFEFF"))
	s := &source{path: path, text: text, body: body, archive: txtar.Parse(body)}
	seen := map[string]int{}
	for text := range strings.Lines(string(s.archive.Comment)) {
		l := line{text: strings.TrimSuffix(text, "\n"), number: len(s.lines) + 1}
		l.parse()
		if l.variable || l.command == "exec" || mainCommands()[l.command] {
			// No line has an unquoted # in a word, so the count cannot be mistaken for one.
			l.name = strings.Join(l.words, " ")
			seen[l.name]++
			if n := seen[l.name]; n > 1 {
				l.name = fmt.Sprintf("%s #%d", l.name, n)
			}
		}
		s.lines = append(s.lines, l)
	}
	return s
}

// parse finds the line's words, its conditions and its command.
//
//	line = { "[" condition "]" } [ "!" ] command { argument } [ "#" comment ] .
func (l *line) parse() {
	negated := false
	for _, w := range splitWords(l.text) {
		l.words = append(l.words, w.text)
		plain := strings.ReplaceAll(w.text, "'", "")
		switch {
		case l.command != "":
		case !negated && len(plain) > 1 && plain[0] == '[' && plain[len(plain)-1] == ']':
			l.conditions = append(l.conditions, strings.TrimSpace(plain[1:len(plain)-1]))
		case !negated && plain == "!":
			negated, l.offset = true, w.offset
		default:
			if !negated {
				l.offset = w.offset
			}
			l.command, l.variable = plain, strings.Contains(plain, "$")
		}
	}
}

type word struct {
	text   string
	offset int
}

// splitWords cuts a line where testscript does: at blanks, up to a #, except between
// single quotes. A line with an open quote has no words, and testscript reports it.
func splitWords(text string) (words []word) {
	start, quoted := -1, false
	for i, c := range []byte(text + " ") {
		if c == '\'' {
			quoted = !quoted // a doubled quote closes and opens again
		}
		separates := !quoted && strings.IndexByte(" \t\r#", c) >= 0
		switch {
		case !separates && start < 0:
			start = i
		case separates && start >= 0:
			words, start = append(words, word{text[start:i], start}), -1
		}
		if separates && c == '#' {
			break
		}
	}
	if quoted {
		return nil
	}
	return words
}

// isEmpty reports whether the script has only comments before its file sections.
func (s *source) isEmpty() bool {
	return !slices.ContainsFunc(s.lines, func(l line) bool {
		text := strings.TrimLeft(l.text, " \t\r")
		return text != "" && text[0] != '#'
	})
}

// recordedAt returns the number of the line at which l's record is taken: its own, or
// for a background command that of the wait for it. It is 0 if there is no such wait.
func (s *source) recordedAt(l *line) int {
	last := l.words[len(l.words)-1]
	if !backgroundWord.MatchString(last) {
		return l.number
	}
	for _, later := range s.lines[l.number:] {
		if later.command != "wait" && !later.variable {
			continue
		}
		name := later.words[len(later.words)-1]
		if later.variable || name == "wait" || "&"+name+"&" == last || strings.ContainsAny(name, "$'") {
			return later.number
		}
	}
	return 0
}

// missingPrograms returns the NAME of each condition [!exec:NAME] of the line.
func (l *line) missingPrograms() (names []string) {
	for _, condition := range l.conditions {
		condition, negated := strings.CutPrefix(condition, "!")
		if name, ok := strings.CutPrefix(strings.TrimSpace(condition), "exec:"); ok && negated {
			names = append(names, name)
		}
	}
	return names
}

// mainDir returns the directory in which testscript.Main has put a copy of this
// binary for each of its commands, or "". It shows them in no other way.
var mainDir = sync.OnceValue(func() string {
	self, _ := os.Executable() // without it there is no copy either
	binary, err := os.Stat(self)
	if err != nil {
		return ""
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !strings.HasPrefix(filepath.Base(filepath.Dir(dir)), "testscript-main") {
			continue
		}
		// The directory may be that of another test binary, which started this one.
		entries, _ := os.ReadDir(dir)
		if len(entries) > 0 {
			if first, err := entries[0].Info(); err == nil && first.Size() == binary.Size() {
				return dir
			}
		}
	}
	return ""
})

// mainCommands returns the commands of testscript.Main, which may be written without exec.
var mainCommands = sync.OnceValue(func() map[string]bool {
	commands := map[string]bool{}
	entries, _ := os.ReadDir(mainDir()) // there are none without Main
	for _, entry := range entries {
		name := entry.Name()
		if runtime.GOOS == "windows" {
			name = strings.TrimSuffix(name, ".exe")
		}
		commands[name] = true
	}
	return commands
})
