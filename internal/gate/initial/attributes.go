package initial

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/lang/literal"
)

// With text=auto, a file that was committed with CRLF stays as it is.
const keepLF = "*.go text=auto eol=lf"

// KeepLF tells git to check Go files out with LF on Windows too, or gofmt would list every one of
// them there. It returns the file that it has written, or "" if that said so already.
func (p *Project) KeepLF() (string, error) {
	file, err := safefile.Resolve(filepath.Join(p.Dir, ".gitattributes"))
	if err != nil {
		return "", err
	}
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if bytes.Contains(old, []byte(keepLF)) {
		return "", nil
	}
	// Of two rules the later counts, so the project's own come after ours.
	rules := bytes.TrimPrefix(old, []byte(literal.BOM))
	return file, safefile.Write(file, bytes.NewReader(slices.Concat([]byte(keepLF+"\n"), rules)))
}
