//go:build !linux

package treecopy

// A watcher is never made here, so each restoring compares the whole copy.
type watcher struct{}

func newWatcher() *watcher                          { return nil }
func (*watcher) add(string)                         {}
func (*watcher) changed() (paths []string, ok bool) { return nil, false }
func (*watcher) close()                             {}
