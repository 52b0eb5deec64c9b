package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"proofmark/internal/agent/model/remote"
	"proofmark/internal/agent/model/secret"
	"proofmark/internal/scratch"
)

// idVariable tells the command which tier is asked.
const idVariable = "PROOFMARK_MODEL_ID"

// command is a shell command of the user's that reads a prompt and prints a reply. It is not sandboxed.
type command struct {
	line    string
	program string // as the shell will look for it; empty if only the shell can tell
	name    string
	timeout time.Duration
	redact  func(string) string
}

func newCommand(line string, timeout time.Duration, redact func(string) string) *command {
	start, end, word := programIn(line)
	c := &command{line: line, name: redact(filepath.Base(word)), timeout: timeout, redact: redact}
	builtins := []string{".", "case", "cd", "command", "exec", "export", "for", "if", "set", "source", "ulimit", "unset", "while"}
	if strings.ContainsAny(word, "$~%`(){}") || slices.Contains(builtins, word) {
		return c
	}
	c.program = word
	// The user means a path from here, and the command runs elsewhere.
	if absolute, err := filepath.Abs(word); err == nil && filepath.Base(word) != word && !filepath.IsAbs(word) {
		c.program, c.line = absolute, line[:start]+quoted(absolute)+line[end:]
	}
	return c
}

// programIn finds the first word that is no assignment, whose value may be a secret.
func programIn(line string) (start, end int, word string) {
	for end < len(line) {
		start = len(line) - len(strings.TrimLeft(line[end:], " \t\n;&|<>"))
		var text []byte
		var quote byte
		for end = start; end < len(line) && (quote != 0 || strings.IndexByte(" \t\n;&|<>", line[end]) < 0); end++ {
			switch c := line[end]; {
			case c == quote:
				quote = 0
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			default:
				text = append(text, c)
			}
		}
		if name, _, isAssignment := strings.Cut(line[start:end], "="); !isAssignment || strings.ContainsAny(name, `/\"'`) {
			return start, end, string(text)
		}
	}
	return end, end, ""
}

func (c *command) Complete(parent context.Context, request Request) (Reply, error) {
	reply := Reply{Model: request.Model}
	if !isPlainID(request.Model) {
		return reply, &FatalError{fmt.Sprintf("the id %q could be read as part of a command", request.Model), "use only letters, digits and ._-/:@+[] in it"}
	}
	// An agent that is started in the project reads the spec, and edits the work tree.
	folder, err := scratch.New()
	if err != nil {
		return reply, err
	}
	defer folder.Remove()
	ctx, cancel := context.WithTimeout(parent, c.timeout)
	defer cancel()

	stdout, stderr := &output{onText: request.OnText, stop: cancel}, &tail{}
	process := shell(ctx, c.line)
	process.Dir, process.Env = folder.Path, append(slices.DeleteFunc(os.Environ(), isWithheld), idVariable+"="+request.Model)
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(c.redact(promptOf(request.Messages))), stdout, stderr
	process.Cancel = func() error { return killAll(process.Process) }
	process.WaitDelay = time.Second // for a child that outlives it and holds its output open
	err = process.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		_ = killAll(process.Process) // they may have ended meanwhile
		err = nil
	}

	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case parent.Err() != nil:
		return reply, parent.Err()
	case stdout.isFull:
		return reply, ErrTooLarge
	case err != nil && ctx.Err() != nil:
		return reply, fmt.Errorf("%s did not finish in %s; if it is that slow, raise %s", c.name, c.timeout, timeoutVariable)
	case err != nil && (!hasExited || isNotFound(exit.ExitCode())):
		return reply, c.missing(c.lastWords(stderr.text, []byte(err.Error())))
	case err != nil:
		return reply, fmt.Errorf("%s failed with %w%s", c.name, err, c.lastWords(stderr.text, stdout.text.Bytes()))
	}
	if reply.Text, err = answerIn(stdout.text.String(), c.redact); err != nil {
		return reply, fmt.Errorf("%w%s", err, c.lastWords(stderr.text))
	}
	return reply, nil
}

func (c *command) missing(why string) error {
	return &FatalError{c.name + " cannot be run" + why, "install it, or correct " + commandVariable}
}

// lastWords is the end of the first output that has any, in brackets.
func (c *command) lastWords(outputs ...[]byte) string {
	const limit = 400
	for _, text := range outputs {
		if words := []rune(remote.OneLine(c.redact(remote.Visible(string(text))))); len(words) > limit {
			return " (…" + string(words[len(words)-limit:]) + ")"
		} else if len(words) > 0 {
			return " (" + string(words) + ")"
		}
	}
	return ""
}

// isPlainID matters because a project's settings may choose the id, which the user's command expands.
func isPlainID(id string) bool {
	return !strings.HasPrefix(id, "-") && !strings.ContainsFunc(id, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/:@+[]", r)
	})
}

// isWithheld picks the keys, our own settings, and what points back at the work tree.
func isWithheld(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	return strings.HasPrefix(name, "PROOFMARK_") ||
		slices.Contains(append(secret.Variables(), "PWD", "OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"), name)
}

// promptOf makes one text of a conversation. Turns are labelled only if the model has had one.
func promptOf(messages []Message) string {
	isDialogue := slices.ContainsFunc(messages, func(m Message) bool { return m.Role == "assistant" })
	turns := make([]string, len(messages))
	for i, message := range messages {
		if turns[i] = strings.TrimRight(message.Content, "\n") + "\n"; isDialogue {
			turns[i] = "[" + message.Role + "]\n" + turns[i]
		}
	}
	return strings.Join(turns, "\n")
}

// output keeps a reply, and stops a command that prints without end.
type output struct {
	text   bytes.Buffer
	chars  int
	isFull bool
	onText func(chars int)
	stop   func()
}

func (o *output) Write(p []byte) (int, error) {
	if o.text.Len()+len(p) > maxReplyBytes {
		o.isFull = true
		o.stop()
		return 0, ErrTooLarge
	}
	if o.chars += utf8.RuneCount(p); o.onText != nil {
		o.onText(o.chars)
	}
	return o.text.Write(p)
}

// tail keeps far more than is shown, so that a key which it cuts in two is not in that part.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 64 << 10
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-limit):]
	return len(p), nil
}
