package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// ufoServer is one server in mcp.yaml.
type ufoServer struct {
	Namespace, Type  string
	ServerType       string `yaml:"server_type"`
	Reset            bool
	Host, Port, Path string
	Auth             yaml.Node
	Command, Cwd     string
	Args             []*string `yaml:"start_args"`
	Env              map[string]string
	Others           map[string]any `yaml:",inline"`
}

// ufoRoot is the servers of one root.
type ufoRoot struct {
	DataCollection []ufoServer    `yaml:"data_collection"`
	Action         []ufoServer    `yaml:"action"`
	Others         map[string]any `yaml:",inline"`
}

// ufoReader declares each distinct server once, however many roots list it.
type ufoReader struct {
	*document
	expand   expander
	declared map[string]string // a plugin's type, wanted name and settings, to its name
	ours     *strings.Builder  // the blocks of the bundled plugins that UFO's work through
}

// entries yields a mapping's keys and values in the file's order.
func entries(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		// Decoding resolves aliases and merges; the order comes from the line numbers.
		var all map[string]yaml.Node
		_ = n.Decode(&all)
		var keys []string
		for key := range all {
			keys = append(keys, key)
		}
		slices.SortFunc(keys, func(a, b string) int {
			return cmp.Or(all[a].Line-all[b].Line, all[a].Column-all[b].Column, strings.Compare(a, b))
		})
		for _, key := range keys {
			if !yield(key, new(all[key])) {
				return
			}
		}
	}
}

// parseYAML refuses a second document, as UFO does, rather than leave it out.
func parseYAML(text []byte) (*yaml.Node, error) {
	top := new(yaml.Node)
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		next := new(yaml.Node)
		switch err := decoder.Decode(next); {
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, fmt.Errorf("this is neither JSON nor valid YAML: %s%s", strings.TrimPrefix(err.Error(), "yaml: "), unseen(text))
		case len(next.Content) == 0 || next.Content[0].Tag == "!!null":
		case !top.IsZero():
			return nil, fmt.Errorf("line %d: a second YAML document begins; take out the --- to make them one", next.Line)
		default:
			top = next
		}
	}
}

// unseen names what breaks YAML without showing in an editor.
func unseen(text []byte) string {
	number, tab := 0, regexp.MustCompile(`^ *\t\s*[^\s#]`)
	for line := range bytes.Lines(text) {
		switch number++; {
		case tab.Match(line):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML needs spaces", number)
		case bytes.ContainsRune(line, '\u00a0'):
			return fmt.Sprintf("; line %d has a no-break space, which is no space to YAML", number)
		}
	}
	return ""
}

// inPlainWords rewords the decoder's errors, which name Go's types and quote the start of a value that may be a key.
func inPlainWords(err error) string {
	wrong, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "yaml: ")
	}
	mismatch := regexp.MustCompile(`(?s)cannot unmarshal .* into (\S+)$`)
	var faults []string
	for _, fault := range wrong.Errors[:min(len(wrong.Errors), 10)] {
		if m := mismatch.FindStringSubmatch(fault); m != nil {
			want := map[string]string{"string": "a single value", "bool": "true or false"}[m[1]]
			if strings.HasPrefix(m[1], "[]") {
				want = "a list"
			}
			fault = strings.TrimSuffix(fault, m[0]) + cmp.Or(want, "a mapping (name: value)") + " belongs here"
		}
		faults = append(faults, fault)
	}
	return strings.Join(faults, "; ")
}

func (d *document) readUFO(text []byte) error {
	top, err := parseYAML(text)
	if err != nil {
		return err
	}
	agents := top
	for key, value := range entries(top) {
		if key == "mcp" {
			agents = value
		}
	}
	var shape map[string]map[string]ufoRoot
	if err := agents.Decode(&shape); err != nil {
		return fmt.Errorf("this is not laid out as UFO's mcp.yaml (agent > root > data_collection or action > servers): %s", inPlainWords(err))
	}
	if len(shape) == 0 {
		return errors.New("there is no agent in this file")
	}
	r := ufoReader{document: d, declared: map[string]string{}, ours: new(strings.Builder)}
	r.expand = expanding(`\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))`, func(groups []string) (string, string) { return env(groups[1] + groups[2]), "" })

	var blocks strings.Builder
	for agent, roots := range entries(agents) {
		if !d.nameFits("agent", agent) {
			continue
		}
		fmt.Fprintf(&blocks, "agent %s {\n", quote(agent))
		if _, has := shape[agent][config.DefaultName]; !has {
			d.warn("agent %q has no default root, and was given an empty one", agent)
			fmt.Fprintf(&blocks, "root %q { plugins = [] }\n", config.DefaultName)
		}
		for root := range entries(roots) {
			if !d.nameFits("root", root) {
				continue
			}
			plugins, err := r.root(shape[agent][root])
			if err != nil {
				return fmt.Errorf("%s > %s: %w", agent, root, err)
			}
			fmt.Fprintf(&blocks, "root %s { plugins = %s }\n", quote(root), expander(quote).list(plugins))
		}
		blocks.WriteString("}\n\n")
	}
	d.text.WriteString(r.ours.String() + blocks.String())
	return nil
}

