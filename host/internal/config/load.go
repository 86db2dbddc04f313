package config

import (
	"os"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Default returns the configuration of an empty file.
func Default() *Config {
	return &Config{
		Server:    Server{Listen: "127.0.0.1:8931", Auth: true},
		Sessions:  Sessions{Max: 100, IdleTimeout: 10 * time.Minute, SweepInterval: time.Minute, ShutdownGrace: 30 * time.Second},
		Execution: Execution{Workers: 10, Timeout: 6000 * time.Second},
		Desktops:  []Desktop{defaultDesktop("xvfb")},
		Store:     Store{MaxSize: 10 << 30, Keep: 30 * 24 * time.Hour},
	}
}

// Load reads a configuration file. The faults of its content come as one *Error.
// It opens none of the files that the configuration names.
func Load(path string) (*Config, error) {
	b, err := open(path)
	if err != nil {
		return nil, err
	}
	return readConfig(b)
}

// LoadPlugins reads a file that has one or more plugin blocks, and nothing else.
func LoadPlugins(path string) ([]Plugin, error) {
	b, err := open(path)
	if err != nil {
		return nil, err
	}
	plugins := readPlugins(b)
	for _, child := range b.body.Blocks {
		if slices.Contains([]string{"server", "sessions", "execution", "desktop", "store", "agent", "model", "ufo", "record", "secret", "approval"}, child.Type) {
			b.problem(child.TypeRange, "only plugin blocks can be added; put the %s block in the host's configuration and run `host admin reload`", child.Type)
			b.refused = append(b.refused, child.Type)
		}
	}
	b.finish()
	if len(plugins) == 0 && b.problems == nil {
		b.problem(b.at, `there is no plugin block; write one as plugin "action" "NAME" { ... }`)
	}
	if err := b.err(); err != nil {
		return nil, err
	}
	return plugins, nil
}

func readConfig(b *block) (*Config, error) {
	c := Default()
	c.Path = b.path
	c.Plugins = readPlugins(b)
	c.Agents = readAgents(b, declaredNames(b, "plugin"))
	agents := declaredNames(b, "agent")
	if agents == nil {
		agents = []string{DefaultName}
	}
	if desktops := readDesktops(b); desktops != nil {
		c.Desktops = desktops
	}
	var desktops, tokens []string
	for _, d := range c.Desktops {
		desktops = append(desktops, d.Name)
	}
	b.one("server", nil, func(b *block) {
		readServer(b, &c.Server, agents, desktops)
		tokens = declaredNames(b, "token")
	})
	c.Secrets, c.Approvals = readSecrets(b, tokens), readApprovals(b)
	b.one("sessions", nil, func(b *block) {
		b.count("max", &c.Sessions.Max, 1, 1_000_000)
		b.duration("idle_timeout", &c.Sessions.IdleTimeout)
		b.duration("sweep_interval", &c.Sessions.SweepInterval)
		b.delay("shutdown_grace", &c.Sessions.ShutdownGrace)
	})
	b.one("execution", nil, func(b *block) {
		b.count("workers", &c.Execution.Workers, 1, 10_000)
		b.duration("timeout", &c.Execution.Timeout)
		b.delay("command_delay", &c.Execution.CommandDelay)
	})
	b.one("store", nil, func(b *block) { readStore(b, &c.Store) })
	b.one("model", []string{"API"}, func(b *block) { c.Model = readModel(b) })
	b.one("ufo", nil, func(b *block) { c.UFO = readUFO(b) })
	b.one("record", nil, func(b *block) { c.Record = readRecord(b) })
	b.finish()
	if err := b.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// declaredNames counts faulty blocks too, so that a reference to one is not a second problem.
func declaredNames(b *block, kind string) (names []string) {
	for _, child := range b.body.Blocks {
		if child.Type == kind && len(child.Labels) > 0 {
			names = append(names, child.Labels[len(child.Labels)-1])
		}
	}
	return names
}

func readAgents(b *block, plugins []string) (agents []Agent) {
	b.named("agent", []string{"NAME"}, func(b *block, name string) {
		b.checkSegment(name)
		agent := Agent{Name: name}
		b.named("root", []string{"NAME"}, func(b *block, name string) {
			b.checkSegment(name)
			root := Root{Name: name}
			b.references("plugins", &root.Plugins, "plugin", plugins)
			b.require("plugins")
			agent.Roots = append(agent.Roots, root)
		})
		if !slices.Contains(declaredNames(b, "root"), DefaultName) {
			b.fail(`there is no root "default", which every other root falls back to; add root "default" { plugins = [...] }`)
		}
		agents = append(agents, agent)
	})
	return agents
}

func readModel(b *block) *Model {
	m := &Model{API: b.labels[0], MaxSteps: 50, KeepImages: 3, MaxTokens: 4096, ContextTokens: 100_000}
	if apis := []string{"anthropic", "openai"}; !slices.Contains(apis, m.API) {
		b.fail("unknown API; %s", advice(m.API, apis))
	}
	b.text("name", &m.Name)
	keyRead := b.optional("api_key", &m.APIKey)
	b.address("base_url", &m.BaseURL, "http", "https")
	b.count("max_steps", &m.MaxSteps, 1, 100_000)
	b.count("keep_images", &m.KeepImages, 1, 100)
	m.GrowTokens = !b.count("max_tokens", &m.MaxTokens, 1, 10_000_000)
	b.count("context_tokens", &m.ContextTokens, 1000, 100_000_000)
	if m.API == "anthropic" {
		b.refuse(`does not apply here; it is for model "openai"`, "api")
	}
	b.choice("api", &m.Protocol, "responses", "chat")
	b.address("proxy", &m.Proxy, "http", "https", "socks5")
	b.table("headers", &m.Headers, checkHeader)
	b.object("extra", &m.Extra)
	b.require("name")
	if (keyRead && m.APIKey == "" || b.lacks("api_key")) && b.lacks("base_url") {
		b.failAt("api_key", "is required, unless base_url names a server that needs none")
	}
	return m
}

func readUFO(b *block) *UFO {
	u := &UFO{URL: "ws://127.0.0.1:5000/ws", Platform: defaultPlatform()}
	b.address("url", &u.URL, "ws", "wss")
	b.optional("token", &u.Token)
	b.choice("platform", &u.Platform, "linux", "windows", "mobile")
	u.ClientID, _ = os.Hostname()
	if b.text("client_id", &u.ClientID); u.ClientID == "" {
		b.require("client_id")
	}
	return u
}

// Variables returns the environment variables that a file reads and needs: those that are set, and those without a default.
func Variables(path string) (names []string, err error) {
	b, err := open(path)
	if err != nil {
		return nil, err
	}
	_ = hclsyntax.VisitAll(b.body, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "env" && len(call.Args) > 0 {
			if name, faults := call.Args[0].Value(b.context); !faults.HasErrors() && name.Type() == cty.String {
				if _, set := os.LookupEnv(name.AsString()); set || len(call.Args) == 1 {
					names = append(names, name.AsString())
				}
			}
		}
		return nil
	})
	slices.Sort(names)
	return slices.Compact(names), nil
}
