package record

import (
	"os"

	"github.com/trigate/trigate/internal/change/safefile"
)

func exists(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// replaceWith replaces the file to in one step, since another gate may be reading or running it.
func replaceWith(to, from string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	return safefile.Write(to, f)
}
