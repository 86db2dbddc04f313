package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"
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

	members     object                    // the whole MCP tool object
	schema      object                    // InputSchema, parsed
	declared    object                    // the schema before its repair
	validator   func() *jsonschema.Schema // compiled at the first call; nil if only the server can check
	ownsSession bool                      // it has a session_id of its own
	lenient     bool
}

// Define reads an MCP tool object. It fails for a tool that no repair would make acceptable.
// A lenient tool, which a mounted one never is, also reads null as an absent argument
// and takes a number or a truth value for a string. Any other may leave out a required argument that has a default.
func Define(raw json.RawMessage, lenient bool) (*Definition, error) {
	if !json.Valid(raw) {
		return nil, errors.New("a tool is not valid JSON")
	}
	members, _ := parseObject(encode(raw))
	d := &Definition{
		Name:        as[string](members.get("name")),
		Description: as[string](members.get("description")),
		members:     members,
		lenient:     lenient,
	}
	if d.Name == "" {
		return nil, errors.New("a tool has no name")
	}
	if nesting(raw) > maxNesting {
		return nil, fmt.Errorf("tool %q is nested more than %d levels deep, which clients cannot read", d.Name, maxNesting)
	}
	original, ok := parseObject(rewrite(members.get("inputSchema"), modernize))
	var rules object
	var err error
	if given := members.get("inputSchema"); !ok && given != nil && string(given) != "null" {
		err = errors.New("it is not an object")
	} else if rules, err = vet(original, !lenient); err == nil {
		d.schema, err = repair(original)
	}
	if err != nil {
		return nil, fmt.Errorf("tool %q has an unusable input schema: %w", d.Name, err)
	}
	d.validator = sync.OnceValue(func() *jsonschema.Schema { return newValidator(rules) })
	d.InputSchema, d.declared = d.schema.raw(), original
	d.ownsSession = d.schema.child("properties").get(SessionArgument) != nil
	if output := d.members.get("outputSchema"); output != nil {
		d.members.set("outputSchema", repairOutput(output))
	}
	d.dropRefusedMembers()
	return d, nil
}

// dropRefusedMembers removes optional members of the wrong shape, for which a strict client would refuse the whole list.
func (d *Definition) dropRefusedMembers() {
	d.members = slices.DeleteFunc(d.members, func(m member) bool {
		switch m.name {
		case "inputSchema":
			return false
		case "outputSchema":
			return m.value == nil
		case "execution":
			return as[string](object{m}.child(m.name).get("taskSupport")) == "required"
		}
		return string(m.value) == "null" || json.Unmarshal(object{m}.raw(), new(mcp.Tool)) != nil
	})
}

// Member returns a member of the MCP tool object, such as annotations, or nil.
func (d *Definition) Member(name string) json.RawMessage { return d.members.get(name) }

// Render returns the MCP tool object for clients, under the given name and with the session argument.
func (d *Definition) Render(name string) json.RawMessage {
	schema := slices.Clone(d.schema)
	if !d.ownsSession {
		properties := schema.child("properties")
		properties.set(SessionArgument, json.RawMessage(sessionSchema))
		schema.set("properties", properties.raw())
	}
	members := slices.Clone(d.members)
	members.set("name", encode(name))
	members.set("inputSchema", schema.raw())
	return members.raw()
}
