package surface_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
)

// The served descriptions are short, because a model pays for them in every request. The reference
// for people is written in tools.md.in. There a line "@tool NAME" and the lines "@ARGUMENT TEXT" after it
// become a heading and a list, completed from the tool's schema; "@does TEXT" says what the tool does.
// e2e/tutorial runs the page's examples.
var toolEntry = regexp.MustCompile(`(?m)^@tool (\w+)\n((?:@\w+ .*\n)*)`)

// sharedArguments are described once on the page. A tool that has all of a group links there.
var sharedArguments = []struct {
	names []string
	link  string
}{
	{[]string{"ref", "name", "role", "window", "nth", "x", "y"}, "a [target](#targets)"},
	{[]string{"observe"}, "[`observe`](#replies)"},
	{[]string{"agent_name", "process_name", "root_name"}, "a [toolset](#the-hosts-own-tools)"},
	{[]string{"api_key"}, "[`api_key`](#commands-and-files)"},
}

func TestToolReferenceIsCurrent(t *testing.T) {
	source, err := os.ReadFile("tools.md.in")
	if err != nil {
		t.Fatal(err)
	}
	missing := map[string]toolInfo{}
	for _, tool := range allTools(t) {
		missing[tool.Key[strings.LastIndex(tool.Key, ":")+1:]] = tool
	}
	page := toolEntry.ReplaceAllStringFunc(string(source), func(entry string) string {
		m := toolEntry.FindStringSubmatch(entry)
		tool, ok := missing[m[1]]
		if !ok {
			t.Fatalf("tools.md.in has %s twice, or there is no such tool", m[1])
		}
		delete(missing, m[1])
		meanings := map[string]string{}
		for line := range strings.Lines(m[2]) {
			name, text, _ := strings.Cut(strings.TrimSpace(line[1:]), " ")
			meanings[name] = text
		}
		return tool.reference(t, m[1], meanings)
	})
	for name := range missing {
		t.Errorf("add \"@tool %s\" to e2e/surface/tools.md.in", name)
	}

	const path = "../../docs/tools.md"
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	committed, _ := os.ReadFile(path)
	if diff := gocmp.Diff(string(committed), page); diff != "" {
		t.Errorf("docs/tools.md is out of date; run `go generate ./e2e/surface`:\n%s", diff)
	}
}

// reference describes a tool. The meaning of "does" replaces its served description, and that of an argument the schema's.
func (tool toolInfo) reference(t *testing.T, name string, meanings map[string]string) string {
	s := tool.arguments(t)
	unknown := func(argument string) bool { return s.Properties[argument] == nil }
	text := fmt.Sprintf("### `%s`\n\n%s", name, cmp.Or(meanings["does"], tool.Description))
	delete(meanings, "does")

	var links []string
	for _, group := range sharedArguments {
		if !slices.ContainsFunc(group.names, unknown) {
			links = append(links, group.link)
			maps.DeleteFunc(s.Properties, func(argument string, _ *schema) bool { return slices.Contains(group.names, argument) })
		}
	}
	if links != nil {
		text += " It takes " + strings.Join(links, " and ") + "."
	}
	for argument := range meanings {
		if unknown(argument) {
			t.Errorf("tools.md.in describes %s of %s, which it does not have or shares with other tools", argument, name)
		}
	}
	if len(s.Properties) == 0 {
		return text + "\n"
	}

	text += "\n\n"
	position := func(argument string) int { return strings.Index(string(tool.Schema), `"`+argument+`": {`) }
	for _, argument := range slices.SortedFunc(maps.Keys(s.Properties), func(a, b string) int { return position(a) - position(b) }) {
		meaning := cmp.Or(meanings[argument], s.Properties[argument].Description)
		if meaning == "" {
			t.Errorf("describe %s of %s in e2e/surface/tools.md.in", argument, name)
		}
		label := "`" + argument + "`"
		if slices.Contains(s.Required, argument) {
			label = "**" + label + "**"
		}
		text += fmt.Sprintf("- %s (%s): %s\n", label, s.Properties[argument].kind(), meaning)
	}
	return text
}

func (s *schema) kind() string {
	const unbounded = 1e9
	var values []string
	for _, value := range s.Enum {
		values = append(values, fmt.Sprintf("`%v`", value))
	}
	switch {
	case values != nil:
		return strings.Join(values, ", ")
	case s.Items != nil:
		return "list"
	case s.Type == "integer" && s.Minimum != nil && s.Maximum != nil && *s.Maximum < unbounded:
		return fmt.Sprintf("%.0f to %.0f", *s.Minimum, *s.Maximum)
	}
	return s.Type
}
