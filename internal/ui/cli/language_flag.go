package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
)

// languageFlag takes a language's name or extension.
type languageFlag struct{ chosen **lang.Language }

func (languageFlag) Type() string   { return "NAME" }
func (languageFlag) String() string { return "" }

func (f languageFlag) Set(text string) error {
	if *f.chosen = languages.Named(text); *f.chosen == nil {
		return fmt.Errorf("%q is not a language; write one of %s", text, strings.Join(languages.Names(), ", "))
	}
	return nil
}

func registerLanguage(cmd *cobra.Command, chosen **lang.Language, usage string) {
	cmd.Flags().Var(languageFlag{chosen}, "language", usage)
	completeWith(cmd, "language", languages.Names()...)
}
