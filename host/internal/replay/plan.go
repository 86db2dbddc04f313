// Package replay repeats the actions of a recording, without a model. It is a client of the
// host's tools like any other: it aims each action by role, name and window, and waits for its target first.
package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/tool"
)

type arguments = map[string]any

// Step is one action to repeat.
type Step struct {
	id         string // its number in the recording, or its call_id or place in a file
	tool       string
	agent      string // with root, as recorded; empty in a file
	root       string
	arguments  arguments
	typed      string // the argument whose text it enters, if any
	entersText bool   // and that is not the names of keys
	field      string // the name of the element that gets that text

	await     element      // must be there first
	drop      element      // where a drag ends, if that is an element
	dropPoint [2]int       // where that was, for a file, which cannot hold the ref that it will have
	expect    *tool.Target // what it must turn out to have reached, if its arguments cannot say
	waits     bool         // it is itself a wait
	remark    string       // on how far it can be trusted
}

const startTool = "start_session"

// ChoosesDesktop reports whether the step says which desktop, or which snapshot, its session starts with.
func (s *Step) ChoosesDesktop() bool { return s.tool == startTool }

// element is an element or, without role and name, a window.
type element struct{ role, name, window string }

func (e element) String() string {
	what := strings.TrimSpace(e.role + " " + quoteAny(e.name))
	switch {
	case e.window == "":
		return what
	case what == "":
		return "window " + quoteAny(e.window)
	}
	return what + " in window " + quoteAny(e.window)
}

func quoteAny(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%.200q", text)
}

// addTo writes the element as the tools take it.
func (e element) addTo(a arguments) arguments {
	for name, value := range map[string]string{"role": e.role, "name": e.name, "window": e.window} {
		if delete(a, name); value != "" {
			a[name] = value
		}
	}
	return a
}

// The remarks on a step that was recorded with a point and no element.
const (
	onlyCoordinates = "coordinates only"
	wasCoordinates  = "recorded as coordinates, found by name"
)

// pointControls are the roles for which it does not matter where in the element a point was.
var pointControls = []string{"button", "link", "checkbox", "radio", "switch", "combobox", "option", "menu", "menuitem", "tab", "cell", "textbox"}

