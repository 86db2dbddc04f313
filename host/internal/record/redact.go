package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/secret"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
)

const (
	maxText      = 256 << 10 // bytes of a result, or of a task's or a model's words
	maxArguments = 1 << 20
	maxName      = 1 << 10 // of each part of a target

	// shortestPassword is the length from which a password is looked for outside the argument that held it.
	// A shorter one would turn up everywhere by chance.
	shortestPassword = 4
)

var (
	// passwordName and keyName match the names of arguments, of any tool, whose values are never recorded.
	passwordName = regexp.MustCompile(`(?i)pass(word|wd|phrase)$`)
	keyName      = regexp.MustCompile(`(?i)(.secret|token|api[-_]?key|authorization)$`)
	// urlPassword finds the password in an address within any argument. One that begins with $ is a variable.
	urlPassword = regexp.MustCompile(`://[^\s/?#:@]*:([^\s/?#$][^\s/?#]*)@`)

	// harmless are the arguments that say what was called and where it was aimed, and never what was typed.
	harmless = []string{
		"tool_name", "tool_type", "call_id", "agent_name", "process_name", "root_name", "session_id",
		"ref", "name", "role", "window", "nth", "x", "y", "observe",
	}

	fieldRoles = []string{"textbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton", "cell"}

	// character matches a key that writes one, and paste the shortcuts that write the clipboard.
	character = regexp.MustCompile(`(?i)(^|\s)((shift\+)?\S|kp_\d)(\s|$)`)
	paste     = regexp.MustCompile(`(?i)(^|\s)((ctrl|control|cmd)\+(shift\+)?v|shift\+insert)(\s|$)`)
	// afterTab finds the keys that go to another field than the target.
	afterTab = regexp.MustCompile(`(?is)\btab\s.*`)
)

// redactor keeps passwords and secrets out of one recording.
type redactor struct {
	scrubber *secret.Scrubber
	hidden   map[string]bool // the values that it knows
	copied   string          // the latest text put on the clipboard
}

// hide adds to what is scrubbed from every later step, and reports whether any of it was new.
func (r *redactor) hide(secrets ...secret.Secret) bool {
	var fresh []secret.Secret
	for _, s := range secrets {
		if r.hidden == nil {
			r.hidden = map[string]bool{}
		}
		if !r.hidden[s.Value] {
			r.hidden[s.Value] = true
			fresh = append(fresh, secret.Secret{Value: s.Value, Label: Hidden, Starts: s.Starts})
		}
	}
	if fresh != nil {
		r.scrubber = r.scrubber.With(fresh...)
	}
	return fresh != nil
}

func (r *redactor) hidePasswords(passwords []string) bool { return r.hide(searchable(passwords)...) }

func searchable(values []string) (secrets []secret.Secret) {
	for _, value := range values {
		// A line break at its end only submits it.
		if value = strings.TrimSpace(value); utf8.RuneCountInString(value) >= shortestPassword && !strings.Contains(Hidden, value) {
			secrets = append(secrets, secret.Secret{Value: value, Label: Hidden})
		}
	}
	return secrets
}

// redact gives a call's step its arguments, without those that are or may be a password, and takes
// them out of its result. It returns those that are known to be passwords.
func (r *redactor) redact(s *Step, e router.Event) (passwords []string) {
	var arguments map[string]any
	decoder := json.NewDecoder(bytes.NewReader(e.Arguments))
	decoder.UseNumber()
	// Huge arguments can cost far more memory than their size, and only a refused call has any that are no object.
	if len(e.Arguments) > maxArguments || decoder.Decode(&arguments) != nil || arguments == nil {
		s.Arguments = json.RawMessage("{}")
		if len(e.Arguments) > maxArguments {
			s.Arguments = fmt.Appendf(nil, `{"arguments":%q}`, Hidden)
			s.Text = Hidden // it may quote them
		}
		return nil
	}

	// In a refused call the text may be under any name. In a batch it is not yet known where each text will go.
	unsorted := e.Outcome == router.Refused && (e.Traits.Typed != "" || e.Tool == router.UnknownTool)
	var typed []string // a tool that takes several actions has one in each
	replaceValues(arguments, "", func(name, value string) bool {
		if name == e.Traits.Typed && name != "" {
			typed = append(typed, value)
		}
		return false
	})
	hideTyped, passwords := r.judge(strings.Join(typed, "\n"), e, s.Target)
	var removed []string
	replaceValues(arguments, "", func(name, value string) bool {
		if passwordName.MatchString(name) {
			passwords = append(passwords, value)
		}
		for _, match := range urlPassword.FindAllStringSubmatch(value, -1) {
			passwords = append(passwords, match[1])
		}
		hide := passwordName.MatchString(name) || keyName.MatchString(name) || (hideTyped && name == e.Traits.Typed)
		if unsorted || e.Batch {
			hide = !slices.Contains(harmless, name)
		}
		if hide {
			removed = append(removed, value)
		}
		return hide
	})

	s.Arguments = unescape(e.Arguments)
	if removed != nil {
		s.Arguments, _ = marshal(arguments) // they were read from JSON
		s.Text = secret.New(searchable(removed)...).Replace(s.Text)
		if e.Traits.TypedAs == manifest.Keys && hideTyped {
			s.Text = Hidden // it spells the keys its own way
		}
	}
	return passwords
}

