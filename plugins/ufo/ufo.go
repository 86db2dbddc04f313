// Package ufo has the bundled plugins that stand for the local MCP servers of Microsoft's UFO, with their
// tools' names, arguments and result shapes. They do their work by calling the other bundled plugins' tools.
package ufo

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/manifest"
	"github.com/deskhost/deskhost/sdk"
)

// Manifests describes the plugins to the host.
var Manifests = []manifest.Plugin{
	server("UICollector", declareCollector, manifest.Plugin{Name: "ufocollector", Remote: true, Observes: true, Calls: []string{"screenshot", "uicollector"}}),
	server("HostUIExecutor", declareHost, manifest.Plugin{Name: "ufohost", Remote: true, Calls: []string{"ufocollector", "guiexec"},
		Tools: map[string]manifest.Tool{"select_application_window": byID}}),
	server("AppUIExecutor", declareApp, manifest.Plugin{Name: "ufoapp", Remote: true, Calls: []string{"ufocollector", "uicollector", "guiexec"},
		Tools: map[string]manifest.Tool{
			"click_input": byID, "click_on_coordinates": byID, "drag_on_coordinates": byID, "wheel_mouse_input": byID, "texts": byID,
			"set_edit_text": {Delegates: true, Typed: "text"}, "keyboard_input": {Delegates: true, Typed: "keys", TypedAs: manifest.Keys},
		}}),
	server("CommandLineExecutor", declareCommandLine, manifest.Plugin{Name: "ufocli", Calls: []string{"guiexec"}}),
	server("WordCOMExecutor", declareWord, manifest.Plugin{Name: "ufoword", Calls: officePlugins}),
	server("ExcelCOMExecutor", declareExcel, manifest.Plugin{Name: "ufoexcel", Calls: officePlugins}),
	server("PowerPointCOMExecutor", declarePowerPoint, manifest.Plugin{Name: "ufopowerpoint", Calls: officePlugins}),
	server("PDFReaderExecutor", declarePDF, manifest.Plugin{Name: "ufopdf", Calls: []string{"officecollector"}}),
}

var (
	officePlugins = []string{"uicollector", "officecollector", "officeexec"}
	// byID describes a tool that depends on the ids which the collector has given out.
	byID = manifest.Tool{Delegates: true}
)

func server(namespace string, declare func(*sdk.Plugin), m manifest.Plugin) manifest.Plugin {
	m.UFOServer, m.Threads = namespace, 1
	m.New = func() *sdk.Plugin {
		p := sdk.New(m.Name, version.Number)
		declare(p)
		return p
	}
	return m
}

type args = map[string]any

// defaults puts defaults into a tool's schema. UFO shows them to its model; the handler applies them.
func defaults(values args) sdk.ToolOption {
	return sdk.Schema(func(s *jsonschema.Schema) {
		for name, value := range values {
			s.Properties[name].Default, _ = json.Marshal(value)
		}
	})
}

func trueUnlessDenied(flag *bool) bool { return flag == nil || *flag }

// call runs a tool, and explains the failure that comes of a root without the plugin that has it.
func call(ctx context.Context, key string, arguments args) (sdk.Result, error) {
	result, err := sdk.Call(ctx, key, arguments)
	if err != nil && strings.HasPrefix(result.Text, "unknown tool") {
		return result, fmt.Errorf("this tool works through %s, which this agent's root lacks; add the bundled plugin that has it, with no prefix", key)
	}
	return result, err
}

// observe runs a data_collection tool, and decodes its JSON.
func observe[T any](ctx context.Context, tool string, arguments args) (value T, err error) {
	result, err := call(ctx, "data_collection::"+tool, arguments)
	if err == nil {
		err = result.Decode(&value)
	}
	return value, err
}

// act runs an action, and returns what it says it did. The changes on the screen that
// follow that line are left out: they name refs, and UFO's agents know controls by id.
func act(ctx context.Context, tool string, arguments args) (string, error) {
	result, err := call(ctx, "action::"+tool, arguments)
	for key, value := range result.Meta {
		sdk.SetMeta(ctx, key, value)
	}
	done, _, _ := strings.Cut(result.Text, "\n")
	return done, err
}
