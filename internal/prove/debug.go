package prove

import (
	"fmt"
	"os"
)

var debugging = os.Getenv("PROVE_DEBUG") != ""

func debug(format string, args ...any) {
	if debugging {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}
