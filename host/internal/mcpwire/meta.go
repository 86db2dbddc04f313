package mcpwire

import (
	"encoding/json"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
)

// ProgressToken is the member of a request's _meta that asks for progress reports.
const ProgressToken = "progressToken"

// ForwardedMeta returns a request's or a result's _meta without the members that describe only
// the hop that it came by, or nil if no other is left.
func ForwardedMeta(meta Object) json.RawMessage {
	rest := slices.Clone(meta)
	rest.Remove(ProgressToken, mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientInfo, mcp.MetaKeyClientCapabilities,
		mcp.MetaKeyLogLevel, mcp.MetaKeyServerInfo)
	if len(rest) == 0 {
		return nil
	}
	return OneLine(rest.Raw())
}
