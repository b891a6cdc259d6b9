//go:build !unix

package golden

import "github.com/trigate/trigate/internal/change"

func read(path string, _ int) ([]byte, error) { return change.Read(path) }
