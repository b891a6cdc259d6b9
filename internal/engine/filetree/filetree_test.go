package filetree_test

import (
	"errors"
	"io/fs"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/trigate/trigate/internal/engine/filetree"
	"github.com/trigate/trigate/transcript"
)

var tree = fstest.MapFS{
	"out/a.txt":  {Data: []byte("a\n"), Mode: 0o644},
	"out":        {Mode: fs.ModeDir | 0o755},
	"out/b":      {Mode: fs.ModeDir | 0o700},
	"out/b/all":  {Mode: 0o666},
	"out/b/suid": {Mode: fs.ModeSetuid | 0o755},
	"out/open":   {Mode: fs.ModeDir | 0o777},
	"out/b/key":  {Mode: 0o600},
	"out/b/run":  {Mode: 0o755},
	"out/b/sudo": {Mode: 0o700},
	"out/empty":  {Mode: fs.ModeDir | 0o755},
	"out/fifo":   {Mode: fs.ModeNamedPipe},
	"out/link":   {Data: []byte("b"), Mode: fs.ModeSymlink},
}

func TestRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs modes")
	}
	for name, want := range map[string]string{
		"out": `-- file X/a.txt --
a
-- file X/b/ // private --
-- file X/b/all // mode 666 --
-- file X/b/key // private --
-- file X/b/run // executable --
-- file X/b/sudo // executable, private --
-- file X/b/suid // mode 4755 --
-- file X/empty/ --
-- file X/fifo // pipe --
-- file X/link // link --
b
-- file X/open/ // mode 777 --
`,
		"out/empty": "-- file X/ --\n",
		"out/link":  "-- file X // link --\nb\n",
		"gone":      "-- file X // absent --\n",
	} {
		files, err := filetree.Read(tree, name, "X", filetree.Usual{}, func(int64) error { return nil })
		if got := string(transcript.Format(transcript.Case{Runs: []transcript.Run{{Files: files}}})); err != nil || got != "exit=0\n"+want {
			t.Errorf("%s: %v, got\n%s", name, err, got)
		}
	}
}

func TestReadStopsAtTheLimit(t *testing.T) {
	full := errors.New("full")
	if files, err := filetree.Read(tree, "out", "out", filetree.Usual{}, func(int64) error { return full }); !errors.Is(err, full) || len(files) > 0 {
		t.Errorf("got %v, %v", files, err)
	}
}
