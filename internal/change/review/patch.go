package review

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/sys/disk"
)

// Patch returns what accepting the changes would do, as a patch that git apply takes.
func (r *Review) Patch(changes []*Change) ([]byte, error) {
	// git reads a patch's paths from the top of the repository, wherever it is run.
	top, err := filepath.EvalSymlinks(cmp.Or(disk.Above(r.opts.Root, ".git"), r.opts.Root))
	if err != nil {
		return nil, err
	}
	var patch bytes.Buffer
	chosen, files := choose(changes)
	for _, ofFile := range files {
		t, err := r.open(ofFile[0])
		if err != nil {
			return nil, err
		}
		after, err := t.editor.Write(t.path, t.content, chosen.edits(ofFile))
		if err != nil {
			return nil, err
		}
		path, err := safefile.Resolve(t.path) // git does not patch through a link
		if err != nil {
			return nil, err
		}
		writeFilePatch(&patch, relative(top, path), t.content, after)
	}
	return patch.Bytes(), nil
}

func writeFilePatch(patch *bytes.Buffer, name string, before, after []byte) {
	from, to := gitName("a/"+name), gitName("b/"+name)
	fmt.Fprintf(patch, "diff --git %s %s\n", from, to)
	if before == nil {
		patch.WriteString("new file mode 100644\n")
		from = "/dev/null"
	}
	hunks := diff.Whole(string(before), string(after))
	if len(hunks) > 0 { // a new, empty file has none
		fmt.Fprintf(patch, "--- %s\n+++ %s\n", from, to)
	}
	for _, hunk := range hunks {
		patch.WriteString(hunk.Head())
		for _, line := range hunk.Lines {
			patch.WriteString(line.String())
		}
	}
}

// gitName quotes a path as C does, if it has anything but plain characters.
func gitName(name string) string {
	special := func(b byte) bool { return b < ' ' || b > '~' || b == '"' || b == '\\' }
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if special(b) {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + quoted.String() + `"`
}
