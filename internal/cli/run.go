package cli

import "github.com/spf13/cobra"

func (a *app) rootCommand() *cobra.Command {
	return &cobra.Command{Use: "tri FILE|PROJECT [-- ARGS]"}
}
