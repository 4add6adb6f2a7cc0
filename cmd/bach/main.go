// Bach saves where an AI working session stands, and restores it.
//
// A process this short has no use for reading and watching a container's CPU
// limit, or for naming its memory maps.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0
package main

import (
	"os"

	"bach/cmd/bach/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
