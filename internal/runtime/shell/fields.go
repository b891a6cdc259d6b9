package shell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/runtime/shell/glob"
)

// pieces runs the expansions of a word.
func (st *state) pieces(w word) []piece {
	pieces := make([]piece, 0, len(w)+1)
	for _, p := range w {
		if p.expand == nil {
			pieces = append(pieces, p.piece)
		} else if !st.halted() {
			pieces = append(pieces, p.expand(st)...)
		}
	}
	return pieces
}

// text expands a word that is neither split nor a pattern.
func (st *state) text(w word) string { return st.join(st.pieces(w), nil) }

// join returns the text of some pieces. If quote is not nil, the quoted ones go through it.
func (st *state) join(pieces []piece, quote func(string) string) string {
	var text strings.Builder
	for _, p := range pieces {
		if p.kind == gap && !strings.HasPrefix(st.separators(), " ") {
			st.refuse("`$@` as one text while IFS is changed")
		}
		if p.kind == quoted && quote != nil {
			p.text = quote(p.text)
		}
		text.WriteString(p.text)
	}
	return text.String()
}

// pattern expands a word that is matched against text.
func (st *state) pattern(w word) glob.Pattern { return st.compile(st.join(st.pieces(w), glob.Quote)) }

func (st *state) compile(pattern string) glob.Pattern {
	compiled, err := glob.Compile(pattern, glob.Options{ExtGlob: st.ExtGlob})
	if err != nil {
		st.refuse("%v", err)
	}
	return compiled
}

// fields expands words into arguments.
func (st *state) fields(words ...word) []string {
	fields := make([]string, 0, len(words))
	for _, w := range words {
		if text, isConstant := w.constant(); isConstant {
			fields = append(fields, text)
			continue
		}
		for _, field := range st.split(st.pieces(w)) {
			fields = append(fields, st.glob(field)...)
		}
	}
	return fields
}

const whiteSpace = " \t\n"

// separators returns the characters of IFS.
func (st *state) separators() string {
	ifs := st.vars["IFS"]
	if !ifs.isSet {
		return whiteSpace
	}
	isPlain := func(r rune) bool { return ' ' <= r && r <= '~' || r == '\t' || r == '\n' }
	if ifs.kind != scalar || strings.TrimFunc(ifs.text, isPlain) != "" {
		st.refuse("the IFS %q", ifs.text)
	}
	return ifs.text
}

// split divides the loose pieces at the separators. White space around another separator belongs to it.
func (st *state) split(pieces []piece) (fields [][]piece) {
	separators := st.separators()
	var field []piece
	afterSpace := false // white space has ended the last field, and nothing has come since
	end := func() {
		fields, field = append(fields, field), nil
	}
	for _, p := range pieces {
		if p.kind == gap && field != nil {
			end()
		}
		if p.kind == bare || p.kind == quoted {
			field, afterSpace = append(field, p), false
		}
		for text := p.text; p.kind == loose && text != ""; {
			at := strings.IndexAny(text, separators)
			if at < 0 {
				at = len(text)
			}
			if at > 0 {
				field, afterSpace, text = append(field, piece{text[:at], loose}), false, text[at:]
				continue
			}
			isSpace := strings.Contains(whiteSpace, text[:1])
			endsField := field != nil || !isSpace && !afterSpace
			if endsField {
				end()
			}
			afterSpace, text = isSpace && (endsField || afterSpace), text[1:]
		}
	}
	if field != nil {
		end()
	}
	return fields
}

// glob returns the paths that a field matches, or else its text.
func (st *state) glob(field []piece) []string {
	text := st.join(field, nil)
	mayBePattern := slices.ContainsFunc(field, func(p piece) bool {
		return p.kind != quoted && strings.ContainsAny(p.text, "*?[(")
	})
	if st.noGlob || !mayBePattern {
		return []string{text}
	}
	paths, isPattern, err := glob.Files(st.join(field, glob.Quote), st.Options, st.path)
	if err != nil {
		st.refuse("%v", err)
	}
	// What a backslash from a variable does in a path differs between versions of bash.
	hasBackslash := slices.ContainsFunc(field, func(p piece) bool {
		return p.kind == loose && strings.Contains(p.text, `\`)
	})
	if hasBackslash && (len(paths) > 0 || st.nullGlob) {
		st.refuse("the pattern `%s`, whose backslash comes from an expansion", text)
	}
	if len(paths) > 0 || isPattern && st.nullGlob {
		return paths
	}
	return []string{text}
}

func firstCharacter(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}
