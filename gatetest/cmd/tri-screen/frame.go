package main

import (
	"fmt"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// A frame is what the terminal shows. Rows and columns count from 1.
type frame struct {
	Lines  []string `json:"lines"` // one for each row, with its trailing blanks
	Spans  []span   `json:"spans,omitempty"`
	Cursor *place   `json:"cursor,omitempty"` // nil if it is hidden
	// ApplicationKeys says that the program has asked for the other codes of the arrow keys.
	ApplicationKeys bool `json:"applicationKeys,omitempty"`
}

type place struct {
	Row    int `json:"row"`
	Column int `json:"column"`
}

// A span is a part of a row in one style, which is not the default.
type span struct {
	Row   int    `json:"row"`
	First int    `json:"first"`
	Last  int    `json:"last"`
	Style string `json:"style"`
}

func (t *terminal) frame() *frame {
	f := &frame{ApplicationKeys: t.applicationKeys}
	if at := t.vt.CursorPosition(); !t.hiddenCursor {
		f.Cursor = &place{Row: at.Y + 1, Column: at.X + 1}
	}
	for y := range t.vt.Height() {
		t.addRow(f, y)
	}
	return f
}

func (t *terminal) addRow(f *frame, y int) {
	var line strings.Builder
	open := false // the last span may still grow
	for x := 0; x < t.vt.Width(); {
		cell := *t.vt.CellAt(x, y)
		if cell.Width == 0 || x+cell.Width > t.vt.Width() { // half of a wide character
			cell.Content, cell.Width = " ", 1
		}
		line.WriteString(cell.Content)
		first, last := x+1, x+cell.Width
		x = last

		// A bold or red blank looks like any other, and a program may paint either. It neither
		// starts a span nor ends one, unless that span would show on it.
		if cell.Content == " " && !showsOnBlank(cell.Style) {
			open = open && !showsOnBlank(t.vt.CellAt(f.Spans[len(f.Spans)-1].First-1, y).Style)
			continue
		}
		style := describe(cell.Style)
		if open && f.Spans[len(f.Spans)-1].Style == style {
			f.Spans[len(f.Spans)-1].Last = last
			continue
		}
		open = style != ""
		if open {
			f.Spans = append(f.Spans, span{Row: y + 1, First: first, Last: last, Style: style})
		}
	}
	f.Lines = append(f.Lines, line.String())
}

func showsOnBlank(s uv.Style) bool {
	return s.Bg != nil || s.Underline != uv.UnderlineNone || s.Attrs&(uv.AttrReverse|uv.AttrStrikethrough) != 0
}

var attributes = []struct {
	bits uint8
	name string
}{
	{uv.AttrBold, "bold"}, {uv.AttrFaint, "faint"}, {uv.AttrItalic, "italic"},
	{uv.AttrBlink | uv.AttrRapidBlink, "blink"}, {uv.AttrReverse, "reverse"},
	{uv.AttrConceal, "concealed"}, {uv.AttrStrikethrough, "strikethrough"},
}

var underlines = map[uv.Underline]string{
	uv.UnderlineSingle: "underline", uv.UnderlineDouble: "double-underline", uv.UnderlineCurly: "curly-underline",
	uv.UnderlineDotted: "dotted-underline", uv.UnderlineDashed: "dashed-underline",
}

// describe returns a style in words, as in "bold red on blue". Users store these words.
func describe(s uv.Style) string {
	var words []string
	for _, a := range attributes {
		if s.Attrs&a.bits != 0 {
			words = append(words, a.name)
		}
	}
	if underline := underlines[s.Underline]; underline != "" {
		if s.UnderlineColor != nil {
			underline += "(" + colourName(s.UnderlineColor) + ")"
		}
		words = append(words, underline)
	}
	if s.Fg != nil {
		words = append(words, colourName(s.Fg))
	}
	if s.Bg != nil {
		words = append(words, "on", colourName(s.Bg))
	}
	return strings.Join(words, " ")
}

var colourNames = []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}

func colourName(c color.Color) string {
	var index int
	switch c := c.(type) {
	case ansi.BasicColor:
		index = int(c)
	case ansi.IndexedColor:
		index = int(c)
	default:
		r, g, b, _ := c.RGBA()
		return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
	}
	switch n := len(colourNames); {
	case index < n:
		return colourNames[index]
	case index < 2*n:
		return "bright-" + colourNames[index-n]
	}
	return fmt.Sprintf("color-%d", index)
}
