package publish

import (
	"bytes"
	_ "embed" // for the template
	"fmt"
	"html/template"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

//go:embed page.html
var pageTemplate string

// What the template is given.
type (
	page struct {
		*mutate.Report
		Files []pageFile
		Lists []pageList
	}
	// A pageList has the findings of one fate.
	pageList struct {
		Title    string
		Findings []pageFinding
	}
	pageFinding struct {
		pageMutant
		Place, Anchor, More string
	}
	pageFile struct {
		mutate.Subtotal
		Lines []pageLine
	}
	pageLine struct {
		Number   int
		Text     string
		Class    mutate.Fate // the worst of its mutants' fates
		Missed   []pageMutant
		Detected []pageMutant // and the unviable ones
	}
	// A pageMutant is shown under its line. Old gives way to New, between Lead and Rest.
	pageMutant struct {
		Fate                 mutate.Fate
		What, Reason         string
		Lead, Old, New, Rest string
	}
)

// Removes reports whether there is only Old to show. Else New is shown alone,
// since < next to <= would read as another operator.
func (m pageMutant) Removes() bool { return strings.TrimSpace(m.New) == "" }

// HTML returns r as one page that needs no other file and runs no script.
func HTML(r *mutate.Report) ([]byte, error) {
	p := page{Report: r}
	t, err := template.New("").Funcs(template.FuncMap{"grade": p.grade, "text": render.Printable}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	byFile := map[string][]mutate.Result{}
	for _, m := range r.Mutants {
		byFile[m.Source.Name()] = append(byFile[m.Source.Name()], m)
	}
	numberOf := map[string]int{}
	for i, file := range r.Subtotals(func(name string) string { return name }) {
		p.Files, numberOf[file.Name] = append(p.Files, pageFile{file, linesOf(byFile[file.Name])}), i
	}
	byFate := map[mutate.Fate][]pageFinding{}
	for _, f := range r.Findings() {
		name, diff := f.Source.Name(), diffOf(f.Result)
		diff.Lead = strings.TrimLeft(diff.Lead, " \t")
		byFate[f.Fate] = append(byFate[f.Fate], pageFinding{
			pageMutant: diff, Place: fmt.Sprintf("%s:%d", name, f.Line), More: f.More(),
			Anchor: fmt.Sprintf("f%d-%d", numberOf[name], f.Line),
		})
	}
	p.Lists = []pageList{{"Survivors", byFate[mutate.Survived]}, {"Not reached by any test", byFate[mutate.Unreached]}}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	return out.Bytes(), err
}

// grade returns the colour of a part's score, which is good only if nothing in it is missed.
func (p page) grade(c mutate.Counts) string {
	if _, ok := c.Score(); !ok {
		return ""
	}
	switch {
	case c.Missed() == 0:
		return "good"
	case p.Verdict == verdict.Pass:
		return "fair"
	}
	return "poor"
}

// linesOf returns the source of the results, which are one file's, with each in place.
func linesOf(results []mutate.Result) []pageLine {
	s := results[0].Source
	lines := make([]pageLine, s.LineAt(len(s.Text)))
	for i := range lines {
		start, end := s.Line(i + 1)
		lines[i] = pageLine{Number: i + 1, Text: s.Text[start:end]}
	}
	for _, r := range results {
		line := &lines[r.Line-1]
		switch {
		case !r.Fate.Missed():
			line.Detected = append(line.Detected, diffOf(r))
			if line.Class == "" && r.Fate != mutate.Unviable {
				line.Class = mutate.Killed
			}
		default:
			line.Missed = append(line.Missed, diffOf(r))
			if line.Class != mutate.Survived {
				line.Class = r.Fate
			}
		}
	}
	return lines
}

func diffOf(r mutate.Result) pageMutant {
	first, _ := r.Source.Line(r.Line)
	_, last := r.Source.Line(r.LastLine())
	plain := func(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
	text, edit := r.Source.Text, r.Shown
	return pageMutant{
		Fate: r.Fate, What: r.What(), Reason: reason(r),
		Lead: text[first:edit.Start], Old: plain(text[edit.Start:edit.End]), New: plain(edit.Text), Rest: text[edit.End:max(edit.End, last)],
	}
}
