package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// clientServer is one server as Claude Desktop, Cursor, VS Code and Gemini CLI save it.
type clientServer struct {
	CallTimeout                               string // only from Codex, since the others do not agree on a unit
	Command, Cwd                              string
	URL, ServerURL, HTTPURL                   string
	Args                                      []*scalar
	Env, Headers                              map[string]*scalar
	Disabled                                  bool
	Enabled                                   *bool
	DisabledTools, ExcludeTools, IncludeTools []string
}

// scalar is a string, for which people also write a number or a truth value.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == '{' || raw[0] == '[' {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = scalar(raw)
	return nil
}

func texts(entries map[string]*scalar) map[string]string {
	out := map[string]string{}
	for key, value := range entries {
		if value != nil {
			out[key] = string(*value)
		}
	}
	return out
}

func (d *document) readClients(path string, text []byte) error {
	if nestedTooDeep(text) {
		return fmt.Errorf("this is nested more than %d deep", maxNesting)
	}
	root, err := hujson.Parse(append(text, '\n')) // a last comment needs its line end
	if err != nil {
		// The parser goes on to quote a faulty literal, which may be a key.
		fault, _, quoted := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), "invalid literal")
		if quoted {
			fault += `text needs double quotes and stays on one line, and a backslash is written \\`
		}
		return fmt.Errorf("this is not valid JSON: %s", fault)
	}
	root.Standardize()
	servers := d.findServers(&root)
	if len(servers) == 0 {
		return errors.New(`there is no server under "mcpServers" or "servers"`)
	}
	return d.addClientServers(servers, d.clientVariables(path))
}

// addClientServers fails only if faults leave nothing to import.
func (d *document) addClientServers(servers []entry, expand expander) error {
	var faults []error
	for _, server := range servers {
		if err := d.addClientServer(server, expand); err != nil {
			d.warn("server %q was left out: %v", server.name, err)
			faults = append(faults, fmt.Errorf("server %q: %w", server.name, err))
		}
	}
	if len(d.names) == 0 {
		return errors.Join(faults...)
	}
	d.warn(`all clients share one instance of each server, with its pages, logins and files; add scope = "session" to a plugin to give each session its own`)
	if len(d.names) > 1 {
		d.text.WriteString("# Where two servers have a tool of one name, the first keeps it; give the other a prefix.\n")
	}
	return nil
}

// entry is a server that has not been decoded yet.
type entry struct {
	name    string
	raw     []byte
	project string // the directory for which Claude Code keeps it, if any
	off     bool   // a list beside it disables it
}

// findServers looks in every place where a client keeps servers.
func (d *document) findServers(root *hujson.Value) (servers []entry) {
	add := func(list *hujson.Value, project string, settings *hujson.Value) {
		var off []string
		for _, pointer := range []string{"/disabledMcpServers", "/disabledMcpjsonServers", "/mcp/excluded"} {
			var names []string
			if found := settings.Find(pointer); found != nil && json.Unmarshal(found.Pack(), &names) == nil {
				off = append(off, names...)
			}
		}
		at := map[string]int{}
		for name, server := range members(list) {
			found := entry{name, server.Pack(), project, slices.Contains(off, name)}
			if i, again := at[name]; again {
				d.warn("server %q is declared twice; as in its client, the last one counts", name)
				servers[i] = found
			} else {
				at[name], servers = len(servers), append(servers, found)
			}
		}
	}
	for _, pointer := range []string{"/mcpServers", "/servers", "/mcp/servers", "/mcp.servers", "/settings/mcp/servers", "/customizations/vscode/mcp/servers"} {
		add(root.Find(pointer), "", root)
	}
	for project, settings := range members(root.Find("/projects")) {
		add(settings.Find("/mcpServers"), project, settings)
	}
	return servers
}

// members yields those of an object in the file's order, and nothing for any other value.
func members(v *hujson.Value) iter.Seq2[string, *hujson.Value] {
	return func(yield func(string, *hujson.Value) bool) {
		if v == nil || v.Value.Kind() != '{' {
			return
		}
		for _, m := range v.Value.(*hujson.Object).Members {
			if !yield(m.Name.Value.(hujson.Literal).String(), &m.Value) {
				return
			}
		}
	}
}

// maxNesting spares the stack of the recursive parser. It is generous, since brackets in strings count too.
const maxNesting = 10_000

func nestedTooDeep(text []byte) bool {
	depth := 0
	return slices.ContainsFunc(text, func(c byte) bool {
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(0, depth-1)
		}
		return depth > maxNesting
	})
}

