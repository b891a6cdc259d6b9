package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// paths returns a client's paths as arguments, or fallback if there are none.
func (s *server) paths(given []string, fallback ...string) ([]string, error) {
	if len(given) == 0 {
		return fallback, nil
	}
	args := make([]string, len(given))
	for i, name := range given {
		// Go's pattern for the packages below a directory; go does not follow links for it.
		dir, below := strings.CutSuffix(name, "/...")
		arg, err := s.path(dir)
		if err != nil {
			return nil, err
		}
		args[i] = arg
		if below {
			args[i] += "/..."
		}
	}
	return args, nil
}

// path returns a file or directory that exists inside the server's own, spelled
// from "." so that it reads as neither a flag nor an import path.
func (s *server) path(name string) (string, error) {
	local := filepath.Clean(filepath.FromSlash(name))
	if filepath.IsAbs(local) {
		local, _ = filepath.Rel(s.root.Name(), local) // on another drive it is "", which is not local
	}
	if name == "" || !filepath.IsLocal(local) {
		return "", fmt.Errorf("the path %.300q is not inside %s", name, s.root.Name())
	}
	// A Root refuses links that lead out of it.
	if _, err := s.root.Stat(local); err != nil {
		return "", fmt.Errorf("the path %.300q cannot be used: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	if local == "." {
		return local, nil
	}
	return "./" + filepath.ToSlash(local), nil
}

// option returns a flag with its value in one argument, or nothing for the zero value.
func option[T comparable](name string, value T) []string {
	var zero T
	if value == zero {
		return nil
	}
	return []string{fmt.Sprint(name, "=", value)}
}
