package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// document is the HCL being written.
type document struct {
	text     strings.Builder
	names    []string // of the plugins so far
	warnings []string
}

// warn reports what was not carried over, to the user now and to the file's later readers.
func (d *document) warn(format string, args ...any) {
	warning := strings.Join(strings.FieldsFunc(fmt.Sprintf(format, args...), unicode.IsControl), " ")
	if !slices.Contains(d.warnings, warning) {
		d.warnings = append(d.warnings, warning)
	}
}

func (d *document) format() []byte {
	var head strings.Builder
	for _, warning := range d.warnings {
		fmt.Fprintf(&head, "# %s\n", warning)
	}
	return hclwrite.Format([]byte(strings.TrimSpace(head.String()+"\n"+d.text.String()) + "\n"))
}

// plugin writes a block with the given "name = expression" lines, and returns the legal, unique name that it got.
func (d *document) plugin(typ tool.Type, wanted string, settings []string) string {
	name := d.uniqueName(wanted)
	writePlugin(&d.text, typ, name, settings)
	return name
}

func writePlugin(to *strings.Builder, typ tool.Type, name string, settings []string) {
	fmt.Fprintf(to, "plugin %q %s {\n%s\n}\n\n", typ, quote(name), strings.Join(settings, "\n"))
}

func (d *document) uniqueName(wanted string) string {
	base := strings.Trim(regexp.MustCompile(`[^\pL\pM\pN_.-]+`).ReplaceAllString(wanted, "-"), "-.")
	base = cmp.Or(fmt.Sprintf("%.56s", base), "server")
	name := base
	for n := 2; slices.Contains(d.names, name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	d.names = append(d.names, name)
	return name
}

// quote writes text as an HCL string in which nothing is a template.
func quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// expander writes a string of the imported file as an HCL expression.
type expander func(string) string

// expanding returns an expander that replaces what pattern matches by what variable
// gives for the match's groups: an expression, or where that is empty, a text.
func expanding(pattern string, variable func(groups []string) (expression, text string)) expander {
	re := regexp.MustCompile(pattern)
	literal := func(text string) string {
		quoted := quote(text)
		return quoted[1 : len(quoted)-1]
	}
	return func(text string) string {
		out, pending, done := "", "", 0
		for _, at := range re.FindAllStringIndex(text, -1) {
			expression, plain := variable(re.FindStringSubmatch(text[at[0]:at[1]]))
			pending, done = pending+text[done:at[0]]+plain, at[1]
			if expression == "" {
				continue
			}
			if at[1]-at[0] == len(text) {
				return expression
			}
			// A dollar sign right before "${" would escape it.
			before := strings.TrimRight(pending, "$")
			out += literal(before) + strings.Repeat(`${"$"}`, len(pending)-len(before)) + "${" + expression + "}"
			pending = ""
		}
		return `"` + out + literal(pending+text[done:]) + `"`
	}
}

func (e expander) list(items []string) string {
	var expressions []string
	for _, item := range items {
		expressions = append(expressions, e(item))
	}
	return "[" + strings.Join(expressions, ", ") + "]"
}

// table returns the line that sets name to the entries, or none if there are none.
func (e expander) table(name string, entries map[string]string) []string {
	if len(entries) == 0 {
		return nil
	}
	text := name + " = {\n"
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		text += quote(key) + " = " + e(entries[key]) + "\n"
	}
	return []string{text + "}"}
}

// program returns the settings of a stdio server.
func (e expander) program(command []string, env map[string]string, cwd string) []string {
	settings := []string{"command = " + e.list(command)}
	if cwd != "" {
		settings = append(settings, "cwd = "+e(cwd))
	}
	return append(settings, e.table("env", env)...)
}

func env(name string) string { return "env(" + quote(name) + ")" }
