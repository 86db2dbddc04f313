package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/internal/suggest"
)

// Prepare turns a caller's arguments into the tool's: it takes the session argument off,
// converts what was sent as a string, and validates. An error names the argument and never its value.
func (d *Definition) Prepare(raw json.RawMessage) (arguments json.RawMessage, session string, err error) {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	oversized := hasTooManyValues(raw)
	if oversized && d.own {
		return nil, "", errTooManyValues
	}
	args, ok := mcpwire.ParseObject(raw)
	if !ok {
		return nil, "", errors.New("the arguments must be a JSON object")
	}
	if id := args.Get(SessionArgument); id != nil && !d.ownsSession {
		args.Remove(SessionArgument)
		switch kindOf(id) {
		case "string", "null":
			session = mcpwire.Text(id)
		case "number":
			session = string(id)
		default:
			return nil, "", fmt.Errorf("argument %q must be a string", SessionArgument)
		}
	}
	if oversized {
		return args.Raw(), session, nil // a plugin may take this much, and checks it itself
	}
	arguments, err = d.check(args.Raw())
	return arguments, session, err
}

// check returns arguments that are valid, converted if need be.
func (d *Definition) check(given json.RawMessage) (json.RawMessage, error) {
	values, err := d.validate(given)
	if err == nil {
		return given, nil // converting reads the schema anew, so it is kept for those that need it
	}
	c := converter{root: d.declared, lenient: d.lenient, values: countValues(given)}
	converted := c.convert(given, c.shapeOf(d.declared))
	if c.values > maxValues {
		return nil, errTooManyValues
	}
	if !bytes.Equal(converted, given) {
		values, err = d.validate(converted)
	}
	if errors.Is(err, errUnchecked) {
		return converted, nil
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return converted, err
	}
	// A misspelt name is the cause of the missing one, so it is reported first.
	if err := d.unknownArgument(converted); err != nil {
		return nil, err
	}
	return nil, explain(invalid, values)
}

// errUnchecked means that the arguments are left for the tool's own server to check.
var errUnchecked = errors.New("not checked")

// validate returns the decoded arguments, and what is wrong with them.
func (d *Definition) validate(arguments json.RawMessage) (values map[string]any, err error) {
	validator := d.validator()
	if validator == nil {
		return nil, errUnchecked
	}
	if json.Unmarshal(arguments, &values) != nil {
		return nil, errors.New("an argument holds a number that is out of range")
	}
	if !d.own && isTooCostly(validator, values) {
		return nil, errUnchecked
	}
	return values, validator.Validate(values)
}

// unknownArgument reports a name that is close to a known one, or that the schema forbids.
func (d *Definition) unknownArgument(arguments json.RawMessage) error {
	var known []string
	for _, p := range d.schema.Child("properties") {
		known = append(known, p.Name)
	}
	given := mcpwire.Split(arguments)
	for _, m := range given {
		if slices.Contains(known, m.Name) {
			continue
		}
		if meant, ok := suggest.Closest(m.Name, known); ok && given.Get(meant) == nil {
			return fmt.Errorf("unknown argument %.60q; did you mean %q?", m.Name, meant)
		}
		if string(d.schema.Get("additionalProperties")) == "false" {
			return fmt.Errorf("unknown argument %.60q; the tool takes: %s", m.Name, strings.Join(append(known, SessionArgument), ", "))
		}
	}
	return nil
}
