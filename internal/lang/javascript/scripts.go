package javascript

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"proofmark/internal/core/verdict"
	"proofmark/internal/scratch"
)

//go:embed worker/*.js parser/*.js
var scripts embed.FS

// scriptsDigest changes with the parser, and so with what is cached of its answers.
var scriptsDigest = sync.OnceValue(func() string {
	var all []byte
	names, _ := fs.Glob(scripts, "parser/*.js")
	for _, name := range names {
		content, _ := scripts.ReadFile(name)
		all = append(all, content...)
	}
	return verdict.Digest(string(all))
})

// unpackScripts puts them where Node can run them. Given as an argument, a script would leave Node's modules in every scope.
func unpackScripts() (*scratch.Folder, error) {
	folder, err := scratch.New()
	if err != nil {
		return nil, err
	}
	if err = os.CopyFS(folder.Path, scripts); err == nil {
		err = os.WriteFile(filepath.Join(folder.Path, manifestName), []byte("{}"), 0o644)
	}
	if err != nil {
		folder.Remove()
		return nil, err
	}
	return folder, nil
}