// nameFits warns of a name that the configuration would refuse, since it becomes part of a URL and of a toolset's key.
func (d *document) nameFits(kind, name string) bool {
	if strings.Trim(name, ". ") == "" || strings.Contains(name, "/") || strings.Contains(name, "::") || strings.ContainsFunc(name, unicode.IsControl) {
		d.warn(`the %s %q was left out: a name cannot be empty, nor hold "/", "::" or a control character`, kind, name)
		return false
	}
	return true
}

func (r ufoReader) root(root ufoRoot) (plugins []string, err error) {
	for key := range root.Others {
		return nil, fmt.Errorf("%q is neither data_collection nor action", key)
	}
	for i, server := range slices.Concat(root.DataCollection, root.Action) {
		typ := tool.Action
		if i < len(root.DataCollection) {
			typ = tool.DataCollection
		}
		server.Namespace = cmp.Or(server.Namespace, config.DefaultName)
		names, err := r.server(typ, server)
		if err != nil {
			return nil, fmt.Errorf("server %q: %w", server.Namespace, err)
		}
		for _, name := range names {
			if !slices.Contains(plugins, name) {
				plugins = append(plugins, name)
			}
		}
	}
	return plugins, nil
}

// server returns the plugins that stand for a server.
func (r ufoReader) server(typ tool.Type, s ufoServer) (names []string, err error) {
	var others []string
	for key := range s.Others {
		others = append(others, key)
	}
	if slices.Sort(others); len(others) > 0 {
		r.warn("server %q: these settings have no counterpart, and were left out: %s", s.Namespace, strings.Join(others, ", "))
	}
	var settings []string
	switch kind := strings.ToLower(cmp.Or(s.Type, s.ServerType)); kind {
	case "http":
		if settings, err = r.http(s); err != nil {
			return nil, err
		}
	case "stdio":
		command := []string{cmp.Or(s.Command, "python")}
		for i, arg := range s.Args {
			if arg == nil {
				return nil, fmt.Errorf(`item %d of start_args is empty, which is also how YAML reads ~ and null; put it in quotes`, i+1)
			}
			command = append(command, *arg)
		}
		settings = r.expand.program(command, s.Env, s.Cwd)
	case "local":
		return r.local(s.Namespace), nil
	default:
		return nil, fmt.Errorf("its type is %q, and must be local, http or stdio", kind)
	}
	return []string{r.declare(typ, s.Namespace, s.Reset, settings)}, nil
}

// http returns the settings of an HTTP server.
func (r ufoReader) http(s ufoServer) ([]string, error) {
	host, port := cmp.Or(s.Host, "localhost"), cmp.Or(s.Port, "8000")
	if strings.ContainsAny(host, "/ ") || strings.Count(host, ":") == 1 {
		return nil, errors.New("its host must be a name or an address alone, without http://, a port or a path")
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil && !strings.Contains(port, "$") {
		return nil, fmt.Errorf("its port %q is not a number up to 65535", port)
	}
	if strings.Contains(host, ":") && host[0] != '[' {
		host = "[" + host + "]"
	}
	settings := []string{"url = " + r.expand("http://"+host+":"+port+"/"+strings.TrimPrefix(cmp.Or(s.Path, "mcp"), "/"))}

	// UFO's documentation writes both `auth: KEY` and `auth: {token: KEY}`.
	var auth struct{ Type, Token string }
	if s.Auth.Decode(&auth.Token) != nil && (s.Auth.Decode(&auth) != nil || auth.Token == "" || !strings.EqualFold(cmp.Or(auth.Type, "bearer"), "bearer")) {
		return nil, errors.New("its auth must be a bearer token, alone or as {token: ...}")
	}
	if auth.Token != "" {
		settings = append(settings, r.expand.table("headers", map[string]string{"Authorization": "Bearer " + strings.TrimPrefix(auth.Token, "Bearer ")})...)
	}
	return settings, nil
}

func (r ufoReader) declare(typ tool.Type, name string, reset bool, settings []string) string {
	if reset {
		settings = append(settings, "reset = true")
	}
	key := fmt.Sprintf("%q %q %q", typ, name, settings)
	if r.declared[key] == "" {
		r.declared[key] = r.plugin(typ, name, settings)
	}
	return r.declared[key]
}
