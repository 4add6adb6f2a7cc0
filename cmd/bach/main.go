// Bach saves where an AI working session stands, and restores it.
package main

import (
	"os"

	"bach/cmd/bach/internal/ui/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
