package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"html/template"
	"net/http"
	"sync"
	"time"
)

// loadTimeout ends the wait for a database that neither answers nor refuses.
const loadTimeout = 15 * time.Second

// view is a page's content. Its template's "main" gets Data.
type view struct {
	Title string
	Data  any
}

// trouble is an error that the user can act on. Any other is logged and not shown.
type trouble struct {
	Status      int
	Title, Cure string
}

func (t *trouble) Error() string { return t.Title + ". " + t.Cure }

// frame is what the layout gets.
type frame struct {
	view
	Name, Nonce     string
	Styles, Scripts []string
	Links           []link
}

type link struct{ Page, Address, Label string }

var navigation = []link{
	{"workbench", "/", "Workbench"}, {"task", "/task", "New task"}, {"tools", "/tools", "Tools"}, {"ledger", "/ledger", "Ledger"},
	{"benchmarks", "/benchmarks", "Benchmarks"}, {"status", "/status", "System"}, {"about", "/about", "About"},
}

// parsed is filled on first use, since every sandbox starts this binary again.
var parsed sync.Map

func templatesOf(name string) *template.Template {
	set, isParsed := parsed.Load(name)
	if !isParsed {
		set = template.Must(template.New(name).Funcs(functions()).Option("missingkey=error").
			ParseFS(files, "templates/layout.html", "templates/shared/*.html", "templates/"+name+".html"))
		parsed.Store(name, set)
	}
	return set.(*template.Template)
}

// page serves templates/NAME.html in the layout, with static/NAME.css and static/NAME.js if there are such.
func (s *site) page(pattern, name string, load func(*http.Request) (view, error)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), loadTimeout)
		defer cancel()
		content, err := load(r.WithContext(ctx))
		if err == nil {
			err = writePage(w, http.StatusOK, name, content)
		}
		if err != nil {
			writeTrouble(w, s.explain(ctx, err))
		}
	})
}

// part serves one definition of a page's templates, for its script to put in place. It sets no time limit.
func (s *site) part(pattern, name, definition string, load func(*http.Request) (any, error)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		data, err := load(r)
		if err == nil {
			err = write(w, http.StatusOK, name, definition, data)
		}
		if err != nil {
			known := s.explain(r.Context(), err)
			w.Header().Set("Content-Type", mediaTypes[""])
			w.WriteHeader(known.Status)
			_, _ = w.Write([]byte(known.Error()))
		}
	})
}

func (s *site) explain(ctx context.Context, err error) *trouble {
	if known, is := errors.AsType[*trouble](err); is {
		return known
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		s.Failed(ctx, err)
	}
	return &trouble{http.StatusInternalServerError, "This cannot be shown just now", "Try again, or look at the System page. The server's log has the cause."}
}

// NotFound answers a browser that asked for no page.
func NotFound(w http.ResponseWriter, _ *http.Request) {
	writeTrouble(w, &trouble{http.StatusNotFound, "There is no such page", "Check the address, or choose a page above."})
}

func writeTrouble(w http.ResponseWriter, t *trouble) {
	_ = writePage(w, t.Status, "trouble", view{t.Title, t}) // its template reads only text
}

func writePage(w http.ResponseWriter, status int, name string, content view) error {
	return write(w, status, name, "layout", frame{
		view: content, Name: name, Nonce: setPolicy(w), Links: navigation,
		Styles:  present("base.css", "editor.css", "verdict.css", "charts.css", name+".css"),
		Scripts: present("app.js", name+".js"),
	})
}

// setPolicy returns the nonce that a style element needs. No script runs but this server's files.
func setPolicy(w http.ResponseWriter) (nonce string) {
	nonce = rand.Text()
	w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+nonce+
		"'; img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Referrer-Policy", "same-origin") // under no-referrer a form's Origin would be null
	return nonce
}

// write sends nothing unless all of it renders.
func write(w http.ResponseWriter, status int, name, definition string, data any) error {
	var html bytes.Buffer
	if err := templatesOf(name).ExecuteTemplate(&html, definition, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
	return nil
}
