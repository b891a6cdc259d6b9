package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/trigate/trigate/internal/runtime/shell/printf"
)

// A piece is some text of a word, with what may still happen to it.
type piece struct {
	text string
	kind pieceKind
}

type pieceKind uint8

const (
	bare       pieceKind = iota // as written, without quotes: it may be a pattern
	quoted                      // it stays as it is
	loose                       // from an expansion without quotes: it is split, and may be a pattern
	gap                         // it lies between two elements of $@
	noElements                  // it is "$@" where there are none
)

// A part is a piece, or else an expansion.
type part struct {
	piece
	expand func(*state) []piece
	isName bool // it is $name, which a letter after it would extend
}

type word []part

// A setting is where a part stands, which decides what quotes and backslashes mean.
type setting uint8

const (
	unquoted setting = iota
	inQuotes
	inDocument
	inQuotedDefault // "${x:-here}"
)

// escapable are the characters that a backslash quotes. Outside quotes that is all of them.
var escapable = map[setting]string{inQuotes: "$`\\\"", inDocument: "$`\\", inQuotedDefault: "$`\\\"}"}

func (s setting) ofExpansion() pieceKind {
	if s == unquoted {
		return loose
	}
	return quoted
}

// word compiles one that is not split into fields, such as the subject of a case.
func (c *compiler) word(w *syntax.Word) word {
	if w == nil {
		return nil
	}
	parts := c.parts(w.Parts, unquoted)
	// Whether bash looks for a ~ after = or : differs from place to place.
	if len(parts) > 0 && assignmentStart.MatchString(parts[0].text) && slices.ContainsFunc(parts, hasInnerTilde) {
		c.refuse(w, "this `~`", "write $HOME, or quote it")
	}
	return c.tildes(w, parts, false)
}

func hasInnerTilde(p part) bool {
	return p.kind == bare && (strings.Contains(p.text, "=~") || strings.Contains(p.text, ":~"))
}

var assignmentStart = regexp.MustCompile(`^[A-Za-z_]\w*(\[.*\])?\+?=`)

// arguments compiles the words of a command, whose braces make more of them.
func (c *compiler) arguments(words []*syntax.Word) []word {
	compiled := make([]word, 0, len(words))
	for _, w := range words {
		parts := c.parts(w.Parts, unquoted)
		if several := c.braces(w, parts); several != nil {
			for _, one := range several {
				compiled = append(compiled, c.tildes(w, one, false))
			}
			continue
		}
		// As in make PREFIX=~/bin, an argument that looks like an assignment has the tildes of one.
		if slices.ContainsFunc(parts, hasInnerTilde) && parts[0].kind == bare && assignmentStart.MatchString(parts[0].text) {
			name := assignmentStart.FindString(parts[0].text)
			parts[0].text = parts[0].text[len(name):]
			compiled = append(compiled, append(word{{piece: piece{name, bare}}}, c.tildes(w, parts, true)...))
			continue
		}
		compiled = append(compiled, c.tildes(w, parts, false))
	}
	return compiled
}

func (c *compiler) parts(nodes []syntax.WordPart, in setting) word {
	w := make(word, 0, len(nodes))
	for _, node := range nodes {
		switch node := node.(type) {
		case *syntax.Lit:
			w = w.appendLiteral(node.Value, in)
		case *syntax.SglQuoted:
			w = append(w, c.singleQuoted(node, in))
		case *syntax.DblQuoted:
			w = append(w, c.doubleQuoted(node, in))
		case *syntax.ParamExp:
			w = append(w, part{expand: c.parameter(node, in), isName: node.Short && isName(node.Param.Value)})
		case *syntax.CmdSubst:
			w = append(w, textPart(c.commandSubstitution(node), in.ofExpansion()))
		case *syntax.ArithmExp:
			w = append(w, textPart(c.arithmetic(node.X).text, in.ofExpansion()))
		case *syntax.ProcSubst:
			if in != unquoted {
				c.refuseText(node)
			}
			w = append(w, textPart(c.processSubstitution(node), quoted))
		case *syntax.ExtGlob:
			w = append(w, c.group(node))
		default:
			c.refuseText(node)
		}
	}
	return w
}

func textPart(text func(*state) string, kind pieceKind) part {
	return part{expand: func(st *state) []piece { return []piece{{text(st), kind}} }}
}

