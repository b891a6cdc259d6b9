package shell

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A redirection changes the streams. An error is one that bash reports too, with the status 1.
type redirection func(*state) error

// redirect applies redirections in order, and reports whether the command may run.
// What they open is closed at the end of the statement.
func (st *state) redirect(redirections []redirection) bool {
	st.redirecting = true
	defer func() { st.redirecting = false }()
	for _, apply := range redirections {
		if err := apply(st); err != nil && !st.halted() {
			st.warn("%v", err)
			return false
		}
	}
	return !st.halted()
}

func (st *state) restore(old streams) { st.streams = old }

// cleanUp undoes what a statement has opened, and keeps that many cleanups of those around it.
func (st *state) cleanUp(outer int) {
	for _, cleanup := range slices.Backward(st.cleanups[outer:]) {
		cleanup()
	}
	st.cleanups = st.cleanups[:outer]
}

func (c *compiler) redirections(nodes []*syntax.Redirect) (all []redirection) {
	for _, node := range nodes {
		all = append(all, c.redirection(node))
	}
	return all
}

func (c *compiler) redirection(node *syntax.Redirect) redirection {
	var number string
	if node.N != nil {
		number = node.N.Value
	}
	isInput, isOutput := number == "" || number == "0", number == "" || number == "1" || number == "2"
	const replaces, appends = os.O_WRONLY | os.O_CREATE | os.O_TRUNC, os.O_WRONLY | os.O_CREATE | os.O_APPEND
	switch op, target := node.Op, node.Word.Lit(); {
	case op == syntax.RdrIn && isInput:
		return c.fromFile(node.Word)
	case (op == syntax.Hdoc || op == syntax.DashHdoc) && isInput:
		return fromText(c.document(node))
	case op == syntax.WordHdoc && isInput:
		if strings.Contains(c.text(node.Word), ":~") {
			c.refuse(node, "this `~`", "write $HOME, or quote it")
		}
		return fromText(c.word(node.Word).appendText("\n", quoted))
	case (op == syntax.RdrOut || op == syntax.RdrClob) && isOutput:
		return c.toFile(node.Word, replaces, number)
	case op == syntax.AppOut && isOutput:
		return c.toFile(node.Word, appends, number)
	case op == syntax.RdrAll && number == "":
		return c.toFile(node.Word, replaces, "both")
	case op == syntax.AppAll && number == "":
		return c.toFile(node.Word, appends, "both")
	case op == syntax.DplOut && isOutput && (target == "1" || target == "2"):
		return func(st *state) error {
			to := st.Stdout
			if target == "2" {
				to = st.Stderr
			}
			st.send(number, to)
			return nil
		}
	}
	c.refuse(node, "the redirection `"+c.between(node.Pos(), node.Word.End())+"`", "")
	return nil
}

func (st *state) send(stream string, to io.Writer) {
	if stream != "2" {
		st.Stdout = to
	}
	if stream == "2" || stream == "both" {
		st.Stderr = to
	}
}

// target compiles the name of a redirection's file, which must expand to one field.
func (c *compiler) target(w *syntax.Word) func(*state) (string, error) {
	if strings.Contains(c.text(w), "~") {
		c.word(w) // for its refusals
	}
	words, text := c.arguments([]*syntax.Word{w}), c.text(w)
	if _, isOwn := ownStreams[text]; !isOwn && namesOwnProcess(text) {
		c.refuse(w, "this use of "+text, "")
	}
	return func(st *state) (string, error) {
		fields := st.fields(words...)
		if len(fields) != 1 || st.halted() {
			return "", errors.New(text + ": ambiguous redirect")
		}
		return fields[0], nil
	}
}

// The shell runs in the test's process, so the system's names for "my own streams" would reach the test's.
var ownStreams = map[string]int{
	"/dev/stdin": 0, "/dev/fd/0": 0, "/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2,
}

// refuseReopening refuses the name of a stream that is a regular file. Linux opens that file anew,
// at a position of its own and emptied by `>`, where other systems share the stream.
func (st *state) refuseReopening(path string, stream io.Writer) {
	if modeOf(stream).IsRegular() {
		st.refuse("%s where that stream is a file", path)
	}
}

func (c *compiler) fromFile(w *syntax.Word) redirection {
	target := c.target(w)
	return func(st *state) error {
		path, err := target(st)
		if err != nil {
			return err
		}
		if number, isOwn := ownStreams[path]; isOwn && number == 0 {
			if file, isFile := st.Stdin.(*os.File); isFile {
				st.refuseReopening(path, file)
			}
			return nil
		}
		file, err := st.open(path, os.O_RDONLY)
		if err == nil {
			st.Stdin = file
		}
		return err
	}
}

