package config

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins"
)

const (
	maxNameLength   = 64
	maxPrefixLength = 24
)

// Builtins returns the names of the bundled plugins that a configuration can name.
func Builtins() (names []string) {
	for _, p := range plugins.All() {
		if !p.Console {
			names = append(names, p.Name)
		}
	}
	return names
}

// BuiltinType returns the type of the bundled plugin with that name.
func BuiltinType(name string) tool.Type {
	if plugins.Find(name).Observes {
		return tool.DataCollection
	}
	return tool.Action
}

func scopes() []string {
	return []string{string(ScopeDesktop), string(ScopeSession), string(ScopeHost)}
}

// NewPlugin declares an sdk plugin as a block with only path and scope would, in a file
// in the current directory. An empty scope is the default one.
func NewPlugin(typ, name, path, scope string) (Plugin, error) {
	dir, err := os.Getwd()
	if err != nil {
		return Plugin{}, err
	}
	p := Plugin{Type: tool.Type(typ), Name: name, Scope: Scope(scope)}
	problems := []error{checkType(typ), checkPluginName(name)}
	if path == "" {
		problems = append(problems, errors.New("the path of the plugin's program is required"))
	} else if p.Path, err = absolute(dir, path); err != nil {
		problems = append(problems, fmt.Errorf("the path %w", err))
	}
	if scope != "" && !slices.Contains(scopes(), scope) {
		problems = append(problems, fmt.Errorf("unknown scope %q; %s", scope, advice(scope, scopes())))
	}
	if err := errors.Join(problems...); err != nil {
		return Plugin{}, err
	}
	p.fillDefaults(dir)
	return p, nil
}

func readPlugins(b *block) (plugins []Plugin) {
	b.named("plugin", []string{"TYPE", "NAME"}, func(b *block, name string) {
		p := Plugin{Type: tool.Type(b.labels[0]), Name: name}
		for _, err := range []error{checkType(b.labels[0]), checkPluginName(name)} {
			if err != nil {
				b.fail("%v", err)
			}
		}
		readSource(b, &p)
		readBehaviour(b, &p)
		p.fillDefaults(b.dir())
		checkFit(b, p)
		plugins = append(plugins, p)
	})
	return plugins
}

// readSource reads where the plugin comes from, with the settings that only some sources have.
func readSource(b *block, p *Plugin) {
	sources := []string{"builtin", "path", "command", "url"}
	given := slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !b.has(name) })
	if len(given) > 1 {
		b.fail("has %s, but a plugin has exactly one of them", strings.Join(given, " and "))
	}
	if len(given) == 1 {
		refuseOtherSources(b, given[0])
	}
	b.choice("builtin", &p.Builtin, Builtins()...)
	b.location("path", &p.Path)
	b.command("command", &p.Command)
	b.address("url", &p.URL, "http", "https")

	b.list("args", &p.Args)
	b.table("env", &p.Env, checkVariable)
	b.location("cwd", &p.Cwd)
	b.table("headers", &p.Headers, checkHeader)
	b.object("config", &p.Config)
	if b.text("sha256", &p.SHA256) {
		p.SHA256 = strings.ToLower(p.SHA256)
		if sum, err := hex.DecodeString(p.SHA256); err != nil || len(sum) != 32 {
			b.failAt("sha256", "must be 64 hexadecimal digits, as sha256sum prints them")
		}
	}
	if b.lacks(sources...) {
		b.fail("one of builtin, path, command or url is required")
	}
}

func refuseOtherSources(b *block, source string) {
	if source == "command" {
		b.refuse(`does not go with command, which holds the arguments itself: ["program", "argument"]`, "args")
	}
	for _, group := range []struct{ settings, sources []string }{
		{[]string{"args"}, []string{"path"}},
		{[]string{"env", "cwd"}, []string{"builtin", "path", "command"}},
		{[]string{"sha256"}, []string{"path", "command"}},
		{[]string{"headers"}, []string{"url"}},
	} {
		if !slices.Contains(group.sources, source) && !slices.Contains(b.refused, group.settings[0]) {
			b.refuse(fmt.Sprintf("does not go with %s; it is for a plugin with %s", source, alternatives(group.sources)), group.settings...)
		}
	}
}

