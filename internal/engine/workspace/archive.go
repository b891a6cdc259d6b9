package workspace

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/tools/txtar" // go-internal's panics at the line "-- --"

	"github.com/trigate/trigate/internal/lang/literal"
)

// paddedMarker is a line that txtar takes for content, so its file would be lost.
var paddedMarker = regexp.MustCompile(`(?m)^-- .+ --[ \t]+$`)

// Unpack writes the files of a txtar archive into dir. The name is for messages.
func Unpack(name string, archive []byte, dir string) error {
	archive = bytes.ReplaceAll(bytes.TrimPrefix(archive, []byte(literal.BOM)), []byte("\r\n"), []byte("\n"))
	if at := paddedMarker.FindIndex(archive); at != nil {
		line := 1 + bytes.Count(archive[:at[0]], []byte("\n"))
		return fmt.Errorf("%s:%d: the marker %q ends in white space, so it would not start a file; remove that",
			name, line, archive[at[0]:at[1]])
	}
	files := txtar.Parse(archive).Files
	if len(files) == 0 {
		return fmt.Errorf("%s contains no file: each starts at a line `-- NAME --`", name)
	}
	for _, f := range files {
		if !filepath.IsLocal(f.Name) {
			return fmt.Errorf("%s contains %q, which is outside the work directory", name, f.Name)
		}
		if err := write(filepath.Join(dir, f.Name), f.Data); err != nil {
			return err
		}
	}
	return nil
}

func write(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, content, modeFor(content))
}
