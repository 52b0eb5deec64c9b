package python

import (
	"fmt"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// Brief describes the workspace's spec, given the subjects that loading it showed.
func (w *Workspace) Brief(subjects []*lang.Subject) (lang.Brief, error) {
	var names []string
	for _, subject := range subjects {
		names = append(names, subject.Name)
	}
	entry := w.Spec.(*program).entry
	facts, err := w.askBrief(entry, "spec", names)
	if err == nil && facts.Kind == value.None {
		err = fmt.Errorf("the spec %s is nested too deeply to be described; simplify it", entry.name)
	}
	brief := lang.Brief{Signatures: facts.Get("signatures").Text, Definitions: facts.Get("definitions").Text}
	for _, rule := range facts.Get("rules").Items {
		brief.Rules = append(brief.Rules, lang.Rule{Words: rule.At(0).Text, Source: rule.At(1).Text})
	}
	for i, more := 0, true; more; i++ {
		lazy := lang.Lazy{Bodies: map[string]string{}, IsEmpty: i == 0}
		more = false
		for _, subject := range subjects {
			results := facts.Get("lazy").Get(subject.Name).Texts()
			if len(results) == 0 {
				continue
			}
			more = more || i+1 < len(results)
			lazy.Bodies[subject.Name] = "return " + results[min(i, len(results)-1)]
			keyword := map[bool]string{true: "async def", false: "def"}[subject.Async]
			lazy.Source += fmt.Sprintf("%s %s(*args, **kwargs):\n    %s\n", keyword, subject.Name, lazy.Bodies[subject.Name])
		}
		brief.Lazy = append(brief.Lazy, lazy)
	}
	return brief, err
}

// Outline returns a source's imports, and its classes and functions without their bodies. It is empty if the source does not parse.
func (w *Workspace) Outline(name, source string) (string, error) {
	facts, err := w.askBrief(&file{name: name, source: source}, "module", nil)
	return facts.Text, err
}

// WithoutBodies empties some functions of a source. It returns "" if the source does not parse.
func (w *Workspace) WithoutBodies(name, source string, functions []string) (string, error) {
	facts, err := w.askBrief(&file{name: name, source: source}, "bodies", functions)
	return facts.Text, err
}

func (w *Workspace) askBrief(f *file, of string, functions []string) (value.Value, error) {
	records, err := w.askParser(f, lang.Request{
		"op": value.OfStr("brief"), "of": value.OfStr(of), "source": value.OfBytes(f.source), "functions": value.OfStrs(functions),
	})
	return records.At(0), err
}
