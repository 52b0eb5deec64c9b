// Proofmark checks Python code against a spec, and refuses it with the input that breaks it.
package main

import (
	"os"

	"proofmark/internal/sandbox"
	"proofmark/internal/ui/cli"
)

func main() {
	sandbox.Init() // does not return when this process was started to become a sandbox
	os.Exit(cli.Main())
}
