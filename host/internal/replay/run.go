package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// DefaultTimeout is how long a step waits for its target.
const DefaultTimeout = 30 * time.Second

// The tools with which a replay looks at the desktop.
const (
	waitTool        = "data_collection::wait_for"
	windowsTool     = "data_collection::list_windows"
	timeoutArgument = "timeout_ms"
)

// Call is one call of a replay.
type Call struct {
	Tool, Agent, Root string
	Arguments         json.RawMessage
}

// Reply is its result.
type Reply struct {
	Text     string
	IsError  bool
	Target   *tool.Target
	NotReady bool // it failed without doing anything, and may yet succeed
}

// Player repeats steps in one session.
type Player struct {
	// Call returns an error only if the host gave no answer.
	Call    func(context.Context, Call) (Reply, error)
	Report  func(line string) // of each step that is done
	Timeout time.Duration

	titles map[string]string // of windows that have been found under another
	met    map[string]bool   // the titles that earlier steps have found
}

// Run stops at the first step that differs, with an error that says what it expected and what it found.
func (p *Player) Run(ctx context.Context, steps []Step) error {
	p.titles, p.met = map[string]string{}, map[string]bool{}
	for i := range steps {
		s := &steps[i]
		if err := p.play(ctx, s); err != nil {
			return fmt.Errorf("step %s differs, after %d of %d were done: %s\n%w", s.id, i, len(steps), s.describe(), err)
		}
		p.Report(fmt.Sprintf("step %s: %s", s.id, s.describe()))
	}
	return nil
}

// describe never says what is typed, which may be a password.
func (s *Step) describe() string {
	target := cmp.Or(s.await, s.givenTarget()).String()
	if s.waits {
		target = s.condition()
	}
	text := strings.TrimSpace(s.tool + " " + target)
	if s.remark != "" {
		text += " (" + s.remark + ")"
	}
	return text
}

// condition words what a wait is for.
func (s *Step) condition() string {
	text := s.givenTarget().String()
	if wanted := s.text("text"); wanted != "" {
		text = strings.TrimSpace("text " + quoteAny(wanted) + " " + text)
	}
	if s.arguments["gone"] == true {
		return text + " is gone"
	}
	return text
}

func (s *Step) givenTarget() element {
	return element{role: s.text("role"), name: s.text("name"), window: s.text("window")}
}

func differs(expected any, found string) error {
	return fmt.Errorf("  expected: %s\n  found:    %s", expected, strings.ReplaceAll(found, "\n", "\n            "))
}

func (p *Player) call(ctx context.Context, s *Step, name string, a arguments) (Reply, error) {
	raw, err := json.Marshal(a)
	if err != nil {
		return Reply{}, err
	}
	return p.Call(ctx, Call{Tool: name, Agent: s.agent, Root: s.root, Arguments: raw})
}

var refPattern = regexp.MustCompile(`\[ref=(\w+)\]`)

func (p *Player) play(ctx context.Context, s *Step) error {
	if s.await != (element{}) {
		if _, err := p.await(ctx, s, &s.await); err != nil {
			return err
		}
		if p.met[s.await.window] = true; s.text("window") != "" {
			s.arguments["window"] = s.await.window
		}
	}
	if s.drop != (element{}) {
		found, err := p.await(ctx, s, &s.drop)
		if err != nil {
			return err
		}
		refs := refPattern.FindAllStringSubmatch(found, -1)
		if len(refs) != 1 {
			return differs("one "+s.drop.String()+" to drop on", found)
		}
		s.arguments["to_ref"] = refs[0][1]
	}
	if s.waits { // this machine may be slower than that one
		recorded, _ := strconv.ParseInt(fmt.Sprint(s.arguments[timeoutArgument]), 10, 64)
		s.arguments[timeoutArgument] = max(recorded, p.Timeout.Milliseconds())
	}

	reply, err := p.act(ctx, s)
	switch {
	case err != nil:
		return err
	case reply.IsError && s.waits:
		return differs(s.condition(), reply.Text)
	case reply.IsError:
		return differs("it succeeds, as it did before", reply.Text)
	case s.expect != nil && reply.Target != nil && contradicts(*reply.Target, *s.expect):
		return differs("it reaches "+describe(*s.expect), "it reached "+describe(*reply.Target))
	}
	return nil
}

// retryPause is the time between attempts at a target that is there but not ready.
const retryPause = 250 * time.Millisecond

// act makes the step's call. It tries again only while the tool says that it has done nothing.
func (p *Player) act(ctx context.Context, s *Step) (Reply, error) {
	for deadline := time.Now().Add(p.Timeout); ; time.Sleep(retryPause) {
		reply, err := p.call(ctx, s, s.tool, s.arguments)
		if err != nil || !reply.NotReady || time.Now().After(deadline) {
			return reply, err
		}
	}
}

// contradicts compares what is known of both.
func contradicts(found, expected tool.Target) bool {
	if found.App != "" && expected.App != "" && found.App != expected.App {
		return true
	}
	if found.Role == "" || expected.Role == "" {
		return false
	}
	return found.Role != expected.Role || found.Name != expected.Name || expected.Password && !found.Password
}

func describe(t tool.Target) string {
	if t.Password {
		t.Role = "masked " + t.Role
	}
	return strings.TrimSpace(element{role: t.Role, name: t.Name}.String() + " in " + quoteAny(t.App))
}

// await waits for an element, and returns what was found. It updates the element's window if that has another title now.
func (p *Player) await(ctx context.Context, s *Step, e *element) (found string, err error) {
	if title, ok := p.titles[e.window]; ok {
		e.window = title
	}
	wait := func(e element) (Reply, error) {
		return p.call(ctx, s, waitTool, e.addTo(arguments{timeoutArgument: p.Timeout.Milliseconds()}))
	}
	reply, err := wait(*e)
	if err != nil || !reply.IsError {
		return reply.Text, err
	}
	// Only now, or "Step 1" would pass for "Step 2" while that is loading.
	// And never a title that was met before: the run went on from there, and this one has not.
	if title := p.renumbered(ctx, s, e.window); title != "" && !p.met[title] {
		p.titles[e.window], e.window = title, title
		if reply, err = wait(*e); err != nil || !reply.IsError {
			return reply.Text, err
		}
	}
	return "", differs(e, reply.Text)
}

// changeable matches what differs in a title from one run to the next: numbers, and the mark of unsaved changes.
var changeable = regexp.MustCompile(`[\d*•\s]+`)

// renumbered returns the title of the one window that differs from the recorded one only in what is changeable, or "".
func (p *Player) renumbered(ctx context.Context, s *Step, recorded string) (title string) {
	var list struct{ Windows []struct{ Title string } }
	reply, err := p.call(ctx, s, windowsTool, arguments{})
	if recorded == "" || err != nil || json.Unmarshal([]byte(reply.Text), &list) != nil {
		return ""
	}
	for _, w := range list.Windows {
		if changeable.ReplaceAllString(w.Title, "") != changeable.ReplaceAllString(recorded, "") {
			continue
		}
		if title != "" || w.Title == recorded {
			return ""
		}
		title = w.Title
	}
	return title
}