func (c *compiler) toFile(w *syntax.Word, flag int, stream string) redirection {
	target := c.target(w)
	return func(st *state) error {
		path, err := target(st)
		if err != nil {
			return err
		}
		if number := ownStreams[path]; number > 0 {
			to := []io.Writer{1: st.Stdout, 2: st.Stderr}[number]
			st.refuseReopening(path, to)
			st.send(stream, to)
			return nil
		}
		file, err := st.open(path, flag)
		if err == nil {
			st.send(stream, file)
		}
		return err
	}
}

// open opens a file until the end of the statement.
func (st *state) open(path string, flag int) (*os.File, error) {
	if namesOwnProcess(path) {
		st.refuse("this use of %s", path)
	}
	full := st.path(path)
	if st.halted() {
		return nil, fs.ErrClosed
	}
	file, err := openFile(full, flag)
	var failure *fs.PathError
	if errors.As(err, &failure) {
		failure.Path = path // as the command names it, so that the message is the same in every run
	}
	if err == nil {
		st.cleanups = append(st.cleanups, func() { _ = file.Close() })
	}
	return file, err
}

func openFile(path string, flag int) (*os.File, error) {
	const mode = 0o644
	if path == os.DevNull {
		return os.OpenFile(path, flag&^(os.O_CREATE|os.O_TRUNC|os.O_APPEND), 0) // Windows cannot truncate its NUL
	}
	if flag&os.O_CREATE != 0 {
		// A new file has the mode that a program's would, whatever the test's own umask is.
		if file, err := os.OpenFile(path, flag|os.O_EXCL, mode); err == nil {
			_ = file.Chmod(mode) // not every file system has modes
			return file, nil
		}
	}
	return os.OpenFile(path, flag, mode)
}

func namesOwnProcess(path string) bool {
	name := filepath.ToSlash(filepath.Clean(path))
	for _, prefix := range []string{"/dev/std", "/dev/fd/", "/dev/tcp/", "/dev/udp/", "/proc/self/"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return name == "/dev/tty"
}

// input returns a command's standard input, which is empty unless it was given one.
func (st *state) input() io.Reader {
	if st.Stdin == nil {
		return strings.NewReader("")
	}
	return st.Stdin
}

// fromText gives a text through a pipe, so that several programs share their place in it.
func fromText(w word) redirection {
	return func(st *state) error {
		text := st.text(w)
		readEnd, writeEnd, err := os.Pipe()
		if err != nil {
			st.stop(err)
			return err
		}
		go func() {
			_, _ = writeEnd.WriteString(text) // nobody need read it all
			_ = writeEnd.Close()
		}()
		st.Stdin, st.cleanups = readEnd, append(st.cleanups, func() { _ = readEnd.Close() })
		return nil
	}
}

// document compiles the body of a here-document.
func (c *compiler) document(node *syntax.Redirect) word {
	delimiter := c.text(node.Word)
	isQuoted := strings.ContainsAny(delimiter, `'"\`)
	if len(node.Word.Parts) > 1 || strings.ContainsAny(delimiter, "$`") {
		c.refuse(node, "the delimiter `"+delimiter+"`", "write a plain word, with or without quotes around it")
	}
	if node.Hdoc == nil {
		return nil
	}
	joinsLines := !isQuoted && strings.Contains(c.between(node.Word.End(), node.Hdoc.End()), "\\\n")
	var w word
	for i, p := range node.Hdoc.Parts {
		literal, isLiteral := p.(*syntax.Lit)
		// Bash joins the lines and removes their tabs before it looks for expansions.
		if node.Op == syntax.DashHdoc && (joinsLines || !isLiteral && strings.Contains(c.text(p), "\n")) {
			c.refuse(node, "a line that goes on in the next under `<<-`", "use `<<`")
		}
		if !isLiteral {
			w = append(w, c.parts([]syntax.WordPart{p}, inDocument)...)
			continue
		}
		text := literal.Value
		if node.Op == syntax.DashHdoc {
			text = withoutTabs(text, i == 0)
		}
		if isQuoted {
			w = w.appendText(text, quoted)
		} else {
			w = w.appendLiteral(text, inDocument)
		}
	}
	// Bash looks for the delimiter once it has joined the lines.
	hasDelimiter := func(p part) bool { return strings.Contains("\n"+p.text, "\n"+delimiter+"\n") }
	if joinsLines && slices.ContainsFunc(w, hasDelimiter) {
		c.refuse(node, "a backslash that joins `"+delimiter+"` to another line", "remove it, or quote the delimiter")
	}
	// The parser also takes the delimiter after an expansion for the end.
	if len(w) > 0 && !strings.HasSuffix(w[len(w)-1].text, "\n") {
		c.refuse(node, "a here-document with `"+delimiter+"` at the end of a longer line", "choose another delimiter")
	}
	return w
}

func withoutTabs(text string, startsLine bool) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		if startsLine || i > 0 {
			lines[i] = strings.TrimLeft(lines[i], "\t")
		}
	}
	return strings.Join(lines, "\n")
}
