package gosource

import (
	"bytes"
	"go/ast"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// spell returns the source for a new value of the literal, in the style that it has.
func (l *Literal) spell(value string) string {
	var raw, pieces int
	if l.node != nil {
		for node := range ast.Preorder(l.node) {
			if basic, ok := node.(*ast.BasicLit); ok {
				pieces++
				raw += strings.Count(basic.Value[:1], "`")
			}
		}
	}
	hasLines := strings.Contains(strings.TrimSuffix(value, "\n"), "\n")
	isOneRaw := !unfitForRaw.MatchString(value) && utf8.ValidString(value)
	wantsRaw := raw > 0 || (hasLines && l.Value == "" && pieces <= 1)
	switch {
	case wantsRaw && isOneRaw:
		return "`" + value + "`"
	case l.operand || !hasLines || !utf8.ValidString(value) || strings.Contains(value, "\r"):
		return strconv.Quote(value)
	case wantsRaw:
		return rawPieces(value)
	case pieces > 1:
		return l.quotedLines(value)
	}
	return strconv.Quote(value)
}

// unfitForRaw finds what a raw literal cannot contain, or would hide from a reader.
var unfitForRaw = regexp.MustCompile("([`\\p{Cf}\\p{Zl}\\p{Zp}]|[^\\P{Cc}\t\n])+")

// rawPieces spells text as a sum of raw literals, and of quoted ones for what those cannot have.
func rawPieces(value string) string {
	var pieces []string
	unfit := unfitForRaw.FindAllString(value, -1)
	for i, fit := range unfitForRaw.Split(value, -1) {
		if fit != "" {
			pieces = append(pieces, "`"+fit+"`")
		}
		if i < len(unfit) {
			pieces = append(pieces, strconv.Quote(unfit[i]))
		}
	}
	return strings.Join(pieces, " + ")
}

// quotedLines spells text as a sum with a line of source for each of its lines.
func (l *Literal) quotedLines(value string) string {
	var pieces []string
	if sum, ok := l.node.(*ast.BinaryExpr); ok && startsEmpty(sum) { // which puts the first line below
		pieces = []string{`""`}
	}
	for line := range strings.Lines(value) {
		pieces = append(pieces, strconv.Quote(line))
	}
	return strings.Join(pieces, " +\n"+l.File.indentAt(l.node.Pos())+"\t")
}

func startsEmpty(sum *ast.BinaryExpr) bool {
	if left, ok := sum.X.(*ast.BinaryExpr); ok {
		return startsEmpty(left)
	}
	first, _ := valueOf(sum.X)
	return first == ""
}

// indentAt returns the indentation of the line that has a position.
func (f *File) indentAt(pos token.Pos) string {
	offset := f.positions.Offset(pos)
	return indentOf(string(f.Content[bytes.LastIndexByte(f.Content[:offset], '\n')+1 : offset]))
}

// hasComment reports whether a comment stands between the literal's pieces.
func (l *Literal) hasComment() bool {
	if !is[*ast.BinaryExpr](l.node) {
		return false
	}
	start, end := l.File.span(l.node)
	for _, word := range scan(l.File.Content[start:end]) {
		if word.kind == token.COMMENT {
			return true
		}
	}
	return false
}
