package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/ui/web"
)

const (
	homeRoute   = "/{$}"
	signInPath  = "/signin"
	signOutPath = "/signout"
	sessionLife = 7 * 24 * time.Hour
	// maxFormBytes is all that is read from someone who has shown no token.
	maxFormBytes = 16 << 10
)

// session is a cookie's value. It holds no state, so any server with the same token takes it, and it does not reveal the token.
func (g guard) session(expires int64) string {
	mac := hmac.New(sha256.New, g.digest[:])
	fmt.Fprint(mac, "proofmark session ", expires)
	return fmt.Sprintf("%d.%x", expires, mac.Sum(nil))
}

func (g guard) knowsSession(r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		digits, _, _ := strings.Cut(cookie.Value, ".")
		expires, err := strconv.ParseInt(digits, 10, 64)
		if err == nil && time.Now().Unix() < expires && hmac.Equal([]byte(cookie.Value), []byte(g.session(expires))) {
			return true
		}
	}
	return false
}

// cookieName has the port, since a browser shares a host's cookies among its ports.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "proofmark" + port
}

func setSession(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.Header.Get("X-Forwarded-Proto") == "https" || strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
}

func isSigningIn(r *http.Request, route string) bool {
	return route == signInPath || route == homeRoute && r.URL.Query().Has("token")
}

// signIn trades the token of the printed link, or of the form, for a cookie.
func (s *server) signIn(w http.ResponseWriter, r *http.Request) {
	token, next := r.URL.Query().Get("token"), "/"
	if r.Method == http.MethodPost {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		token, next = r.PostFormValue("token"), localAddress(r.PostFormValue("next"))
	}
	if _, pasted, isLink := strings.Cut(token, "/?token="); isLink && !s.guard.knowsToken(token) {
		token = pasted
	}
	switch {
	case s.guard.knowsToken(strings.TrimSpace(token)):
		setSession(w, r, s.guard.session(time.Now().Add(sessionLife).Unix()), int(sessionLife.Seconds()))
		seeOther(w, next)
	case wantsPage(r):
		w.Header().Set("WWW-Authenticate", challenge)
		web.SignIn(w, signInPath, next, true)
	default:
		noToken().write(w)
	}
}

func (s *server) addSession() {
	s.mux.HandleFunc("POST "+signInPath, s.signIn)
	s.mux.HandleFunc("POST "+signOutPath, func(w http.ResponseWriter, r *http.Request) {
		setSession(w, r, "", -1)
		seeOther(w, "/")
	})
}

// seeOther sends the address as it is; http.Redirect would clean it after it was checked.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}

// localAddress is the home page for any address that could leave this server, or that holds a token.
func localAddress(address string) string {
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsFunc(address, isOdd) || strings.Contains(address, "token=") {
		return "/"
	}
	return address
}
