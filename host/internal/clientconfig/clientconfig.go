// Package clientconfig writes the snippet that connects an MCP client to the host.
package clientconfig

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/internal/suggest"
)

// serverName is what the client calls the host.
const serverName = "deskhost"

// Options say how the host is reached.
type Options struct {
	URL   string // the MCP endpoint; without one, the client starts a host of its own on stdio
	Token string // empty for a host with auth = false

	Executable, ConfigPath string // for stdio
	// Variables are those of the environment that the configuration needs. A client does not pass its own on.
	Variables []string
}

// connection is either a URL with an optional Authorization header, or a command.
type connection struct {
	url, authorization string
	command, variables []string
}

type client struct {
	name      string
	aliases   []string // other names, squeezed
	hint      string
	stdioOnly bool
	format    func(connection) string
}

func clients() []client {
	return []client{
		{name: "claude-code", aliases: []string{"claude", "claudecli"}, format: claudeCommand,
			hint: "Run this in the project's directory; add --scope user to have it in every project."},
		{name: "claude-desktop", format: jsonFile("mcpServers", false, "<the value of %s>"), stdioOnly: true,
			hint: "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config), then restart Claude Desktop."},
		{name: "cursor", format: jsonFile("mcpServers", false, "${env:%s}"),
			hint: "Merge this into ~/.cursor/mcp.json."},
		{name: "vscode", aliases: []string{"code", "visualstudiocode", "copilot"}, format: jsonFile("servers", true, "${env:%s}"),
			hint: `Merge this into the file that the command "MCP: Open User Configuration" opens.`},
		{name: "codex", aliases: []string{"codexcli", "openaicodex"}, format: codexTable,
			hint: "Add this to ~/.codex/config.toml."},
	}
}

// Clients returns the names that Write takes.
func Clients() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}

// Hint says where a client's snippet goes, and what it needs. It is empty for an unknown client.
func Hint(name string, o Options) string {
	c, _ := find(name)
	switch names := strings.Join(o.Variables, ", "); {
	case names == "":
	case c.stdioOnly:
		return c.hint + "\nThe configuration reads " + names + `: put each value in its place under "env".`
	case o.URL == "":
		return c.hint + "\nThe configuration reads " + names + ": set each where the client starts."
	}
	return c.hint
}

// Write writes what is pasted into the client, and nothing else.
// Each snippet names a new session, so two clients never share a desktop by accident.
func Write(w io.Writer, name string, o Options) error {
	c, err := find(name)
	if err != nil {
		return err
	}
	connect := overHTTP
	if c.stdioOnly || o.URL == "" {
		connect = overStdio
	}
	conn, err := connect(o)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, c.format(conn))
	return err
}

func find(name string) (client, error) {
	squeeze := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	wanted := squeeze(strings.ToLower(name))
	for _, c := range clients() {
		if squeeze(c.name) == wanted || slices.Contains(c.aliases, wanted) {
			return c, nil
		}
	}
	known := strings.Join(Clients(), ", ")
	if closest, ok := suggest.Closest(name, Clients()); ok {
		return client{}, fmt.Errorf("unknown client %q; did you mean %s? The clients are %s", name, closest, known)
	}
	return client{}, fmt.Errorf("unknown client %q; the clients are %s", name, known)
}

func overHTTP(o Options) (connection, error) {
	u, err := url.Parse(o.URL)
	if err != nil || u.Host == "" {
		return connection{}, fmt.Errorf("%q is not a URL such as http://127.0.0.1:8931/mcp", o.URL)
	}
	if strings.Trim(u.Path, "/") == "" {
		u.Path = "/mcp"
	}
	query := u.Query()
	query.Set("session", strings.ToLower(rand.Text()[:12]))
	u.RawQuery = query.Encode()
	conn := connection{url: u.String()}
	if o.Token != "" {
		conn.authorization = "Bearer " + o.Token
	}
	return conn, nil
}

// overStdio gives absolute paths: a client has its own directory and PATH, where "host" is a DNS tool.
func overStdio(o Options) (connection, error) {
	if o.Executable == "" || o.ConfigPath == "" {
		return connection{}, errors.New("the client is to start the host itself, and needs a configuration file for that; `host init` writes one")
	}
	executable, executableErr := filepath.Abs(o.Executable)
	config, configErr := filepath.Abs(o.ConfigPath)
	return connection{command: []string{executable, "run", config, "--stdio"}, variables: o.Variables}, errors.Join(executableErr, configErr)
}
