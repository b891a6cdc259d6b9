package initial

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/lang/literal"
)

// With text=auto, a file that was committed with CRLF stays as it is. What the go command
// ignores is left alone, since a fixture may have CRLF on purpose.
const (
	keepLF     = "*.go text=auto eol=lf"
	exemptions = `
**/testdata/** !text !eol
**/vendor/** !text !eol
**/[._]*/** !text !eol
`
)

// KeepLF tells git to check Go files out with LF on Windows too, or gofmt would list every one of
// them there. It returns the file that it has written, or "" if that said so already or is a link.
func (p *Project) KeepLF() (string, error) {
	// Of two rules the one further down the tree or the file counts, so the project's own outrank ours.
	top := cmp.Or(tree.New(p.Dir).Top(), p.Dir)
	file := filepath.Join(top, ".gitattributes")
	// git reads no other kind, and a link may lead to a file that is not the project's.
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if bytes.Contains(old, []byte(keepLF)) {
		return "", nil
	}
	rules := bytes.TrimPrefix(old, []byte(literal.BOM))
	return file, safefile.Write(file, bytes.NewReader(slices.Concat([]byte(keepLF+exemptions), rules)))
}
