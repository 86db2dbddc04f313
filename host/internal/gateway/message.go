package gateway

import (
	"bytes"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// message is one JSON-RPC message from a client.
type message struct {
	raw     []byte
	id      json.RawMessage // nil in a notification
	method  mcp.MCPMethod   // empty in a response
	params  mcpwire.Object
	meta    mcpwire.Object
	version string // the revision that _meta names, if any
}

func (m *message) isRequest() bool { return m.id != nil && m.method != "" }

// stateless reports a message of 2026-07-28 or later, which needs no handshake.
func (m *message) stateless() bool { return mcp.IsModernProtocol(m.version) }

func (m *message) checkStateless() *reply {
	if !mcp.IsValidProtocolVersion(m.version) {
		return unsupportedVersion(m.id, m.version)
	}
	if !mcpwire.IsObject(m.meta.Get(mcp.MetaKeyClientCapabilities)) {
		return refuse(m.id, mcp.INVALID_PARAMS, "_meta needs an object in %s", mcp.MetaKeyClientCapabilities)
	}
	return nil
}

func unsupportedVersion(id json.RawMessage, version string) *reply {
	err := mcp.UnsupportedProtocolVersionError{Version: version, Supported: mcp.ValidProtocolVersions}
	return newError(id, err.JSONRPCError().Error)
}

// packet is what one line or one HTTP body holds: a message, or the batch that 2025-03-26 allows.
type packet struct {
	messages []*message
	batch    bool
}

// parse reads a packet, or returns its refusal. No error quotes a value, which may be a secret.
func parse(data []byte) (packet, *reply) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if refusal := checkNesting(data); refusal != nil {
		return packet{}, refusal
	}
	if !utf8.Valid(data) {
		return packet{}, refuse(mcpwire.OutlineOf(data).ID(), mcp.PARSE_ERROR, "the message is not UTF-8")
	}
	if !mcpwire.Valid(data) {
		cause := json.Unmarshal(data, new(json.RawMessage))
		return packet{}, refuse(nil, mcp.PARSE_ERROR, "the message is not JSON: %v", cause)
	}
	p := packet{batch: mcpwire.IsArray(data)}
	items := []json.RawMessage{data}
	if p.batch {
		items = slices.Collect(mcpwire.Elements(data))
		if len(items) == 0 || len(items) > maxBatch {
			return packet{}, refuse(nil, mcp.INVALID_REQUEST, "a batch holds 1 to %d messages, not %d", maxBatch, len(items))
		}
	}
	for _, item := range items {
		m, refusal := parseMessage(item)
		if refusal != nil {
			return packet{}, refusal
		}
		if p.batch && (m.stateless() || m.method == mcp.MethodInitialize) {
			return packet{}, refuse(nil, mcp.INVALID_REQUEST, "%s cannot be part of a batch; send it alone", m.method)
		}
		p.messages = append(p.messages, m)
	}
	return p, nil
}

// parseMessage reads a message from valid JSON.
func parseMessage(raw []byte) (*message, *reply) {
	envelope := mcpwire.Split(raw)
	if envelope == nil {
		return nil, refuse(nil, mcp.INVALID_REQUEST, "a message must be a JSON object")
	}
	m := &message{raw: raw, id: envelope.Get("id"), method: mcp.MCPMethod(envelope.Text("method"))}
	if m.method == "" && (envelope.Get("result") != nil || envelope.Get("error") != nil) {
		return m, nil // a response
	}
	if m.id != nil && !mcpwire.IsID(m.id) {
		return nil, refuse(nil, mcp.INVALID_REQUEST, "an id must be a string or a number")
	}
	if envelope.Text("jsonrpc") != mcp.JSONRPC_VERSION || m.method == "" {
		return nil, refuse(m.id, mcp.INVALID_REQUEST, `a message needs "jsonrpc": "2.0" and a "method"`)
	}
	if m.params = envelope.Child("params"); m.params == nil && !mcpwire.Absent(envelope.Get("params")) {
		return nil, refuse(m.id, mcp.INVALID_PARAMS, "params must be an object")
	}
	if m.meta = m.params.Child("_meta"); m.meta == nil && !mcpwire.Absent(m.params.Get("_meta")) {
		return nil, refuse(m.id, mcp.INVALID_PARAMS, "params._meta must be an object")
	}
	m.version = m.meta.Text(mcp.MetaKeyProtocolVersion)
	return m, nil
}