// readBehaviour reads the settings that every plugin has.
func readBehaviour(b *block, p *Plugin) {
	b.choice("scope", (*string)(&p.Scope), scopes()...)
	b.flag("reset", &p.Reset)
	b.duration("timeout", &p.Timeout)
	if b.optional("prefix", &p.Prefix) && (!onlyOf(p.Prefix, "_-") || len(p.Prefix) > maxPrefixLength) {
		b.invalid("prefix", p.Prefix, fmt.Sprintf("what clients accept in a tool's name: at most %d of A-Z, a-z, 0-9, _ and -", maxPrefixLength))
	}
	listed := true
	b.flag("listed", &listed)
	p.Unlisted = !listed
	b.list("allow", &p.Allow)
	b.list("deny", &p.Deny)
}

// fillDefaults also gives declarations that mean the same one form.
func (p *Plugin) fillDefaults(dir string) {
	if p.Scope == "" {
		p.Scope = ScopeHost
		if p.Builtin != "" {
			p.Scope = ScopeDesktop
		}
	}
	if p.Cwd == "" && p.URL == "" && p.Scope != ScopeDesktop {
		p.Cwd = dir
	}
	if len(p.Args) == 0 {
		p.Args = nil
	}
	if len(p.Deny) == 0 {
		p.Deny = nil
	}
}

func checkFit(b *block, p Plugin) {
	if p.URL != "" && p.Scope == ScopeDesktop {
		b.failAt("scope", `cannot be "desktop" for a url, which the host itself connects to; use "session" or "host"`)
	}
	if p.Builtin == "" {
		return
	}
	if want := BuiltinType(p.Builtin); p.Type != want && slices.Contains(tool.Types(), p.Type) {
		b.fail("the builtin %s is of type %s; write plugin %[2]q %q", p.Builtin, want, p.Name)
	}
	if !plugins.Find(p.Builtin).Headless && p.Scope != ScopeDesktop && !b.has("env") {
		b.failAt("scope", `must be "desktop": the builtin %s needs a screen`, p.Builtin)
	}
}

func checkType(typ string) error {
	if slices.Contains(tool.Types(), tool.Type(typ)) {
		return nil
	}
	return fmt.Errorf("unknown type %q; %s", typ, advice(typ, []string{string(tool.DataCollection), string(tool.Action)}))
}

func checkPluginName(name string) error {
	illegal := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_-.", r)
	}
	if name == "" || name[0] == '-' || name[0] == '.' || strings.ContainsFunc(name, illegal) || utf8.RuneCountInString(name) > maxNameLength {
		return fmt.Errorf(`a plugin's name has 1 to %d letters, digits, "_", "-" or ".", and starts with neither of the last two`, maxNameLength)
	}
	return nil
}

// checkVariable and checkHeader do not quote a bad name: it may be a whole "NAME=secret".
func checkVariable(name, value string) error {
	if name == "" || strings.Contains(name, "=") || hasControl(name) {
		return errors.New(`has a name that is empty or holds "=" or a control character`)
	}
	if hasNUL(value) {
		return fmt.Errorf("has a NUL character in the value of %s", name)
	}
	return nil
}

func checkHeader(name, value string) error {
	if name == "" || !onlyOf(name, "!#$%&'*+-.^_`|~") {
		return errors.New("has a name that HTTP does not allow; a name has no space or colon")
	}
	if hasControl(strings.ReplaceAll(value, "\t", " ")) {
		return fmt.Errorf("has a line break or another control character in the value of %s", name)
	}
	return nil
}
