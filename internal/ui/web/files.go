package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed static templates
var files embed.FS

// The system's own table may be missing or wrong, and a browser runs no module of another type.
var mediaTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml", "": "text/plain; charset=utf-8",
}

func (s *site) addFiles() {
	s.mux.HandleFunc("GET /static/{file...}", func(w http.ResponseWriter, r *http.Request) {
		name := "static/" + r.PathValue("file")
		content, err := files.ReadFile(name)
		mediaType, isServed := mediaTypes[path.Ext(name)]
		if err != nil || !isServed {
			NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	})
}

// present returns the addresses of those static files that exist.
func present(names ...string) (addresses []string) {
	for _, name := range names {
		if _, err := fs.Stat(files, "static/"+name); err == nil {
			addresses = append(addresses, "/static/"+name)
		}
	}
	return addresses
}
