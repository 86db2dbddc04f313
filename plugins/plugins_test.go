package plugins_test

import (
	"encoding/json"
	"testing"

	"github.com/deskhost/deskhost/plugins"
)

func TestManifestsNameRealToolsAndArguments(t *testing.T) {
	for _, p := range plugins.All() {
		arguments := map[string]map[string]any{}
		for _, raw := range p.New().ToolDefinitions() {
			var definition struct {
				Name        string
				InputSchema struct{ Properties map[string]any }
			}
			if err := json.Unmarshal(raw, &definition); err != nil {
				t.Fatal(err)
			}
			arguments[definition.Name] = definition.InputSchema.Properties
		}
		for name, tool := range p.Tools {
			if arguments[name] == nil {
				t.Errorf("%s has no tool %s", p.Name, name)
			}
			named := []string{tool.IfChanged, tool.Typed}
			if tool.Targeted {
				named = append(named, "ref", "name", "role", "window", "nth", "x", "y")
			}
			for _, argument := range named {
				if argument != "" && arguments[name][argument] == nil {
					t.Errorf("%s of %s has no argument %s", name, p.Name, argument)
				}
			}
		}
	}
}
