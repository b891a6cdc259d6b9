package script

import "testing"

func FuzzWithSections(f *testing.F) {
	f.Add("cmp stdout want\r\n--  want --\r\nold\n-- last --")
	f.Add("exec tool\n-- --\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("x.txt", []byte(text))
		if err != nil {
			return
		}
		if got := s.withSections(nil); string(got) != text {
			t.Errorf("no change gives %q", got)
		}
	})
}
