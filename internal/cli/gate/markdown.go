package gate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/trigate/trigate/internal/cli/app"
)

// appendMarkdown adds the table and the logs' tails to a file, as a CI job's summary expects.
func (s summary) appendMarkdown(to app.Output) error {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s\n\n", s.lastLine())
	rows, _ := s.table()
	for i, row := range rows {
		for _, cell := range row {
			b.WriteString("| " + markdownText(cell) + " ")
		}
		b.WriteString("|\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	for _, remark := range s.remarks() {
		b.WriteString("\n" + markdownText(remark) + "\n")
	}
	for _, o := range s.Outcomes {
		if tail := outcomeTail(o); tail != "" {
			fence := "```"
			for strings.Contains(tail, fence) {
				fence += "`"
			}
			fmt.Fprintf(&b, "\n#### %s: %s\n\n%stext\n%s%[3]s\n", o.Verdict, markdownText(s.title(o)), fence, tail)
		}
	}
	return to.Append([]byte(b.String() + "\n"))
}

var markup = regexp.MustCompile("[][\\\\`*_<>|&~$#]")

// markdownText keeps text from being read as Markdown or HTML.
func markdownText(text string) string { return markup.ReplaceAllString(text, `\$0`) }

func (o *outputFlags) summaryFile() app.Output {
	return app.Output{Flag: "markdown", Path: o.markdown, Format: app.Markdown}
}
