package host

import (
	"slices"
	"strings"
)

// IsPlatform reports whether label is a GOOS and a GOARCH, as in linux/amd64.
func IsPlatform(label string) bool {
	system, arch, _ := strings.Cut(strings.ToLower(label), "/")
	return slices.Contains(names["os"], system) && slices.Contains(names["arch"], arch)
}
