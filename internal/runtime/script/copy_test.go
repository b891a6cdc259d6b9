package script

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/format/script"
)

func FuzzCopy(f *testing.F) {
	f.Add("# phase\nexec tool 'a # b' # comment\n[!off] [unix] ! 'exec' tool &job&\n$RUN x\nwait job\ncmp a b\n! own x\n-- in --\ntext")
	f.Add("\uFEFFexec tool\r\n! exec tool 'open\r\nskip")
	f.Add("stop\n-- --\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := script.Parse("x.txt", []byte(text))
		if err != nil || strings.Contains(text, "trigate:") {
			return
		}
		c := copyOf(s)
		copied, err := script.Parse("copy", c.text)
		if err != nil {
			t.Fatal(err)
		}
		var log, want strings.Builder
		for _, l := range copied.Lines {
			log.WriteString("> " + l.Text + "\n")
		}
		for _, l := range s.Lines {
			want.WriteString("> " + l.Text + "\n")
		}
		got := c.restore(log.String(), "\x00copy", "\x00copy")
		if got != want.String() || len(copied.Lines) != len(c.numbers) {
			t.Errorf("the log is %q, want %q", got, want.String())
		}
		if !bytes.Equal(copied.Sections(), s.Sections()) {
			t.Errorf("the copy has other sections: %q", c.text)
		}
	})
}