func (d *document) addClientServer(server entry, expand expander) error {
	name, raw := server.name, server.raw
	var s clientServer
	var all map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(raw, &all), json.Unmarshal(raw, &s)); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(wrong.Field), "it"), wrong.Value)
		}
		return err
	}
	if server.off || s.Disabled || s.Enabled != nil && !*s.Enabled {
		d.warn("server %q is disabled, and was left out", name)
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !slices.Contains(strings.Fields("command cwd url serverurl httpurl args env headers disabled enabled disabledtools excludetools includetools calltimeout type transport"), strings.ToLower(key)) {
			d.warn("server %q: the setting %q has no counterpart, and was left out", name, key)
		}
	}
	var settings []string
	switch url := cmp.Or(s.HTTPURL, s.URL, s.ServerURL); {
	case (url == "") == (s.Command == ""):
		return errors.New(`it needs either "command" or "url"`)
	case url != "" && !httpOrVariable.MatchString(url):
		d.warn("server %q was left out: its url must start with http:// or https://", name)
		return nil
	case url != "":
		settings = append([]string{"url = " + expand(url)}, expand.table("headers", texts(s.Headers))...)
	default:
		command := d.program(name, s.Command, len(s.Args) > 0)
		for i, arg := range s.Args {
			if arg == nil {
				return fmt.Errorf("argument %d is null; give its text, or take it out", i+1)
			}
			command = append(command, string(*arg))
		}
		settings = expand.program(command, texts(s.Env), cmp.Or(s.Cwd, server.project))
	}
	if s.CallTimeout != "" {
		settings = append(settings, "timeout = "+quote(s.CallTimeout))
	}
	if len(s.IncludeTools) > 0 {
		settings = append(settings, "allow = "+expander(quote).list(s.IncludeTools))
	}
	if denied := slices.Concat(s.DisabledTools, s.ExcludeTools); len(denied) > 0 {
		settings = append(settings, "deny = "+expander(quote).list(denied))
	}
	if server.project != "" {
		d.warn("server %q belonged to the project %s, and is now there for every client", name, server.project)
	}
	// Nothing says that a foreign server only observes.
	d.plugin(tool.Action, name, settings)
	return nil
}

var httpOrVariable = regexp.MustCompile(`^((?i)https?://|\$\{)`)

// program splits a command that holds its own arguments, as Cursor's install links write it. A path may have spaces.
func (d *document) program(name, command string, hasArgs bool) []string {
	words := strings.Fields(command)
	if len(words) < 2 || strings.ContainsAny(words[0], `/\$`) {
		return []string{command}
	}
	if hasArgs || strings.ContainsAny(command, `"'\|&;<>`) || strings.Contains(words[0], "=") {
		d.warn("server %q: its command has spaces, and was kept as one program's name; split it if it holds arguments", name)
		return []string{command}
	}
	d.warn("server %q: its command was split at its spaces into a program and arguments", name)
	return words
}

// clientVariables expands what the file's own client would. Claude Desktop expands nothing,
// so a plain ${NAME} is a variable only in Claude Code's and Gemini CLI's files.
func (d *document) clientVariables(path string) expander {
	path, _ = filepath.Abs(path)
	workspace := filepath.Dir(path)
	if strings.HasPrefix(filepath.Base(workspace), ".") { // .vscode or .cursor
		workspace = filepath.Dir(workspace)
	}
	if filepath.Base(filepath.Dir(path)) == ".gemini" {
		return expanding(`\$(?:(\w+)|\{(\w+)\})`, func(groups []string) (expression, text string) { return env(groups[1] + groups[2]), "" })
	}
	claudeCode := slices.Contains([]string{".mcp.json", ".claude.json"}, filepath.Base(path))
	return expanding(`\$\{(?:(\w+):)??([\w./][\w./()-]*?)(:-([^}]*))?\}`, func(groups []string) (expression, text string) {
		kind, name := groups[1], groups[2]
		switch {
		case kind == "input":
			variable := strings.ToUpper(regexp.MustCompile(`\W`).ReplaceAllString(name, "_"))
			d.warn("the input %q is now read from the environment variable %s", name, variable)
			return env(variable), ""
		case kind != "" && kind != "env":
			d.warn("only the editor knows the value of %s, so it was kept as text; put the value in its place", groups[0])
			return "", groups[0]
		case kind == "" && name == "userHome":
			return env("HOME"), ""
		case kind == "" && (name == "workspaceFolder" || name == "workspaceRoot"):
			return "", workspace
		case kind == "" && name == "workspaceFolderBasename":
			return "", filepath.Base(workspace)
		case kind == "" && (name == "pathSeparator" || name == "/"):
			return "", string(filepath.Separator)
		case kind == "" && !claudeCode:
			d.warn("${%s} was kept as text; if it is an environment variable, write ${env(%[1]q)}", name)
			return "", groups[0]
		case groups[3] != "":
			return "env(" + quote(name) + ", " + quote(groups[4]) + ")", ""
		}
		return env(name), ""
	})
}