// appendLiteral reads the backslashes, which the parser leaves as they are written.
func (w word) appendLiteral(text string, in setting) word {
	kind := bare
	if in != unquoted {
		kind = quoted
	}
	for {
		before, after, found := strings.Cut(text, `\`)
		w = w.appendText(before, kind)
		switch {
		case !found:
			return w
		case strings.HasPrefix(after, "\n"):
			text = after[1:]
		case after != "" && (in == unquoted || strings.Contains(escapable[in], after[:1])):
			size := len(firstCharacter(after))
			w, text = w.appendText(after[:size], quoted), after[size:]
		default:
			w, text = w.appendText(`\`, quoted), after
		}
	}
}

func (w word) appendText(text string, kind pieceKind) word {
	if text == "" {
		return w
	}
	if last := len(w) - 1; last >= 0 && w[last].expand == nil && w[last].kind == kind {
		w[last].text += text
		return w
	}
	return append(w, part{piece: piece{text, kind}})
}

func (c *compiler) singleQuoted(node *syntax.SglQuoted, in setting) part {
	text := node.Value
	if in != unquoted { // in "${x:-'a'}" the quotes are text, and expansions between them go on
		if node.Dollar || strings.ContainsAny(text, "$`\\\"}") {
			c.refuse(node, "these single quotes inside \"${...}\"", "")
		}
		text = "'" + text + "'"
	}
	if node.Dollar {
		var err error
		text, _, err = printf.Literal.Unescape(text)
		if err != nil {
			c.refuse(node, err.Error(), "")
		}
		text, _, _ = strings.Cut(text, "\x00")
	}
	return part{piece: piece{text, quoted}}
}

var (
	braceList = regexp.MustCompile(`[^$]\{.*(,|\.\.)`)
	starList  = regexp.MustCompile(`\$\{?\*|\[\*\]`)
	atList    = regexp.MustCompile(`\$\{?@|\[@\]`)
)

func (c *compiler) doubleQuoted(node *syntax.DblQuoted, in setting) part {
	// Inside "${...}" bash takes these for the end of the outer quotes when it reads \, ' and braces.
	if in != unquoted && (node.Dollar || strings.ContainsAny(c.text(node), `\'`) || braceList.MatchString(c.text(node))) {
		c.refuse(node, "these double quotes inside \"${...}\"", "")
	}
	if text := c.text(node); len(node.Parts) > 1 && starList.MatchString(text) && atList.MatchString(text) {
		c.refuse(node, "`$*` and `$@` between the same quotes", "") // bash would split the former
	}
	inner := c.parts(node.Parts, inQuotes)
	if len(inner) == 0 {
		return part{piece: piece{"", quoted}}
	}
	if len(inner) == 1 && inner[0].expand == nil {
		return inner[0]
	}
	return part{expand: func(st *state) []piece {
		pieces := st.pieces(inner)
		// Empty quotes make a field, unless they are around a "$@" without elements.
		hasContent := slices.ContainsFunc(pieces, func(p piece) bool { return p.text != "" })
		if !hasContent && slices.Contains(pieces, piece{kind: noElements}) {
			return nil
		}
		return append(pieces, piece{"", quoted})
	}}
}

// group compiles a pattern such as @(a|b), which bash can only parse once extglob is on.
func (c *compiler) group(node *syntax.ExtGlob) part {
	if strings.ContainsAny(node.Pattern.Value, "$`'\"\\/({~ \t\n") {
		c.refuseText(node)
	}
	text := node.Op.String() + node.Pattern.Value + ")"
	return textPart(func(st *state) string {
		if !st.ExtGlob || !st.parsesGroups {
			st.refuse("`%s` before an earlier command has run `shopt -s extglob`", text)
		}
		return text
	}, bare)
}

// A tilde before one of these names a user's home, or a directory of the stack. Before other text it is text.
var otherHome = regexp.MustCompile(`^~([A-Za-z_][\w.-]*|[-+]?\d*)(:|$)`)

// tildes replaces a ~ at the start of a word, and in an assignment also one after a colon.
func (c *compiler) tildes(at syntax.Node, w word, isAssignment bool) word {
	if !slices.ContainsFunc(w, func(p part) bool { return p.kind == bare && strings.Contains(p.text, "~") }) {
		return w
	}
	var replaced word
	for i, p := range w {
		if p.kind != bare || p.expand != nil {
			replaced = append(replaced, p)
			continue
		}
		entries := []string{p.text}
		if isAssignment {
			entries = strings.SplitAfter(p.text, ":")
		}
		for j, entry := range entries {
			prefix, _, isEnded := strings.Cut(entry, "/")
			if j < len(entries)-1 && !isEnded {
				prefix, isEnded = strings.TrimSuffix(entry, ":"), true
			}
			isPlaced, isWhole := i == 0 || j > 0, isEnded || i == len(w)-1
			if isPlaced && isWhole && prefix == "~" {
				replaced, entry = append(replaced, textPart((*state).home, quoted)), entry[1:]
			} else if isPlaced && prefix != "~" && otherHome.MatchString(prefix) {
				c.refuse(at, "`"+prefix+"`", "write the path, or quote it")
			}
			replaced = replaced.appendText(entry, bare)
		}
	}
	return replaced
}

func (st *state) home() string {
	if !st.vars["HOME"].isSet {
		st.refuse("`~` where HOME is not set")
	}
	return st.get("HOME")
}

// constant returns the one field that a word gives wherever it runs.
func (w word) constant() (text string, _ bool) {
	for _, p := range w {
		mayGlob := p.kind == bare && strings.ContainsAny(p.text, "*?[") && (len(w) > 1 || p.text != "[")
		if p.expand != nil || mayGlob {
			return "", false
		}
		text += p.text
	}
	return text, len(w) > 0
}