// judge says whether the text that a call enters is left out, and which passwords the call has shown.
// Only the result tells what the target is, so without one the text counts as a password.
func (r *redactor) judge(typed string, e router.Event, target *tool.Target) (hide bool, passwords []string) {
	masked := target != nil && target.Password
	unknown := target == nil || target.Unchecked
	if !unknown && e.Outcome != router.Succeeded { // it may have failed because it found the label of a masked field
		unknown = !slices.Contains(fieldRoles, target.Role)
	}
	switch {
	case typed == "":
		return false, nil
	case e.Traits.TypedAs == manifest.Keys:
		risky := afterTab.FindString(typed)
		if masked || unknown {
			risky = typed
		}
		// Without a target nothing has been pasted, or not yet.
		if target != nil && paste.MatchString(risky) {
			passwords = []string{r.copied}
		}
		return character.MatchString(risky), passwords
	case e.Traits.TypedAs == manifest.Clipboard:
		r.copied = typed
		return e.Outcome != router.Succeeded, nil
	case masked:
		// With tabs, the text may have filled other fields too.
		passwords = append(strings.FieldsFunc(typed, unicode.IsControl), typed)
	}
	return masked || unknown, passwords
}

// replaceValues puts Hidden in place of the strings and numbers, at any depth, for which hide is true.
// The items of a list go by the list's name.
func replaceValues(value any, name string, hide func(name, value string) bool) any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			value[name] = replaceValues(member, name, hide)
		}
	case []any:
		for i, item := range value {
			value[i] = replaceValues(item, name, hide)
		}
	case string, json.Number:
		if hide(name, fmt.Sprint(value)) {
			return Hidden
		}
	}
	return value
}

// marshal writes a line of JSON for people to read: markup is not escaped.
func marshal(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return buffer.Bytes(), err
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// unescape writes out the characters that a client has sent as \u escapes, so that people can read and search for them.
func unescape(data []byte) []byte {
	if !bytes.Contains(data, []byte(`\u`)) {
		return data
	}
	return jsonString.ReplaceAllFunc(data, func(quoted []byte) []byte {
		var text string
		if json.Unmarshal(quoted, &text) != nil {
			return quoted
		}
		plain, _ := marshal(text)
		return bytes.TrimSpace(plain)
	})
}

// clean scrubs all in a step that came from outside, and only then shortens it.
func (r *redactor) clean(s Step) Step {
	s.Time = s.Time.UTC()
	s.Text = shorten(r.scrubber.Replace(s.Text), maxText)
	if s.Arguments != nil {
		s.Arguments = r.scrubber.JSON(s.Arguments)
	}
	s.Target, s.Drop = r.cleanTarget(s.Target), r.cleanTarget(s.Drop)
	return s
}

func (r *redactor) cleanTarget(target *tool.Target) *tool.Target {
	if target == nil {
		return nil
	}
	t := *target
	t.Role = shorten(t.Role, maxName)
	for _, part := range []*string{&t.Name, &t.Window, &t.App} {
		*part = shorten(r.scrubber.Replace(*part), maxName)
	}
	return &t
}

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most-len(Hidden)], "") + Hidden
}
