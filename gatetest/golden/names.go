package golden

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/module"
)

// checkPortable returns an error if a new file of that name in dir would keep the
// module from being fetched, or the repository from being checked out on Windows.
func checkPortable(dir, name string) error {
	if err := module.CheckFilePath(filepath.ToSlash(name)); err != nil {
		return fmt.Errorf("a module zip or Windows would refuse its name: %w", errors.Unwrap(err))
	}
	for element := range strings.SplitSeq(name, string(filepath.Separator)) {
		if strings.HasSuffix(element, " ") {
			return fmt.Errorf("its name would be refused by Windows: %q ends in a space", element)
		}
		if other := spellings.take(dir, element); other != element {
			return fmt.Errorf("a module zip or Windows would refuse its name: %q differs from %q only in case",
				element, other)
		}
		dir = filepath.Join(dir, element)
	}
	return nil
}

var spellings = spellingTable{dirs: map[string]map[string]string{}}

// A spellingTable has, for each directory, its names by their lower case: those on
// disk, and those that are about to be.
type spellingTable struct {
	mu   sync.Mutex
	dirs map[string]map[string]string
}

// take returns how name is spelled in dir, and enters it if it is new.
func (t *spellingTable) take(dir, name string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	names := t.dirs[dir]
	if names == nil {
		names = map[string]string{}
		entries, _ := os.ReadDir(dir) // a new directory has none
		for _, entry := range entries {
			names[strings.ToLower(entry.Name())] = entry.Name()
		}
		t.dirs[dir] = names
	}
	lower := strings.ToLower(name)
	if names[lower] == "" {
		names[lower] = name
	}
	return names[lower]
}
