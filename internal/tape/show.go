package tape

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/diff"
)

// maxShown is how many bytes of a value a message shows on one line.
const maxShown = 200

// Reads returns "1 read", "2 reads" and so on.
func Reads(n int) string { return counted(n, "read") }

// Requests returns "1 request", "2 requests" and so on.
func Requests(n int) string { return counted(n, "request") }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func clip(s string) string {
	if len(s) > maxShown {
		return strings.ToValidUTF8(s[:maxShown], "") + "..."
	}
	return s
}

// call spells a read as a program would.
func (r *Read) call() string {
	var b strings.Builder
	b.WriteString(r.Name)
	showAll(&b, "(", r.Args, ")")
	return clip(b.String())
}

func showAll(b *strings.Builder, open string, values []Value, end string) {
	b.WriteString(open)
	for i := 0; i < len(values) && b.Len() <= maxShown; i++ {
		if i > 0 {
			b.WriteString(", ")
		}
		if values[i].Name != "" {
			b.WriteString(clip(string(values[i].Name)) + " = ")
		}
		values[i].show(b)
	}
	b.WriteString(end)
}

func (v *Value) show(b *strings.Builder) {
	switch text := clip(string(v.Text)); {
	case v.Type == "chest":
		showAll(b, "{", v.Items, "}")
	case v.Type == "none":
		b.WriteString(v.Type)
	case v.Type == "text":
		b.WriteString(strconv.Quote(text))
	case v.Type == "error":
		b.WriteString("error(" + strconv.Quote(text) + ")")
	case v.Type == "duration":
		b.WriteString(text + "ns")
	case !strings.HasSuffix(v.Type, "[]"):
		b.WriteString(text)
	default: // an array, whose elements are in either its text or its items
		showAll(b, "["+strings.ReplaceAll(text, " ", ", "), v.Items, "]")
	}
}

func (e End) result() string {
	switch {
	case e.Hold != nil:
		return "a hold: " + strconv.Quote(clip(string(*e.Hold)))
	case e.Fault != "":
		return fmt.Sprintf("exit %d: %s", e.Exit, clip(string(e.Fault)))
	}
	return fmt.Sprintf("exit %d", e.Exit)
}

// difference returns an account of two calls' arguments, led by a newline, if their
// spellings are cut short or do not tell them apart.
func difference(kept, asked *Read) string {
	a, b := kept.call(), asked.call()
	if bothAreWhole := strings.HasSuffix(a, ")") && strings.HasSuffix(b, ")"); a != b && bothAreWhole {
		return ""
	}
	var before, after diff.Outline
	outlineAll(&before, diff.Place{}, kept.Args)
	outlineAll(&after, diff.Place{}, asked.Args)
	return strings.TrimSuffix("\n"+before.Against(&after, "-tape +replay"), "\n")
}

func outlineAll(o *diff.Outline, in diff.Place, values []Value) {
	for i, v := range values {
		at := in.Item(i)
		if v.Name != "" {
			at = in.Field(strconv.Quote(clip(string(v.Name))))
		}
		if v.Type == "text" {
			o.AddText(at, string(v.Text))
			continue
		}
		o.Add(at, fmt.Sprintf("%s %q", v.Type, v.Text))
		outlineAll(o, at, v.Items)
		for _, cause := range v.Causes {
			o.Add(at, fmt.Sprintf("from %s %q", cause.Type, cause.Message))
		}
	}
}
