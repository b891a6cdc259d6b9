package transcript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
)

// Parse reads a transcript, and returns its cases in their order: one or more
// with a name, or one without. An error is an *Error that is led by path.
func Parse(path string, data []byte) ([]Case, error) {
	p := parser{path: path}
	if len(data) > MaxSize {
		return nil, p.errorf("the transcript is larger than the limit of %d MiB", MaxSize>>20)
	}
	p.text = strings.TrimPrefix(string(data), bom)
	p.next()
	p.skipEmpty()
	if word, _ := p.marker(); word == "case" {
		return p.namedCases()
	}
	cases := make([]Case, 1)
	if err := p.block(&cases[0], p.start, p.number); err != nil {
		return nil, err
	}
	if !p.atEnd() {
		return nil, p.errorf("a named case follows one without a name")
	}
	return cases, nil
}

type parser struct {
	path, text string
	line       string // the current line, without its end
	number     int
	start, end int // its offsets in text, with its end
}

func (p *parser) atEnd() bool { return p.start == len(p.text) }

func (p *parser) next() {
	p.start, p.end = p.end, len(p.text)
	if i := strings.IndexByte(p.text[p.start:], '\n'); i >= 0 {
		p.end = p.start + i + 1
	}
	p.line = trimEnd(p.text[p.start:p.end])
	p.number++
}

func (p *parser) skipEmpty() {
	for p.line == "" && !p.atEnd() {
		p.next()
	}
}

func (p *parser) errorf(format string, args ...any) error {
	return &Error{Path: p.path, Line: max(p.number, 1), Msg: fmt.Sprintf(format, args...)}
}

// marker cuts the current line, if it is a marker, into its first word and the rest.
func (p *parser) marker() (word, rest string) {
	if !isMarker(p.line) {
		return "", ""
	}
	word, rest, _ = strings.Cut(strings.TrimSuffix(p.line[len("-- "):], " --"), " ")
	return word, rest
}

// name reads the name in the current marker, and enters it among those seen.
func (p *parser) name(seen map[string]int) (string, error) {
	word, stored := p.marker()
	name, err := decodeName(stored)
	if err != nil || name == "" {
		return "", p.errorf("found %.80q, want a name after `%s`, plain or Go-quoted", p.line, word)
	}
	if line, ok := seen[name]; ok {
		return "", p.errorf("%s %q is already on line %d", word, name, line)
	}
	seen[name] = p.number
	return name, nil
}

// transcript = { "-- case NAME --" block } | block .
func (p *parser) namedCases() ([]Case, error) {
	var cases []Case
	seen := map[string]int{}
	for !p.atEnd() {
		name, err := p.name(seen)
		if err != nil {
			return nil, err
		}
		start, line := p.start, p.number
		p.next()
		cases = append(cases, Case{Name: name})
		if err := p.block(&cases[len(cases)-1], start, line); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// block = { ( "-- step N --" | "-- step TITLE --" ) run } | run .
func (p *parser) block(c *Case, start, line int) error {
	p.skipEmpty()
	word, _ := p.marker()
	c.Stepped = word == "step"
	titles := map[string]int{}
	for ; !p.atEnd() && word != "case" || c.Runs == nil; word, _ = p.marker() {
		if !c.Stepped && c.Runs != nil {
			return p.errorf("a step follows a run that is no step")
		}
		var title string
		var err error
		if c.Stepped {
			if title, err = p.step(len(c.Runs), titles); err != nil {
				return err
			}
			p.next()
		}
		run, err := p.run()
		if err != nil {
			return err
		}
		run.Title = title
		c.Runs = append(c.Runs, run)
	}
	c.Line, c.Text = line, p.text[start:p.start]
	return nil
}

// step reads the marker of a step that has so many before it, and returns its
// title, if it has one. Only the steps without a title are counted.
func (p *parser) step(before int, titles map[string]int) (string, error) {
	_, number := p.marker()
	if !isNumber(number) {
		return p.name(titles)
	}
	if want := strconv.Itoa(before - len(titles) + 1); number != want {
		return "", p.errorf("found step %.20s, want step %s", number, want)
	}
	return "", nil
}

// run = "exit=N" section { ( "-- stdout --" | "-- file NAME --" ) section } .
func (p *parser) run() (run Run, err error) {
	if run.Exit, err = p.status(); err != nil {
		return run, err
	}
	run.Stderr, err = p.section()
	hasStdout, files := false, map[string]int{}
	for err == nil && !p.atEnd() {
		switch word, rest := p.marker(); {
		case word == "case", word == "step":
			return sorted(run), nil
		case word == "stdout" && rest == "" && hasStdout:
			err = p.errorf("this run already has a `-- stdout --`")
		case word == "stdout" && rest == "":
			hasStdout = true
			run.Stdout, err = p.section()
		case word == "file":
			var f File
			if f.Name, err = p.name(files); err == nil {
				f.Content, err = p.section()
			}
			run.Files = append(run.Files, f)
		default:
			err = p.errorf("unknown marker %.80q: want case, step, stdout or file; as output, write the line as %s%.80q",
				p.line, escape.Prefix, p.line+"\n")
		}
	}
	return sorted(run), err
}

func sorted(run Run) Run {
	slices.SortFunc(run.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return run
}

func (p *parser) status() (int, error) {
	if p.skipEmpty(); p.atEnd() {
		return 0, p.errorf("found the end of the file, want a status such as exit=0")
	}
	if strings.Contains(p.line, "\r") {
		return 0, p.errorf("a line ends in CR alone: save the file with LF or CRLF line ends")
	}
	digits, ok := strings.CutPrefix(p.line, "exit=")
	exit, err := strconv.Atoi(digits)
	if !ok || err != nil {
		return 0, p.errorf("found %.80q, want a status such as exit=0", p.line)
	}
	return exit, nil
}

// section decodes the lines after the current one, up to a marker or the end.
func (p *parser) section() (string, error) {
	p.next()
	start, end := p.start, p.start
	number := p.number
	for ; !p.atEnd() && !isMarker(p.line); p.next() {
		if p.line != "" {
			end = p.end
		}
	}
	stored := p.text[start:end]
	if strings.HasSuffix(stored, "\n") && !strings.Contains(stored, "\r") && !strings.Contains(stored, escape.Prefix) {
		return stored, nil // as most are: it stands for itself
	}
	var content strings.Builder
	for line := range strings.Lines(stored) {
		bytes, err := escape.Decode(trimEnd(line))
		if err != nil {
			p.number = number
			return "", p.errorf("found %.80q, want one Go-quoted string after the backslash", trimEnd(line))
		}
		content.WriteString(bytes)
		number++
	}
	return content.String(), nil
}
