package model

import (
	"encoding/json"
	"errors"
)

// decode reads a response. A member of an unexpected type is left empty, since compatible
// servers differ in many that a task can do without. The caller checks those that it needs.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); mismatch {
		return nil
	}
	return err
}

// looseString is a string, or the JSON text of any other value but null:
// some servers send a number as an id, or a call's arguments as an object.
type looseString string

func (s *looseString) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = looseString(data)
	}
	return nil
}

// tokens is a count, which some servers write as 3.0 or "3". Anything else counts as 0.
type tokens int64

func (t *tokens) UnmarshalJSON(data []byte) error {
	var number json.Number
	_ = json.Unmarshal(data, &number)
	count, _ := number.Float64()
	*t = tokens(count)
	return nil
}

// opaque is a value that goes back to the server as it came. A null does not go back.
type opaque json.RawMessage

func (o *opaque) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*o = append(opaque(nil), data...)
	}
	return nil
}

func (o opaque) MarshalJSON() ([]byte, error) { return json.RawMessage(o).MarshalJSON() }
