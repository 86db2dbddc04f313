package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// A commands file is the arguments of run_commands, so it can be edited, and run by any client.
// A call_id is the step's number, and after a colon what is to be said of it.

// WriteCommands writes the steps as a commands file, one command a line.
func WriteCommands(w io.Writer, steps []Step) error {
	var lines []string
	add := func(id, remark, name string, a arguments) error {
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(struct {
			CallID     string    `json:"call_id"`
			Name       string    `json:"tool_name"`
			Parameters arguments `json:"parameters"`
		}{strings.TrimSuffix(id+": "+remark, ": "), name, a})
		lines = append(lines, "\n  "+strings.TrimSpace(line.String()))
		return err
	}
	for _, s := range steps {
		a, remark := maps.Clone(s.arguments), s.remark
		if s.drop != (element{}) {
			a["to_x"], a["to_y"], remark = s.dropPoint[0], s.dropPoint[1], onlyCoordinates
		}
		if s.await != (element{}) {
			if err := add(s.id, "wait", waitTool, s.await.addTo(arguments{timeoutArgument: DefaultTimeout.Milliseconds()})); err != nil {
				return err
			}
		}
		if err := add(s.id, remark, s.tool, a); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(w, "{\"commands\": [%s\n]}\n", strings.Join(lines, ","))
	return err
}

// FromCommands reads a commands file. Of the other arguments of run_commands it takes agent_name and root_name.
func FromCommands(data []byte) ([]Step, error) {
	var file struct {
		Commands []router.Command
		Agent    string `json:"agent_name"`
		Root     string `json:"root_name"`
	}
	err := json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil || file.Commands == nil {
		return nil, errors.Join(errors.New(`it must be {"commands": [{"tool_name": ..., "parameters": {...}}, ...]}, as run_commands takes`), err)
	}
	var steps []Step
	for i, command := range file.Commands {
		s := Step{id: strconv.Itoa(i + 1), tool: command.Name, agent: file.Agent, root: file.Root}
		if s.arguments, err = decode(command.Parameters); err != nil || command.Name == "" {
			return nil, fmt.Errorf("command %d needs a tool_name, and its parameters must be an object", i+1)
		}
		if command.Type != "" && !strings.Contains(s.tool, "::") {
			s.tool = tool.Key{Type: command.Type, Name: s.tool}.String()
		}
		if command.CallID != nil {
			id, _, _ := strings.Cut(*command.CallID, ": ")
			s.id = cmp.Or(id, s.id)
		}
		s.recognize()
		steps = append(steps, s)
	}
	return steps, nil
}

// recognize fills in what a recording would say of the step, if its tool has the name of a bundled one.
func (s *Step) recognize() {
	name := s.tool
	for _, typ := range tool.Types() {
		name = strings.TrimPrefix(strings.TrimPrefix(name, string(typ)+"::"), string(typ)+"__")
	}
	for _, p := range plugins.All() {
		traits, ok := p.Tools[name]
		if !ok {
			continue
		}
		s.typed, s.waits, s.field = traits.Typed, traits.Waits, s.text("name")
		s.entersText = s.typed != "" && traits.TypedAs != manifest.Keys
		if s.arguments["x"] != nil || s.arguments["to_x"] != nil {
			s.remark = onlyCoordinates
		}
	}
}
