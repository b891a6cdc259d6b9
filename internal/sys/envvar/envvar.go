// Package envvar reads a list of NAME=value entries as a process that is given it
// would: the last entry of a name counts, and Windows ignores the case of names.
package envvar

import (
	"runtime"
	"slices"
	"strings"
)

// Lookup returns the value of a variable, and whether it is set.
func Lookup(env []string, name string) (value string, ok bool) {
	name = fold(name)
	for _, entry := range slices.Backward(env) {
		if key, value := split(entry); fold(key) == name {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of a variable, or "" if it is not set.
func Get(env []string, name string) string {
	value, _ := Lookup(env, name)
	return value
}

// Name returns the name of an entry as the system compares it.
func Name(entry string) string {
	name, _ := split(entry)
	return fold(name)
}

func split(entry string) (name, value string) {
	first := min(1, len(entry)) // on Windows a name may start with "="
	rest, value, _ := strings.Cut(entry[first:], "=")
	return entry[:first+len(rest)], value
}

func fold(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}
