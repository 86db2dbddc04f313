// Package config reads HCL into plain, validated values. No other package sees HCL.
// In what it returns, defaults are filled in and paths are absolute.
package config

import (
	"slices"
	"time"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// DefaultName is the agent, process or root that a missing name stands for.
const DefaultName = "default"

// Config is one configuration file.
type Config struct {
	Path      string
	Server    Server
	Sessions  Sessions
	Execution Execution
	Desktops  []Desktop // at least one; the first is the default
	Store     Store
	Plugins   []Plugin
	Agents    []Agent // empty when the file has none: then one agent, "default", has every plugin
	Model     *Model
	UFO       *UFO
	Record    *Record // nil records nothing
	Secrets   []Secret
	Approvals []Approval
}

// Server is the HTTP front door.
type Server struct {
	Listen    string
	Auth      bool
	Plaintext bool
	Tokens    []Token
	TLS       *TLS
	// AllowedHosts and AllowedOrigins extend the Host and Origin checks, for a host behind a proxy.
	AllowedHosts, AllowedOrigins []string
}

// Token is a bearer token. Its name owns the sessions that it makes.
type Token struct {
	Name, Value              string
	Agents, Desktops         []string // nil for all
	MaxSessions, MaxDesktops int      // 0 for no limit of its own
}

// MayUse reports whether the token may have desktops of the block with that name.
func (t Token) MayUse(desktop string) bool {
	return t.Desktops == nil || slices.Contains(t.Desktops, desktop)
}

// TLS names a certificate and its key.
type TLS struct{ Cert, Key string }

// Sessions bounds the number and the life of sessions.
type Sessions struct {
	Max                                       int
	IdleTimeout, SweepInterval, ShutdownGrace time.Duration
}

// Execution bounds calls.
type Execution struct {
	Workers               int
	Timeout, CommandDelay time.Duration
}

// Size is a width and a height in pixels.
type Size struct{ Width, Height int }

// Desktop is the provider and its pool.
type Desktop struct {
	Name           string
	Provider       string // xvfb, attach, command, qemu, kubernetes or vnc
	Max, Warm      int
	AcquireTimeout time.Duration
	Reuse          bool
	Screen         Size
	View           Size // zero for the default, which the plugins derive from the screen
	Sandbox        bool
	Network        string // outbound, none or host
	Mounts         []Mount
	TempSize       int64      // bytes of /tmp and HOME in a desktop
	Setup          [][]string // commands that are launched before a session gets the desktop
	Snapshot       string     // NAME or TOKEN/NAME, to start from
	Persist        bool
	Limits         Limits
	Command        []string // of the command provider
	QEMU           QEMU
	Kubernetes     Kubernetes
	VNC            VNC
}

// Limits bound one desktop of xvfb or kubernetes. 0 is no limit.
type Limits struct {
	Memory    int64 // bytes
	Processes int   // threads count too
	CPUs      float64
}

// Mount shows a host path inside a sandbox.
type Mount struct {
	Source, Target string
	Writable       bool
}

// QEMU describes the virtual machine of each desktop.
type QEMU struct {
	Disk   string
	Memory int64 // bytes
	CPUs   int
	Accel  string // auto, kvm or tcg
}

// Kubernetes describes the pod of each desktop.
type Kubernetes struct {
	Image, PodTemplate             string // at least one is set; the template is a file
	Kubeconfig, Context, Namespace string // all optional
}

// Scope says how many instances a plugin has, and where they run.
type Scope string

// The scopes.
const (
	ScopeDesktop Scope = "desktop"
	ScopeSession Scope = "session"
	ScopeHost    Scope = "host"
)

// Plugin declares a tool server. Exactly one of Builtin, Path, Command and URL is set.
// It survives a round trip through JSON, and equal declarations are deeply equal.
type Plugin struct {
	Type tool.Type
	Name string

	Builtin string
	Path    string
	Command []string
	URL     string

	Args    []string
	Env     map[string]string
	Cwd     string
	SHA256  string // lower-case hex
	Headers map[string]string

	Scope   Scope
	Reset   bool
	Timeout time.Duration // 0 for execution.timeout
	Config  string        // a JSON object, or empty

	Prefix      string
	Unlisted    bool
	Allow, Deny []string // a nil Allow allows all
}

// Agent is a named choice of plugins for each root application.
type Agent struct {
	Name  string
	Roots []Root
}

// Root lists the plugins of an agent in one application.
type Root struct {
	Name    string
	Plugins []string
}

// Model is the language model behind agent tasks.
type Model struct {
	API                   string // anthropic or openai
	Name, APIKey, BaseURL string
	MaxSteps, KeepImages  int
	MaxTokens             int    // of one reply
	GrowTokens            bool   // MaxTokens is the default, and may be raised for a model that needs more
	ContextTokens         int    // of a request, past which old results are cleared
	Protocol              string // of openai: responses, chat, or empty to find out
	Proxy                 string
	Headers               map[string]string
	Extra                 string // a JSON object of further members of each request, or empty
}

// UFO is the server to which the host connects as a device.
type UFO struct{ URL, Token, ClientID, Platform string }
