package golang

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// Go's coverage cannot be combined with an overlay, and misses a program that a
// test builds for itself. So a survey runs the tests on a copy with probes of its
// own. The first time that a probe runs in a process, it logs its anchor and, if
// the process is a test binary, the folder of its package.
const (
	probeImports = `; import (_tri_atomic "sync/atomic"; _tri_os "os"; _tri_strings "strings")`
	probeCode    = `

var _tri_seen [%d]uint32

var _tri_folder = func() (dir string) {
	if len(_tri_os.Args) > 0 && _tri_strings.HasSuffix(_tri_strings.TrimSuffix(_tri_os.Args[0], ".exe"), ".test") {
		dir, _ = _tri_os.Getwd()
	}
	return dir
}()

func _tri_probe(i int, anchor string) {
	if _tri_atomic.LoadUint32(&_tri_seen[i]) == 0 && _tri_atomic.CompareAndSwapUint32(&_tri_seen[i], 0, 1) {
		if log, err := _tri_os.OpenFile(%q, _tri_os.O_WRONLY|_tri_os.O_APPEND, 0); err == nil {
			log.WriteString(anchor + " " + _tri_folder + "\n")
			log.Close()
		}
	}
}

func init() { _tri_probe(0, "%d") }
`
)

// A goReach has, for each anchor that ran, the folders of the packages whose test
// binaries ran it, and "" if another program did.
type goReach map[int][]string

// withProbes returns the source with a probe before the statement of each mutant,
// and one for the file as a whole. They write to the file log. No line moves.
func withProbes(o *mutate.Source, mutants []mutate.Mutant, log string) (string, error) {
	file, err := parseGo(o)
	if err != nil {
		return "", err
	}
	anchors := []int{mutate.NoAnchor}
	for _, m := range mutants {
		anchors = append(anchors, m.Anchor)
	}
	slices.Sort(anchors)
	anchors = slices.Compact(anchors)

	var probed strings.Builder
	done := int(file.Name.End() - file.FileStart)
	probed.WriteString(o.Text[:done] + probeImports)
	for i, anchor := range anchors[1:] {
		fmt.Fprintf(&probed, `%s_tri_probe(%d, "%d"); `, o.Text[done:anchor], i+1, anchor)
		done = anchor
	}
	fmt.Fprintf(&probed, "%s"+probeCode, o.Text[done:], len(anchors), log, mutate.NoAnchor)
	return probed.String(), nil
}

func readProbes(log string) goReach {
	reach := goReach{}
	for line := range strings.Lines(log) {
		number, folder, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if anchor, err := strconv.Atoi(number); err == nil && !slices.Contains(reach[anchor], folder) {
			reach[anchor] = append(reach[anchor], folder)
		}
	}
	return reach
}
