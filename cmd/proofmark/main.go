// Proofmark checks Python code against a spec, and refuses it with the input that breaks it.
package main

import (
	"os"

	"proofmark/internal/ui/cli"
)

// A process that was started to become a sandbox never gets here; see sandbox/helper.
func main() { os.Exit(cli.Main()) }
