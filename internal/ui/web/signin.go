package web

import (
	"html/template"
	"net/http"
)

// SignIn asks for the token, which its form sends to action with the page to come back to.
// It carries its own style, since no file is served without the token.
func SignIn(w http.ResponseWriter, action, next string, wasWrong bool) {
	style, _ := files.ReadFile("static/base.css")
	_ = write(w, http.StatusUnauthorized, "signin", "signin", map[string]any{
		"Nonce": setPolicy(w), "Style": template.CSS(style), "Action": action, "Next": next, "WasWrong": wasWrong,
	})
}
