package gotest

import (
	"bufio"
	"crypto/rand"
	"io"
	"strings"

	"proofmark/internal/sandbox"
)

const maxLine = 1 << 20

// shell takes commands one after another, so that they share the sandbox's build cache.
type shell struct {
	input  io.Writer
	output *bufio.Reader
	end    string // the line that follows each command's output
}

func newShell(process *sandbox.Process) *shell {
	return &shell{process.Stdin, bufio.NewReaderSize(process.Stdout, maxLine), rand.Text()}
}

func (s *shell) send(command string) error {
	_, err := io.WriteString(s.input, "{ "+command+"\n} </dev/null 2>&1; echo; echo "+s.end+"\n")
	return err
}

// hear passes on each line of a command's output. One that is too long comes in parts.
func (s *shell) hear(each func(line string)) error {
	for {
		line, _, err := s.output.ReadLine()
		if err != nil || string(line) == s.end {
			return err
		}
		if len(line) > 0 {
			each(string(line))
		}
	}
}

func (s *shell) do(command string, each func(line string)) error {
	if err := s.send(command); err != nil {
		return err
	}
	return s.hear(each)
}

func ignore(string) {}

// quoted writes words so that the shell takes each as it is.
func quoted(words ...string) string {
	var all []string
	for _, word := range words {
		all = append(all, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(all, " ")
}