// FromRecording returns the choice of a desktop, the actions and the waits of a recording that succeeded.
func FromRecording(r *record.Recording) (steps []Step, err error) {
	repeated := map[int]bool{}
	for _, row := range r.Rows() {
		// What a repeated action called in turn, it will call again.
		if repeated[row.Number] = repeated[row.Parent]; repeated[row.Number] || row.Outcome != record.Succeeded {
			continue
		}
		recorded, err := r.Step(row.Number)
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(recorded.Tool, string(tool.Action)+"::") && !recorded.Traits.Waits && recorded.Tool != startTool {
			continue
		}
		if recorded.Traits.Delegates {
			continue
		}
		repeated[row.Number] = true
		s := Step{id: strconv.Itoa(row.Number), tool: recorded.Tool, typed: recorded.Traits.Typed, waits: recorded.Traits.Waits}
		if s.arguments, err = decode(recorded.Arguments); err != nil {
			return nil, fmt.Errorf("step %d: %w", row.Number, err)
		}
		if s.ChoosesDesktop() {
			maps.DeleteFunc(s.arguments, func(name string, _ any) bool { return name != "desktop" && name != "snapshot" })
		}
		s.entersText = s.typed != "" && !recorded.Traits.Keys
		if recorded.Caller != nil {
			s.agent, s.root = recorded.Caller.Agent, recorded.Caller.Root
		}
		if s.waits {
			if s.rewait() {
				steps = append(steps, s)
			}
			continue
		}
		if recorded.Target != nil && (recorded.Traits.Targeted || recorded.Traits.InWindow) {
			s.aim(*recorded.Target, recorded.Traits.Targeted)
		}
		s.aimDrop(recorded.Drop)
		if s.arguments["x"] != nil || s.arguments["to_x"] != nil {
			s.remark = onlyCoordinates
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// Gaps says what happened in a run, or may have, that its steps do not repeat. Calls that failed are no gap.
func Gaps(r *record.Recording) (gaps []string) {
	ended := false
	for _, row := range r.Rows() {
		if ended = row.Kind == record.End; row.Kind == record.TakeOver {
			gaps = append(gaps, fmt.Sprintf("a person took over at step %d, and what they did is left out", row.Number))
		}
	}
	if info := r.Info(); !ended && !info.Live() {
		gaps = append(gaps, "the end of the run may be missing: "+info.Reason)
	}
	return gaps
}

func decode(raw json.RawMessage) (a arguments, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if len(raw) > 0 {
		err = decoder.Decode(&a)
	}
	if a == nil {
		a = arguments{}
	}
	return a, err
}

func (s *Step) text(name string) string {
	text, _ := s.arguments[name].(string)
	return text
}

// isWindowID reports whether a window is given by its id, which means nothing on another desktop.
func isWindowID(window string) bool {
	_, err := strconv.ParseUint(window, 0, 32)
	return err == nil && strings.HasPrefix(window, "0x")
}

// rewait frees a wait from its window's id, and reports whether there is still something to wait for.
func (s *Step) rewait() bool {
	if !isWindowID(s.text("window")) {
		return true
	}
	delete(s.arguments, "window")
	return s.arguments["gone"] != true && s.text("name")+s.text("role")+s.text("text") != ""
}

// titleOf returns what can be looked for of a title, of which a part may not have been recorded.
func titleOf(title string) string {
	longest := slices.MaxFunc(strings.Split(title, record.Hidden), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return strings.TrimSpace(longest)
}

// aim puts what the action was found to mean in place of what holds only on one desktop: refs, ids and points.
func (s *Step) aim(t tool.Target, targeted bool) {
	given := s.text("window")
	if s.await.window = titleOf(given); given == "" || isWindowID(given) {
		s.await.window = titleOf(t.Window)
	}
	if given != "" && s.await.window != "" {
		s.arguments["window"] = s.await.window
	}
	if s.field = t.Name; !targeted && s.text("ref") == "" {
		return
	}

	isPoint, hasRef := s.arguments["x"] != nil, s.text("ref") != ""
	isNamed := s.text("name") != "" || s.text("role") != ""
	isControl := t.Name != "" && slices.Contains(pointControls, t.Role)
	switch {
	case isPoint && isControl:
		s.aimAt(t)
		s.remark = wasCoordinates
	case isPoint:
		s.expect = &tool.Target{App: t.App}
	case hasRef && t.Role != "":
		s.aimAt(t)
	case s.text("name") == "" && s.text("role") == t.Role && isControl: // the role alone would fit whatever takes its place
		s.aimAt(t)
	case isNamed:
		s.await.role, s.await.name = s.text("role"), s.text("name")
		if s.await.role == "" && strings.EqualFold(s.await.name, t.Name) {
			s.await.role = t.Role
		}
		s.await.addTo(s.arguments)
	case s.typed != "" && t.Password && t.Name != "":
		s.aimAt(t) // it went to the focus, but a password must not go wherever that is now
	case s.typed != "":
		s.await.role, s.await.name = t.Role, t.Name
		s.expect = &tool.Target{Role: t.Role, Name: t.Name, App: t.App, Password: t.Password}
	}
}

func (s *Step) aimAt(t tool.Target) {
	for _, name := range []string{"ref", "x", "y", "nth"} {
		delete(s.arguments, name)
	}
	s.await.role, s.await.name = t.Role, t.Name
	s.await.addTo(s.arguments)
	switch {
	case t.Count > 1:
		s.arguments["nth"], s.remark = fmt.Sprintf("%d/%d", t.Index, t.Count), fmt.Sprintf("number %d of %d alike", t.Index, t.Count)
	case t.Name == "": // or a role alone would also match those that have a name
		s.arguments["nth"] = "1/1"
	}
}

// aimDrop finds the end of a drag by name if it was an element, and else keeps its point.
func (s *Step) aimDrop(t *tool.Target) {
	if t == nil || s.text("to_ref") == "" || t.X == nil || t.Y == nil {
		return
	}
	delete(s.arguments, "to_ref")
	if t.Role != "" && t.Count <= 1 {
		s.drop = element{role: t.Role, name: t.Name, window: titleOf(t.Window)}
		s.dropPoint = [2]int{*t.X, *t.Y}
		return
	}
	s.arguments["to_x"], s.arguments["to_y"] = *t.X, *t.Y
}
