package golang_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/mutate"
)

// Each row says whether a mutant that contains its key is made.
func TestOnlyPointlessMutantsAreLeftOut(t *testing.T) {
	t.Parallel()
	rows := []struct {
		code, key string
		isMade    bool
	}{
		{`func _(s []int) { if len(s) > 0 { for range s {} } }`, "true ||", false},
		{`func _(s []int) { if len(s) > 0 { for range s {} } }`, ">= 0", false},
		{`func _(s []int) { if len(s) > 0 { for range s {} } }`, "false &&", true},
		{`func _(s []int) { if len(s) > 1 { for range s {} } }`, "true ||", true},
		{`func _(s, u []int) { if len(s) > 0 { for range u {} } }`, "true ||", true},
		{`func _(s chan int) { if len(s) > 0 { for range s {} } }`, "true ||", true},
		{`func _(s, u []int) { if len(s) != 0 { u = append(u, s...) } }`, "true ||", false},
		{`func _(s string, u []string) { if s != "" { u = append(u, s) } }`, "true ||", true},
		{`func _(s string, b *strings.Builder) { if s != "" { b.WriteString(s) } }`, "true ||", false},
		{`func _(s string, b *strings.Builder) { if s != "" { b.WriteString(s + " ") } }`, "true ||", true},
		{`func _(s []byte, w io.Writer) { if len(s) > 0 { w.Write(s) } }`, "true ||", true},

		{`func _(err error) error { if err != nil { return err }; return nil }`, "true ||", false},
		{`func _(err error) error { if err != nil { return err }; return nil }`, "false &&", true},
		{`func _(err error) error { if err != nil { return err }; return io.EOF }`, "true ||", true},
		{`func _(err *os.PathError) error { if err != nil { return err }; return nil }`, "true ||", true},

		{`func _() (string, error) { return "", errors.New("no") }`, `"x"`, false},
		{`func _() (int, error) { return 0, errOwn }`, "return 1", false},
		{`func _(err error) (int, error) { if err != nil { return 0, err }; panic(err) }`, "return 1", false},
		{`func _(err error) (int, error) { if err == nil { return 0, err }; panic(err) }`, "return 1", true},
		{`func _(err error) (int, error) { return 0, err }`, "return 1", true},
		{`func _() (bool, error) { return false, errOwn }`, "return true", true},
		{`func Write() (int, error) { return 0, errOwn }`, "return 1", true},
	}
	source := `package m; import ("errors"; "io"; "os"; "strings"); var errOwn = errors.New("own")`
	for _, row := range rows {
		source += "\n" + row.code
	}
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", source)
	r := mutate.Run(t.Context(), mutate.Campaign{Options: options, List: true}, []string{dir})
	assert.Equal(t, r.Error, "")
	byLine := map[int]string{}
	for _, m := range r.Mutants {
		byLine[m.Line] += m.After + "\n"
	}
	for i, row := range rows {
		assert.Check(t, strings.Contains(byLine[i+2], row.key) == row.isMade, "%q in %s", row.key, row.code)
	}
}
