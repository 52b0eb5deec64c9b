package gate

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/lang/testrun"
)

type junitCase struct {
	Class    string         `xml:"classname,attr"`
	Name     string         `xml:"name,attr"`
	File     string         `xml:"file,attr"`
	Line     string         `xml:"line,attr"`
	Failures []junitMessage `xml:"failure"`
	Errors   []junitMessage `xml:"error"`
	Skips    []junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// parseJUnit returns the tests of a report. isFile tells which part of a dotted name is a module of the project.
func parseJUnit(content []byte, isFile func(string) bool) (outcomes []testrun.Outcome, err error) {
	admitted, failures := 0, 0
	err = walkXML(content, []string{"testsuites", "testsuite"}, func(decoder *xml.Decoder, element xml.StartElement) error {
		switch element.Name.Local {
		case "testsuite", "testsuites":
			for _, name := range []string{"failures", "errors"} {
				number, _ := strconv.Atoi(attribute(element, name))
				admitted = max(admitted, number)
			}
		case "testcase":
			var test junitCase
			if err := decoder.DecodeElement(&test, &element); err != nil {
				return err
			}
			outcomes = append(outcomes, test.outcome(isFile))
			failures += len(test.Failures) + len(test.Errors)
		}
		return nil
	})
	if err == nil && admitted > 0 && failures == 0 {
		err = errors.New("it counts failures or errors, but no test case has one")
	}
	return outcomes, err
}

func (test junitCase) outcome(isFile func(string) bool) testrun.Outcome {
	const longestReason, longestTraceback = 300, 6000
	outcome := testrun.Outcome{ID: strings.TrimPrefix(test.Class+"::"+test.Name, "::"), File: test.File, State: testrun.Passed}
	parts := strings.Split(test.Class, ".")
	for i := len(parts); i > 0; i-- {
		if file := strings.Join(parts[:i], "/") + ".py"; isFile(file) {
			outcome.File, outcome.ID = file, strings.Join(append(append([]string{file}, parts[i:]...), test.Name), "::")
			break
		}
	}
	if line, err := strconv.Atoi(test.Line); err == nil && line >= 0 {
		outcome.Line = line + 1 // pytest counts from 0
	}
	if problems := slices.Concat(test.Failures, test.Errors); len(problems) > 0 {
		reason, _, _ := strings.Cut(problems[0].Message, "\n")
		outcome.State, outcome.Reason, outcome.Traceback = testrun.Failed, head(reason, longestReason), head(problems[0].Text, longestTraceback)
	} else if len(test.Skips) > 0 {
		outcome.State = testrun.Skipped
	} else if test.Name == "" { // what pytest writes for the test during which it was stopped
		outcome.State = testrun.Unreached
	}
	return outcome
}

func head(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

// walkXML visits every element of a document whose outermost one has one of the given names.
func walkXML(content []byte, roots []string, visit func(*xml.Decoder, xml.StartElement) error) error {
	decoder, root := xml.NewDecoder(bytes.NewReader(content)), ""
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && root == "" {
			return errors.New("it holds no XML")
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		element, isStart := token.(xml.StartElement)
		if !isStart {
			continue
		}
		if root = cmp.Or(root, element.Name.Local); !slices.Contains(roots, root) {
			return fmt.Errorf("it starts with <%s>, not <%s>", head(root, 40), roots[0])
		}
		if err := visit(decoder, element); err != nil {
			return err
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
