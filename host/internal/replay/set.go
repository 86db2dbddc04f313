package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/record"
)

// shortestEcho is the length from which a changed text is also changed where later steps look for it.
const shortestEcho = 3

// Set applies settings of the form NAME=VALUE, and checks that no step is left with a value that was not recorded.
// NAME is the name of a field that was typed into, the number of a step that types, or the name of an argument that was not recorded.
func Set(steps []Step, settings []string) error {
	var problems []error
	for _, setting := range settings {
		if !strings.Contains(setting, "=") {
			problems = append(problems, errors.New("a --set must be NAME=VALUE")) // it may be a password, so it is not quoted
		} else if !apply(steps, setting) {
			name, _, _ := strings.Cut(setting, "=")
			problems = append(problems, fmt.Errorf("--set %.100q fits no step; the names are: %s", name, strings.Join(names(steps), ", ")))
		}
	}
	for _, s := range steps {
		for _, argument := range s.missing() {
			problems = append(problems, fmt.Errorf("step %s (%s): its %s was not recorded; give it with --set %q", s.id, s.tool, argument, s.nameOf(argument)+"=VALUE"))
		}
	}
	if problems != nil {
		problems = append(problems, errors.New("nothing was run"))
	}
	return errors.Join(problems...)
}

// apply reports whether the setting fits any step. A name may itself hold "=".
func apply(steps []Step, setting string) (fits bool) {
	valueFor := func(name string) (string, bool) {
		if name = strings.TrimSpace(name); name == "" || len(setting) <= len(name) || !strings.EqualFold(setting[:len(name)+1], name+"=") {
			return "", false
		}
		return setting[len(name)+1:], true
	}
	for i := range steps {
		s := &steps[i]
		for _, argument := range s.missing() {
			if value, ok := valueFor(s.nameOf(argument)); ok && argument != s.typed {
				s.arguments[argument], fits = fill(s.arguments[argument], value), true
			}
		}
		if s.typed == "" {
			continue
		}
		for _, name := range []string{s.id, s.fieldName(), strings.TrimRight(s.fieldName(), ":* ")} {
			if value, ok := valueFor(name); ok {
				echo(steps[i+1:], s.text(s.typed), value)
				s.arguments[s.typed], fits = value, true
				break
			}
		}
	}
	return fits
}

// fieldName is the name by which the step's text can be set. A shortcut that was pressed in a field is not its text.
func (s *Step) fieldName() string {
	if !s.entersText {
		return ""
	}
	return s.field
}

// echo follows a changed text into what later steps look for, such as a title that holds the name of a saved file.
func echo(later []Step, old, value string) {
	if old, value = strings.TrimSpace(old), strings.TrimSpace(value); len(old) < shortestEcho {
		return
	}
	for i := range later {
		s := &later[i]
		s.await.window = strings.ReplaceAll(s.await.window, old, value)
		s.drop.window = strings.ReplaceAll(s.drop.window, old, value)
		echoed := []string{"window"}
		if s.waits {
			echoed = append(echoed, "text")
		}
		for _, name := range echoed {
			if text := s.text(name); text != "" {
				s.arguments[name] = strings.ReplaceAll(text, old, value)
			}
		}
	}
}

// missing returns the arguments that hold a value which was not recorded.
func (s *Step) missing() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(s.arguments)) {
		if raw, _ := json.Marshal(s.arguments[name]); strings.Contains(string(raw), record.Hidden) {
			names = append(names, name)
		}
	}
	return names
}

// nameOf returns the name by which --set reaches an argument.
func (s *Step) nameOf(argument string) string {
	switch {
	case argument != s.typed:
		return argument
	case s.fieldName() != "":
		return s.fieldName()
	}
	return s.id
}

// fill puts value wherever something was not recorded.
func fill(argument any, value string) any {
	switch argument := argument.(type) {
	case string:
		return strings.ReplaceAll(argument, record.Hidden, value)
	case []any:
		for i, item := range argument {
			argument[i] = fill(item, value)
		}
	case map[string]any:
		for name, member := range argument {
			argument[name] = fill(member, value)
		}
	}
	return argument
}

func names(steps []Step) (all []string) {
	for _, s := range steps {
		settable := s.missing()
		if s.entersText {
			settable = append(settable, s.typed)
		}
		for _, argument := range settable {
			if name := fmt.Sprintf("%.100q", s.nameOf(argument)); !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	if all == nil {
		return []string{"none"}
	}
	return all
}
