package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// SessionArgument is the argument, added to every tool, that names the session.
const SessionArgument = "session_id"

// maxNesting keeps a whole list within the 128 levels at which JSON parsers written in Rust give up.
const maxNesting = 100

const sessionSchema = `{"type":"string","description":"Optional; each id has its own desktop"}`

// Definition is a tool as its server declared it, made fit for clients. It does not change.
type Definition struct {
	Name        string // the server's own
	Description string
	// InputSchema is the repaired schema, without the session argument.
	InputSchema json.RawMessage
	// NeedsTask says that its server runs it only as one of MCP's tasks. Clients may call it either way.
	NeedsTask bool

	members     mcpwire.Object            // the whole MCP tool object
	schema      mcpwire.Object            // InputSchema, parsed
	declared    mcpwire.Object            // the schema before its repair
	validator   func() *jsonschema.Schema // compiled at the first call; nil if only the server can check
	ownsSession bool                      // it has a session_id of its own
	lenient     bool
	own         bool // the host runs it, so no server checks its arguments after us
}

// Define reads an MCP tool object. It fails for a tool that no repair would make acceptable.
// A lenient tool, which a mounted one never is, also reads null as an absent argument
// and takes a number or a truth value for a string. Any other may leave out a required argument that has a default.
func Define(raw json.RawMessage, lenient bool) (*Definition, error) {
	if !json.Valid(raw) {
		return nil, errors.New("a tool is not valid JSON")
	}
	members := mcpwire.Split(mcpwire.Encode(raw))
	d := &Definition{
		Name:        members.Text("name"),
		Description: members.Text("description"),
		members:     members,
		lenient:     lenient,
	}
	if d.Name == "" {
		return nil, errors.New("a tool has no name")
	}
	if mcpwire.OutlineOf(raw).Deepest > maxNesting {
		return nil, fmt.Errorf("tool %q is nested more than %d levels deep, which clients cannot read", d.Name, maxNesting)
	}
	original, ok := mcpwire.ParseObject(rewrite(members.Get("inputSchema"), modernize))
	var rules mcpwire.Object
	var err error
	if given := members.Get("inputSchema"); !ok && given != nil && string(given) != "null" {
		err = errors.New("it is not an object")
	} else if rules, err = vet(original, !lenient); err == nil {
		d.schema, err = repair(original)
	}
	if err != nil {
		return nil, fmt.Errorf("tool %q has an unusable input schema: %w", d.Name, err)
	}
	d.validator = sync.OnceValue(func() *jsonschema.Schema { return newValidator(rules) })
	d.InputSchema, d.declared = d.schema.Raw(), original
	d.ownsSession = d.schema.Child("properties").Get(SessionArgument) != nil
	if output := d.members.Get("outputSchema"); output != nil {
		d.members.Set("outputSchema", repairOutput(output))
	}
	if execution := d.members.Child("execution"); execution.Text("taskSupport") == "required" {
		execution.Set("taskSupport", mcpwire.Encode("optional"))
		d.members.Set("execution", execution.Raw())
		d.NeedsTask = true
	}
	d.dropRefusedMembers()
	return d, nil
}

// DefineOwn is Define for a tool of the host's own, which is lenient.
func DefineOwn(raw json.RawMessage) (*Definition, error) {
	d, err := Define(raw, true)
	if err == nil {
		d.own = true
	}
	return d, err
}

// dropRefusedMembers removes optional members of the wrong shape, for which a strict client would refuse the whole list.
func (d *Definition) dropRefusedMembers() {
	d.members = slices.DeleteFunc(d.members, func(m mcpwire.Member) bool {
		switch m.Name {
		case "inputSchema":
			return false
		case "outputSchema":
			return m.Value == nil
		}
		return string(m.Value) == "null" || json.Unmarshal(mcpwire.Object{m}.Raw(), new(mcp.Tool)) != nil
	})
}

// Member returns a member of the MCP tool object, such as annotations, or nil.
func (d *Definition) Member(name string) json.RawMessage { return d.members.Get(name) }

// Render returns the MCP tool object for clients, under the given name and with the session argument.
func (d *Definition) Render(name string) json.RawMessage {
	schema := slices.Clone(d.schema)
	if !d.ownsSession {
		properties := schema.Child("properties")
		properties.Set(SessionArgument, json.RawMessage(sessionSchema))
		schema.Set("properties", properties.Raw())
	}
	members := slices.Clone(d.members)
	members.Set("name", mcpwire.Encode(name))
	members.Set("inputSchema", schema.Raw())
	return members.Raw()
}
