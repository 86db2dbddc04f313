package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// readCodex reads Codex's config.toml. Its servers are put in the other clients' terms, with variables as Cursor writes them.
func (d *document) readCodex(path string, text []byte) error {
	var file struct {
		Servers map[string]map[string]any `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(text, &file); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok { // its text may quote a key
			line, column := at.Position()
			return fmt.Errorf("this is not valid TOML, or not Codex's: see line %d, column %d", line, column)
		}
		return fmt.Errorf("this is not valid TOML: %w", err)
	}
	if len(file.Servers) == 0 {
		return errors.New("there is no table [mcp_servers.NAME]")
	}
	var servers []entry
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		raw, err := json.Marshal(fromCodex(file.Servers[name]))
		if err != nil {
			return fmt.Errorf("server %q: %w", name, err)
		}
		servers = append(servers, entry{name: name, raw: raw})
	}
	return d.addClientServers(servers, d.clientVariables(path))
}

func fromCodex(s map[string]any) map[string]any {
	take := func(key string) any {
		defer delete(s, key)
		return s[key]
	}
	table := func(key string) map[string]any {
		entries := map[string]any{}
		given, _ := take(key).(map[string]any)
		maps.Copy(entries, given)
		return entries
	}
	variable := func(name any) string { return fmt.Sprintf("${env:%v}", name) }
	headers, env := table("http_headers"), table("env")
	for header, name := range table("env_http_headers") {
		headers[header] = variable(name)
	}
	if name := take("bearer_token_env_var"); name != nil {
		headers["Authorization"] = "Bearer " + variable(name)
	}
	passed, _ := take("env_vars").([]any)
	for _, name := range passed {
		if described, ok := name.(map[string]any); ok {
			name = described["name"]
		}
		env[fmt.Sprint(name)] = variable(name)
	}
	if seconds := take("tool_timeout_sec"); seconds != nil {
		s["callTimeout"] = fmt.Sprintf("%vs", seconds)
	}
	s["headers"], s["env"], s["includeTools"], s["disabledTools"] = headers, env, take("enabled_tools"), take("disabled_tools")
	return s
}
