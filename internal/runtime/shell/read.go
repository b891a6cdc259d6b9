package shell

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// A letter is one byte of what read has read.
type letter struct {
	value   byte
	escaped bool // so it separates nothing
}

// readLine reads a byte at a time, since what follows the line belongs to the next reader.
func (c *call) readLine(end byte, raw bool) (line []letter, isEnded bool, _ error) {
	input, buffer, escaped := c.input(), make([]byte, 1), false
	for c.ctx.Err() == nil {
		if _, err := io.ReadFull(input, buffer); errors.Is(err, io.EOF) && !escaped {
			break
		} else if err != nil {
			return nil, false, refusal("`%s` where its input fails or ends in a backslash", c.name)
		}
		switch b := buffer[0]; {
		case b == end && !escaped:
			return line, true, nil
		case b == '\\' && !raw && !escaped:
			escaped = true
			continue
		case b != 0 && (b != '\n' || !escaped):
			line = append(line, letter{b, escaped})
		}
		escaped = false
		if int64(len(line)) > c.cfg.OutputLimit {
			return nil, false, c.overflow()
		}
	}
	return line, false, nil
}

func spellLetters(line []letter) string {
	text := make([]byte, len(line))
	for i, l := range line {
		text[i] = l.value
	}
	return string(text)
}

func (c *call) read() error {
	if c.mode.Terminal != nil && c.Stdin == nil { // only programs get it
		return refusal("`read` from the terminal")
	}
	end := byte('\n')
	if c.has('d') {
		end = (c.flags['d'] + "\x00")[0]
	}
	line, isEnded, err := c.readLine(end, c.has('r'))
	if err != nil {
		return err
	}
	fields := &lineFields{separators: c.separators(), rest: line}
	fields.skipSpace()
	switch {
	case c.has('a'):
		var list []string
		for len(fields.rest) > 0 {
			list = append(list, fields.next())
		}
		c.assign(c.flags['a'], value{isArray: true, list: list})
	case len(c.args) == 0:
		c.set("REPLY", spellLetters(line))
	default:
		last := len(c.args) - 1
		for _, name := range c.args[:last] {
			c.set(name, fields.next())
		}
		c.set(c.args[last], fields.remainder())
	}
	// Bash trims some of these and not others.
	lastSpace := line[len(fields.trimmed(line, true)):]
	if slices.ContainsFunc(lastSpace, func(l letter) bool { return l.escaped }) {
		return refusal("`read` of a line that ends in a backslash and white space")
	}
	return c.status(statusOfTruth(isEnded))
}

// lineFields splits a line for read.
type lineFields struct {
	separators string
	rest       []letter
}

func (f *lineFields) separates(l letter) bool {
	return !l.escaped && strings.IndexByte(f.separators, l.value) >= 0
}

func (f *lineFields) isSpace(l letter) bool {
	return f.separates(l) && strings.IndexByte(whiteSpace, l.value) >= 0
}

func (f *lineFields) skipSpace() {
	for len(f.rest) > 0 && f.isSpace(f.rest[0]) {
		f.rest = f.rest[1:]
	}
}

// next takes a field, and the separator after it with the white space around that.
func (f *lineFields) next() string {
	end := slices.IndexFunc(f.rest, f.separates)
	if end < 0 {
		end = len(f.rest)
	}
	field := spellLetters(f.rest[:end])
	f.rest = f.rest[end:]
	f.skipSpace()
	if len(f.rest) > 0 && f.separates(f.rest[0]) {
		f.rest = f.rest[1:]
		f.skipSpace()
	}
	return field
}

// remainder is what the last name gets: one field without its separator, or else all that is left.
func (f *lineFields) remainder() string {
	all := f.rest
	if field := f.next(); len(f.rest) == 0 {
		return field
	}
	return spellLetters(f.trimmed(all, false))
}

// trimmed returns a line without the white space at its end.
func (f *lineFields) trimmed(line []letter, evenEscaped bool) []letter {
	for len(line) > 0 {
		last := line[len(line)-1]
		if !f.isSpace(letter{last.value, last.escaped && !evenEscaped}) {
			break
		}
		line = line[:len(line)-1]
	}
	return line
}

func (c *call) mapfile() error {
	text, err := io.ReadAll(io.LimitReader(c.input(), c.cfg.OutputLimit+1))
	if int64(len(text)) > c.cfg.OutputLimit {
		return c.overflow()
	}
	if err != nil || len(c.args) > 1 {
		return refusal("`%s` with several names, or where its input fails", c.name)
	}
	var list []string
	for line := range strings.Lines(string(text)) {
		if c.has('t') {
			line = strings.TrimSuffix(line, "\n")
		}
		line, _, _ = strings.Cut(line, "\x00")
		list = append(list, line)
	}
	c.assign(slices.Concat(c.args, []string{"MAPFILE"})[0], value{isArray: true, list: list})
	return nil
}
