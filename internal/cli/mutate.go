package cli

import "github.com/spf13/cobra"

func (a *app) mutateCommands() []*cobra.Command { return nil }
