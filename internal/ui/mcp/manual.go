package mcp

import (
	"cmp"
	"embed"
	"strings"
)

//go:embed tools
var toolFiles embed.FS

func embedded(name string) string {
	text, err := toolFiles.ReadFile("tools/" + name)
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n")) // git may have changed the line ends
}

// manual is what an agent reads of a tool.
type manual struct {
	description string
	parameters  map[string]string
}

// readManual takes a parameter's description from under the heading "## NAME", in the tool's file or else its family's.
func readManual(tool, family string, local map[string]string) manual {
	var pairs []string
	for name, text := range local {
		pairs = append(pairs, "{{"+name+"}}", text)
	}
	filler := strings.NewReplacer(pairs...)
	m := manual{parameters: map[string]string{}}
	for _, file := range []string{cmp.Or(family, "common") + ".md", tool + ".md"} {
		sections := strings.Split("\n"+embedded(file), "\n## ")
		m.description = filler.Replace(strings.TrimSpace(sections[0]))
		for _, section := range sections[1:] {
			name, text, _ := strings.Cut(section, "\n")
			m.parameters[name] = filler.Replace(strings.TrimSpace(text))
		}
	}
	return m
}
