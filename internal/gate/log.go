package gate

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/trigate/trigate/internal/report"
)

// Tail returns the last lines of the outcome's log, if it has one. Of the events
// of go test it returns those that people look for: what the failed tests printed.
func (o Outcome) Tail(lines int) []string {
	if o.Record == nil {
		return nil
	}
	var details string
	if o.Leaf.Report == report.GoTestJSON {
		details = logDetails(o.Folder.Log())
	}
	text := strings.TrimRight(cmp.Or(details, logEnd(o.Folder.Log())), "\r\n")
	if text == "" {
		return nil
	}
	all := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	return all[max(0, len(all)-lines):]
}

func logDetails(log string) string {
	f, err := os.Open(log)
	if err != nil {
		return ""
	}
	defer f.Close() //nolint:errcheck // only read
	return report.Read(report.GoTestJSON, f).Details()
}

// logEnd returns the end of a log of any size, or as much of it as can be read.
func logEnd(log string) string {
	const size = 64 << 10
	f, err := os.Open(log)
	if err != nil {
		return ""
	}
	defer f.Close()                  //nolint:errcheck // only read
	_, _ = f.Seek(-size, io.SeekEnd) // a shorter log is read from its start
	end, _ := io.ReadAll(f)
	return string(end)
}
