package sdk

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/deskhost/deskhost/internal/socket"
	"github.com/deskhost/deskhost/sdk/wire"
)

// Serve serves the plugin until its host or client is gone. It exits the program if it cannot serve.
//
// When no host started the program, it is an MCP server on stdin and stdout, and
// takes its config as JSON from the variable DESKHOST_PLUGIN_CONFIG.
func (p *Plugin) Serve() {
	serve := p.serveHost
	if !startedByHost() {
		serve = p.serveStdio
	}
	if err := serve(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", p.name, err)
		os.Exit(1)
	}
}

func (p *Plugin) serveHost() error {
	if served, err := p.servePipe(); served {
		return err
	}
	stdout, stderr := os.Stdout, os.Stderr
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake(),
		GRPCServer:      wire.NewServer,
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr, JSONFormat: true}),
		Plugins: wire.PluginSet(&service{plugin: p, connected: func() {
			// go-plugin has diverted both through gRPC, where a program's last words are lost.
			os.Stdout, os.Stderr = stdout, stderr
			forgetHost()
		}}),
	})
	return nil
}

// forgetHost sees to it that a program which a tool runs, and which may be a plugin itself, does not seem started by the host.
func forgetHost() {
	for _, name := range []string{
		wire.CookieKey, socket.PipesEnv, plugin.EnvUnixSocketDir, "PLUGIN_MIN_PORT", "PLUGIN_MAX_PORT", "PLUGIN_PROTOCOL_VERSIONS", "PLUGIN_CLIENT_CERT",
	} {
		_ = os.Unsetenv(name)
	}
}

func startedByHost() bool { return os.Getenv(wire.CookieKey) == wire.CookieValue }

// Service returns the plugin's side of the wire protocol, for a harness such as sdktest to serve.
func (p *Plugin) Service() wire.PluginServer { return &service{plugin: p, connected: func() {}} }

type service struct {
	wire.UnimplementedPluginServer
	plugin    *Plugin
	connected func()

	once      sync.Once
	configErr error
	ready     atomic.Bool
}

func (s *service) Describe(_ context.Context, request *wire.DescribeRequest) (*wire.DescribeReply, error) {
	s.once.Do(func() {
		s.connected()
		s.configErr = s.plugin.applyConfig(request.GetConfig())
		s.ready.Store(s.configErr == nil)
	})
	if s.configErr != nil {
		return nil, status.Error(codes.InvalidArgument, s.configErr.Error())
	}
	reply := &wire.DescribeReply{Name: s.plugin.name, Version: s.plugin.version}
	for _, t := range s.plugin.tools {
		reply.Tools = append(reply.Tools, t.definition)
	}
	return reply, nil
}

func (s *service) Call(stream wire.Plugin_CallServer) error {
	if !s.ready.Load() {
		return status.Error(codes.FailedPrecondition, "Describe must succeed before Call")
	}
	request, err := stream.Recv()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	link := &hostLink{stream: stream, gone: ctx.Done()}
	go func() {
		link.receive()
		cancel()
	}()
	var host *hostLink
	if request.GetServesCalls() {
		host = link
	}
	result := s.plugin.call(ctx, request, host, func(progress *wire.Progress) {
		_ = link.send(&wire.CallReply{Kind: &wire.CallReply_Progress{Progress: progress}})
	})
	return link.send(&wire.CallReply{Kind: &wire.CallReply_Result{Result: result}})
}
