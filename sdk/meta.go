package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
)

// Meta returns one member of the _meta of the request whose handler was given ctx, as JSON.
// It is nil if the request has no such member.
func Meta(ctx context.Context, key string) json.RawMessage {
	c, _ := ctx.Value(callKey{}).(call)
	var members map[string]json.RawMessage
	if json.Unmarshal(c.requestMeta, &members) != nil {
		return nil
	}
	return members[key]
}

// SetMeta sets one member of the result's _meta, which holds facts for programs and is not
// shown to a model. It is sent whether the handler that was given ctx succeeds or fails.
// The value is marshalled to JSON when the handler returns. Give the key a prefix of your
// own, as in "example.com/order".
func SetMeta(ctx context.Context, key string, value any) {
	if c, _ := ctx.Value(callKey{}).(call); c.resultMeta != nil {
		c.resultMeta.set(key, value)
	}
}

// resultMeta collects the members of a result's _meta.
type resultMeta struct {
	mu      sync.Mutex
	members map[string]any
}

func (m *resultMeta) set(key string, value any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.members == nil {
		m.members = map[string]any{}
	}
	m.members[key] = value
}

// add sets the members that are not set yet.
func (m *resultMeta) add(members map[string]json.RawMessage) {
	for key, value := range members {
		m.mu.Lock()
		_, isSet := m.members[key]
		m.mu.Unlock()
		if !isSet {
			m.set(key, value)
		}
	}
}

// encode returns a JSON object, or nil if no member was set.
func (m *resultMeta) encode() ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.members == nil {
		return nil, nil
	}
	raw, err := marshal(m.members)
	if err != nil {
		return nil, fmt.Errorf("the tool ran, but its _meta cannot be written as JSON: %w", err)
	}
	return raw, nil
}
