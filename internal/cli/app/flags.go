package app

import (
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/lang/literal"
)

// SplitAtDash returns a command's arguments before and after --.
func SplitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

// RefuseEmpty returns a UsageError if one of these flags was given an empty value. A shell variable that
// is not set must not turn a check or a recording off.
func RefuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return Usagef("--%s is empty", name)
		}
	}
	return nil
}

// Bytes reads a size such as 4096 or 4GiB.
func Bytes(text string) (size int64, ok bool) {
	number := literal.NewScanner(text).Next()
	return int64(min(number.Bits, math.MaxInt64)), number.Kind == literal.IntToken && number.Text == text
}

// ModulePathFlag declares --module-path.
func ModulePathFlag(cmd *cobra.Command, dirs *[]string) {
	cmd.Flags().StringArrayVar(dirs, "module-path", nil, "a `directory` whose files are modules; may be repeated")
}

// ModulePath checks the directories of --module-path, and makes them absolute.
func ModulePath(dirs []string) (absolute []string, err error) {
	for _, dir := range dirs {
		abs, err := filepath.Abs(dir)
		if err == nil {
			_, err = os.ReadDir(dir)
		}
		if err != nil {
			return nil, Usagef("--module-path: %w", err)
		}
		absolute = append(absolute, abs)
	}
	return absolute, nil
}
