package api

import (
	"fmt"
	"net/http"
)

const welcome = `proofmark %[1]s is serving. It has an API, and no pages but this one.

Every request wants the token, which is PROOFMARK_TOKEN or the end of the link that serve printed.

The OpenAPI document:

  curl -H "Authorization: Bearer $TOKEN" %[2]s/openapi.json

A check:

  curl -H "Authorization: Bearer $TOKEN" %[2]s/v1/check \
    -d '{"code": "def double(n): return n + 2", "spec": "def double(n: int): return 2 * n"}'

MCP clients connect to %[2]s/mcp with the same header.
`

func (s *server) addWelcome() {
	s.mux.HandleFunc("GET "+welcomeRoute, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", textType+charset)
		fmt.Fprintf(w, welcome, s.Desk.Version, "http://"+r.Host)
	})
}
