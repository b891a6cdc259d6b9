package lang_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/sebdah/goldie/v2"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/internal/lang/diag"
)

const cases = "../../testdata/language"

func TestLanguage(t *testing.T) {
	gatetest.Run(t, gatetest.Suite{Dir: cases, Runtime: gatetest.Tri{
		ModulePath: []string{cases + "/lib"},
		Bind: func(b *gatetest.Bindings) {
			b.Func("host.crash", func(why string) { panic(why) })
			b.Func("a.net.link.send", func(line string) string { return "mock " + line })
		},
	}})
}

// The help lines are in users' transcripts, so a change to one must be seen.
func TestCatalogueWording(t *testing.T) {
	var b strings.Builder
	for _, rule := range diag.Catalogue() {
		fmt.Fprintf(&b, "%-9s %s\n", rule.Class, rule.Code.HelpLine())
	}
	goldie.New(t, goldie.WithFixtureDir(cases)).Assert(t, "catalogue", []byte(b.String()))
}

func TestEachRuleHasAGoldenCase(t *testing.T) {
	for _, rule := range diag.Catalogue() {
		dir, head := "/refusals/", fmt.Sprintf(": refused [%s] ", rule.Code)
		if rule.Class != "" {
			dir, head = "/faults/", fmt.Sprintf(": fault [%s] ", rule.Class)
		}
		got := read(t, cases+dir+string(rule.Code)+".expected")
		if !strings.Contains(got, head) || !strings.Contains(got, "\n"+rule.Code.HelpLine()+"\n") {
			t.Errorf("the golden case of %s does not show it:\n%s", rule.Code, got)
		}
	}
}

func TestTheManualHasEachRuleAndNoOther(t *testing.T) {
	var want, got []string
	for _, rule := range diag.Catalogue() {
		want = append(want, strings.TrimSpace(rule.Class+" "+string(rule.Code)))
	}
	row := regexp.MustCompile("(?m)^\\| (?:`([a-z]+)` \\| )?`([A-Z]\\.[a-z-]+)` \\|")
	for _, m := range row.FindAllStringSubmatch(read(t, "../../docs/more/diagnostics.md"), -1) {
		got = append(got, strings.TrimSpace(m[1]+" "+m[2]))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/more/diagnostics.md (-catalogue +manual):\n%s", diff)
	}
}

func TestEachCodeIsInTheCatalogue(t *testing.T) {
	var declared, listed []string
	for _, m := range regexp.MustCompile(`Code = "(.+)"`).FindAllStringSubmatch(read(t, "diag/catalogue.go"), -1) {
		declared = append(declared, m[1])
	}
	for _, rule := range diag.Catalogue() {
		listed = append(listed, string(rule.Code))
	}
	if !slices.Equal(declared, listed) {
		t.Errorf("the codes are %v, but the catalogue has %v", declared, listed)
	}
}

func read(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}
