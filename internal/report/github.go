package report

import (
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/verdict"
)

// A Level says how GitHub shows an annotation.
type Level string

// The levels, from worst to best.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

// An Annotation is a message that GitHub Actions shows beside a line of a file.
// Positions start at 1, and what is zero is left out.
type Annotation struct {
	Level                            Level
	File                             string // see [RepositoryPath]
	Line, EndLine, Column, EndColumn int
	Title, Message                   string
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")

	colourCode  = regexp.MustCompile("\x1b\\[[0-9;]*m")
	controlCode = regexp.MustCompile(`[^\P{Cc}\t\r\n]`)
)

// WithoutColour removes the codes with which a program colours its output.
func WithoutColour(text string) string { return colourCode.ReplaceAllString(text, "") }

// String returns the workflow command: one line, without its newline, whatever the texts contain.
func (a Annotation) String() string {
	var properties []string
	add := func(name, value string) {
		if value != "" {
			properties = append(properties, name+"="+escapeProperty.Replace(value))
		}
	}
	position := func(name string, n int) {
		if n > 0 && a.File != "" {
			add(name, strconv.Itoa(n))
		}
	}
	add("file", a.File)
	position("line", a.Line)
	position("endLine", a.EndLine)
	position("col", a.Column)
	position("endColumn", a.EndColumn)
	add("title", a.Title)
	command := strings.TrimSpace(string(cmp.Or(a.Level, Error)) + " " + strings.Join(properties, ","))
	line := WithoutColour("::" + command + "::" + escapeMessage.Replace(a.Message))
	return controlCode.ReplaceAllString(strings.ToValidUTF8(line, "\uFFFD"), "\uFFFD")
}

// Annotations returns an error for each case that failed, and a warning for each hold.
func Annotations(cases []Test) []Annotation {
	const longest = 4000 // GitHub cuts a message at 4,096 characters
	var annotations []Annotation
	for _, t := range cases {
		if t.Verdict == verdict.Pass {
			continue
		}
		a := Annotation{Level: Error, File: t.File, Line: t.Line, Title: t.Verdict.String() + ": " + t.Title()}
		if t.Verdict == verdict.Hold {
			a.Level = Warning
		}
		a.Message = cmp.Or(strings.TrimRight(t.Output, "\r\n"), a.Title)
		if len(a.Message) > longest {
			a.Message = a.Message[:longest] + "..."
		}
		annotations = append(annotations, a)
	}
	return annotations
}

// Inert returns a writer that keeps GitHub from taking a line of others' text
// for a workflow command, by a backslash. Each Write should be of whole lines.
func Inert(w io.Writer) io.Writer { return inert{w} }

type inert struct{ w io.Writer }

// commandStart finds both spellings of a command. The older counts anywhere in a line.
var commandStart = regexp.MustCompile(`((?:^|[\r\n])[\s\pZ]*:)(:)|(##)(\[)`)

func (i inert) Write(text []byte) (int, error) {
	if _, err := i.w.Write(commandStart.ReplaceAll(text, []byte(`$1$3\$2$4`))); err != nil {
		return 0, err
	}
	return len(text), nil
}
