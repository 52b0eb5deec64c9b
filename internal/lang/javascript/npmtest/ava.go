package npmtest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang/testrun"
)

const avaSeparator = " › "

// withoutPrefix drops the part of a file's path that AVA puts before a title, and returns the declarations of the files that fit it.
// The prefix depends on which other files there are, so a test would lose its id when one is added.
func withoutPrefix(title string, declared []declaration) (string, []declaration) {
	if !strings.Contains(title, avaSeparator) {
		return title, declared
	}
	longest, files := "", map[string]bool{}
	for _, d := range declared {
		if d.title != "" {
			continue
		}
		for parts := avaPath(d.file); len(parts) > 0; parts = parts[1:] {
			if prefix := strings.Join(parts, avaSeparator) + avaSeparator; strings.HasPrefix(title, prefix) && len(prefix) >= len(longest) {
				if len(prefix) > len(longest) {
					clear(files)
				}
				longest, files[d.file] = prefix, true
			}
		}
	}
	if longest == "" {
		return title, declared
	}
	return title[len(longest):], slices.DeleteFunc(slices.Clone(declared), func(d declaration) bool { return !files[d.file] })
}

func avaPath(file string) []string {
	folder, name := path.Split(file)
	name = strings.Replace(strings.Replace(strings.Replace(name, ".spec.", ".", 1), ".test.", ".", 1), "test-", "", 1)
	parts := strings.Split(folder+strings.TrimSuffix(name, path.Ext(name)), "/")
	return slices.DeleteFunc(parts, func(part string) bool { return part == "__tests__" })
}

var (
	avaCrash = regexp.MustCompile(`^(?:(.+) exited (?:with a non-zero exit code|due to).*|No tests found in (.+?)(?:, make sure .*)?)$`)
	uncaught = regexp.MustCompile(`^\w*Error\b`)
)

// withCrashes makes one collector of a file that AVA could not run and of the uncaught error before it, which AVA tells of as two tests.
func withCrashes(tests []testrun.Outcome, manifest string, declared []declaration) (joined []testrun.Outcome) {
	for _, test := range tests {
		match := avaCrash.FindStringSubmatch(test.Body)
		if match != nil && test.State == testrun.Failed {
			file := path.Join(path.Dir(manifest), match[1]+match[2])
			if slices.ContainsFunc(declared, func(d declaration) bool { return d.file == file }) {
				test = testrun.Outcome{ID: file, File: file, State: testrun.Failed, IsCollector: true, Reason: test.Body}
			}
			at := slices.IndexFunc(joined, func(earlier testrun.Outcome) bool {
				return earlier.State == testrun.Failed && earlier.File == manifest && uncaught.MatchString(earlier.Body)
			})
			if test.IsCollector && at >= 0 {
				test.Reason, test.Traceback = joined[at].Body, joined[at].Traceback
				joined = slices.Delete(joined, at, at+1)
			}
		}
		joined = append(joined, test)
	}
	return joined
}
