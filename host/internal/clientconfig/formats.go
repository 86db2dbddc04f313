package clientconfig

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
)

func claudeCommand(c connection) string {
	words := []string{"claude", "mcp", "add", "--transport"}
	if c.url == "" {
		words = append(words, "stdio", serverName)
		for _, name := range c.variables {
			words = append(words, "--env", fmt.Sprintf("%s=${%[1]s}", name))
		}
		words = append(append(words, "--"), c.command...)
	} else {
		words = append(words, "http", serverName, c.url)
	}
	if c.authorization != "" {
		words = append(words, "--header", "Authorization: "+c.authorization) // last, since it takes a list
	}
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ") + "\n"
}

// shellWord quotes for a POSIX shell, or on Windows for PowerShell.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:"
	if strings.Trim(word, plain) == "" {
		return word
	}
	quote := `'\''`
	if runtime.GOOS == "windows" {
		quote = "''"
	}
	return "'" + strings.ReplaceAll(word, "'", quote) + "'"
}

// jsonFile formats a file that has its servers under key. VS Code's entries state their type.
// variable formats what stands for a variable's value, which is never written out.
func jsonFile(key string, typed bool, variable string) func(connection) string {
	return func(c connection) string {
		var entry struct {
			Type    string            `json:"type,omitempty"`
			URL     string            `json:"url,omitempty"`
			Headers map[string]string `json:"headers,omitempty"`
			Command string            `json:"command,omitempty"`
			Args    []string          `json:"args,omitempty"`
			Env     map[string]string `json:"env,omitempty"`
		}
		if c.url == "" {
			entry.Type, entry.Command, entry.Args = "stdio", c.command[0], c.command[1:]
		} else {
			entry.Type, entry.URL = "http", c.url
		}
		entry.Env = map[string]string{}
		for _, name := range c.variables {
			entry.Env[name] = fmt.Sprintf(variable, name)
		}
		if c.authorization != "" {
			entry.Headers = map[string]string{"Authorization": c.authorization}
		}
		if !typed {
			entry.Type = ""
		}
		return marshal(map[string]any{key: map[string]any{serverName: entry}}) + "\n"
	}
}

func codexTable(c connection) string {
	lines := []string{"[mcp_servers." + serverName + "]"}
	if c.url == "" {
		lines = append(lines, "command = "+tomlString(c.command[0]), "args = "+tomlList(c.command[1:]))
	} else {
		lines = append(lines, "url = "+tomlString(c.url))
	}
	if c.variables != nil {
		lines = append(lines, "env_vars = "+tomlList(c.variables))
	}
	if c.authorization != "" {
		lines = append(lines, fmt.Sprintf("http_headers = { Authorization = %s }", tomlString(c.authorization)))
	}
	// Codex's own limit is a minute, which an agent task outlasts.
	return strings.Join(append(lines, "tool_timeout_sec = 6000"), "\n") + "\n"
}

func tomlList(items []string) string {
	var quoted []string
	for _, item := range items {
		quoted = append(quoted, tomlString(item))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// tomlString relies on a JSON string being a TOML string too, but for the one control character that JSON allows.
func tomlString(s string) string { return strings.ReplaceAll(marshal(s), "\x7f", `\u007f`) }

func marshal(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // strings, into memory
	return strings.TrimSuffix(out.String(), "\n")
}
