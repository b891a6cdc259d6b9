package script

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/txtar"
)

// A Source is the text of a script.
type Source struct {
	Path  string // as the test would open it
	Lines []Line

	text    []byte
	body    []byte // without a BOM, which testscript would take for a command
	archive *txtar.Archive
}

// A Line is one line before the script's first file section.
type Line struct {
	Text     string
	Number   int    // from 1
	Offset   int    // where what follows the conditions starts in Text
	Command  string // without quotes and before expansion; "" if there is none
	Variable bool   // the command is known only once it is expanded
	Name     string // what the line's block stands under, if it may start a program

	conditions []string // without their brackets
	words      []string // as they are written
}

// brokenMarker is the line that package txtar takes for a marker, and panics on.
var brokenMarker = regexp.MustCompile(`(?m)^-- --\r?$`)

// Parse splits a script into its lines and sections.
func Parse(path string, text []byte) (*Source, error) {
	body := bytes.TrimPrefix(text, []byte("\uFEFF"))
	if bytes.Contains(body, []byte("-- --")) { // which is much cheaper than the pattern
		if at := brokenMarker.FindIndex(body); at != nil {
			number := bytes.Count(body[:at[0]], []byte("\n")) + 1
			return nil, fmt.Errorf("%s:%d: testscript cannot read the line `-- --`: "+
				"start each line of its section with >, and `unquote` the section", path, number)
		}
	}
	s := &Source{Path: path, text: text, body: body, archive: txtar.Parse(body)}
	seen := map[string]int{}
	for text := range strings.Lines(string(s.archive.Comment)) {
		l := Line{Text: strings.TrimSuffix(text, "\n"), Number: len(s.Lines) + 1}
		l.parse()
		if l.Variable || l.Command == "exec" || MainCommands()[l.Command] {
			// No line has an unquoted # in a word, so the count cannot be mistaken for one.
			l.Name = strings.Join(l.words, " ")
			seen[l.Name]++
			if n := seen[l.Name]; n > 1 {
				l.Name = fmt.Sprintf("%s #%d", l.Name, n)
			}
		}
		s.Lines = append(s.Lines, l)
	}
	return s, nil
}

// Sections returns the text from the script's first file section on.
func (s *Source) Sections() []byte {
	// The comment is one byte longer than the text if its last newline was missing.
	return s.body[min(len(s.archive.Comment), len(s.body)):]
}

// parse finds the line's words, its conditions and its command.
//
//	line = { "[" condition "]" } [ "!" ] command { argument } [ "#" comment ] .
func (l *Line) parse() {
	negated := false
	for _, w := range splitWords(l.Text) {
		l.words = append(l.words, w.text)
		if l.Command != "" {
			continue
		}
		plain := strings.ReplaceAll(w.text, "'", "")
		isCondition := len(plain) > 1 && plain[0] == '[' && plain[len(plain)-1] == ']'
		switch {
		case negated:
			l.Command = plain
		case isCondition:
			l.conditions = append(l.conditions, strings.TrimSpace(plain[1:len(plain)-1]))
		case plain == "!":
			negated, l.Offset = true, w.offset
		default:
			l.Command, l.Offset = plain, w.offset
		}
	}
	l.Variable = strings.Contains(l.Command, "$")
}

var backgroundWord = regexp.MustCompile(`^&(\w+&)?$`)

// IsBackground reports whether a command's last word puts it in the background.
func IsBackground(last string) bool { return backgroundWord.MatchString(last) }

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
func (s *Source) isEmpty() bool {
	return !slices.ContainsFunc(s.Lines, func(l Line) bool {
		text := strings.TrimLeft(l.Text, " \t\r")
		return text != "" && text[0] != '#'
	})
}

// recordedAt returns the number of the line at which l's block is taken: its own, or
// for a background command that of the wait for it. It is 0 if there is no such wait.
func (s *Source) recordedAt(l *Line) int {
	last := l.words[len(l.words)-1]
	if !IsBackground(last) {
		return l.Number
	}
	for _, later := range s.Lines[l.Number:] {
		if later.Command != "wait" && !later.Variable {
			continue
		}
		name := later.words[len(later.words)-1]
		if later.Variable || name == "wait" || "&"+name+"&" == last || strings.ContainsAny(name, "$'") {
			return later.Number
		}
	}
	return 0
}

// MissingPrograms returns the NAME of each condition [!exec:NAME] of the line.
func (l *Line) MissingPrograms() (names []string) {
	for _, condition := range l.conditions {
		condition, negated := strings.CutPrefix(condition, "!")
		if name, ok := strings.CutPrefix(strings.TrimSpace(condition), "exec:"); ok && negated {
			names = append(names, name)
		}
	}
	return names
}

// MainDir returns the directory in which testscript.Main has put a copy of this
// binary for each of its commands, or "". It shows them in no other way.
var MainDir = sync.OnceValue(func() string {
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

// MainCommands returns the commands of testscript.Main, which may be written without exec.
var MainCommands = sync.OnceValue(func() map[string]bool {
	commands := map[string]bool{}
	entries, _ := os.ReadDir(MainDir()) // there are none without Main
	for _, entry := range entries {
		name := entry.Name()
		if runtime.GOOS == "windows" {
			name = strings.TrimSuffix(name, ".exe")
		}
		commands[name] = true
	}
	return commands
})
