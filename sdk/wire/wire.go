// Package wire is the protocol between a host and a plugin: go-plugin's
// handshake, then the gRPC service of plugin.proto. Plugin authors use package sdk instead.
package wire

//go:generate ../../scripts/generate-wire

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

const (
	// Version changes only when an old plugin could no longer work with a new host.
	Version = 1

	// CookieKey is set to CookieValue in a plugin's environment by the host that starts it.
	CookieKey   = "DESKHOST_PLUGIN"
	CookieValue = "grpc"

	// MaxRequest and MaxReply bound one message, in bytes.
	MaxRequest = 32 << 20
	MaxReply   = 64 << 20

	// MaxNested bounds the nested calls that one call has under way.
	MaxNested = 64
	// MaxDepth is how deep a host lets calls nest below a client's.
	MaxDepth = 8

	// CallerMeta and ConfigMeta are the members of a request's _meta in which
	// a host tells an MCP server the caller and the config of its block.
	CallerMeta = "deskhost/caller"
	ConfigMeta = "deskhost/config"
	// ConfigVariable holds that config in the environment of an MCP server on stdio.
	ConfigVariable = "DESKHOST_PLUGIN_CONFIG"
)

// A fixed window takes a screenshot in one go, and turns off the pings by which gRPC would size it.
const (
	streamWindow = 4 << 20
	connWindow   = 16 << 20
	bufferSize   = 128 << 10
)

// streamWorkers keep their grown stacks from call to call. When they are busy, a call gets a new goroutine.
const streamWorkers = 4

// Handshake returns what both ends give to go-plugin.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: Version, MagicCookieKey: CookieKey, MagicCookieValue: CookieValue}
}

// PluginSet returns the service in go-plugin's form. A host passes nil.
func PluginSet(server PluginServer) plugin.PluginSet {
	return plugin.PluginSet{"tools": service{server: server}}
}

type service struct {
	plugin.NetRPCUnsupportedPlugin
	server PluginServer
}

func (s service) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	RegisterPluginServer(server, s.server)
	return nil
}

func (service) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewPluginClient(conn), nil
}

// NewServer returns a gRPC server with the protocol's limits.
func NewServer(options []grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(MaxRequest),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.InitialWindowSize(streamWindow),
		grpc.InitialConnWindowSize(connWindow),
		grpc.ReadBufferSize(bufferSize),
		grpc.WriteBufferSize(bufferSize),
	)...)
}

// DialOptions returns the host's side of the same limits.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxReply)),
		grpc.WithInitialWindowSize(streamWindow),
		grpc.WithInitialConnWindowSize(connWindow),
		grpc.WithReadBufferSize(bufferSize),
		grpc.WithWriteBufferSize(bufferSize),
		grpc.WithMaxHeaderListSize(64 << 10),
		grpc.WithIdleTimeout(0),
		grpc.WithDisableRetry(),
		grpc.WithNoProxy(),
	}
}
