package agent

import (
	"embed"
	"encoding/json"
	"strings"
	"sync"
	"text/template"

	"proofmark/internal/agent/model"
	"proofmark/internal/lang/languages"
)

//go:embed prompts/*.md
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"fenced": fenced, "quoted": quoted, "isLong": func(text string) bool { return strings.Contains(text, "\n") }}
	return template.Must(template.New("").Funcs(functions).ParseFS(promptFiles, "prompts/*.md"))
})

// conversation is always a new one, of two messages: a failed reply in the history would anchor the next.
func (r *run) conversation(name string, data map[string]any) (messages []model.Message, err error) {
	for _, role := range []string{"system", "user"} {
		var text strings.Builder
		if err := prompts().ExecuteTemplate(&text, name+"_"+role+".md", data); err != nil {
			return nil, err
		}
		messages = append(messages, model.Message{Role: role, Content: r.Redact(strings.TrimSpace(text.String()))})
	}
	return messages, nil
}

// fenced puts the code of a file in a block that nothing in it can close.
func fenced(file, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	code = strings.ReplaceAll(strings.TrimPrefix(code, "\uFEFF"), "\r\n", "\n")
	return fence + languages.Of(file).Name + "\n" + strings.TrimRight(code, "\n") + "\n" + fence
}

// quoted keeps a stranger's text on one line, where it cannot pass for a heading or a block of ours.
func quoted(data any) (string, error) {
	text, err := json.Marshal(data)
	return string(text), err
}
