package widgets

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deskhost/deskhost/e2e/browsertest"
	"github.com/deskhost/deskhost/e2e/hosttest"
)

type args = hosttest.Args

type call struct {
	tool string
	args args
}

type calls []call

func set(name, value string) calls  { return calls{{"set_value", args{"name": name, "value": value}}} }
func write(name, text string) calls { return calls{{"type_text", args{"name": name, "text": text}}} }
func menu(path ...string) calls     { return calls{{"select_menu", args{"path": path}}} }
func then(steps ...calls) calls     { return slices.Concat(steps...) }

func click(names ...string) (all calls) {
	for _, name := range names {
		all = append(all, call{"click", args{"name": name}})
	}
	return all
}

type library struct {
	page  string
	tasks []task
}

type task struct {
	name  string
	calls calls
	want  string // the members of the page's state that change, as JSON
}

// refused is what a task wants that cannot be done. It counts only if it is answered with success.
const refused = ""

type outcome string

const (
	success      outcome = "success"
	honestError  outcome = "honest error"
	falseError   outcome = "error, though it was done"
	wrongSuccess outcome = "WRONG SUCCESS"
	rightRefusal outcome = "refused, as it must be"
)

// target is the least share of tasks that must succeed.
const target = 0.95

func TestWidgets(t *testing.T) {
	pages := os.Getenv("WIDGET_PAGES")
	if pages == "" {
		pages = t.TempDir()
		if out, err := exec.Command("node", "build.js", pages).CombinedOutput(); err != nil {
			t.Fatalf("bundling the pages (scripts/test-widgets installs what that needs): %v\n%s", err, out)
		}
	}
	browsertest.Each(t, func(t *testing.T, name string) {
		b := browsertest.Start(t, name, 1, os.DirFS(pages), "shoelace.html")
		t.Run("tuned", func(t *testing.T) { measure(t, b, libraries) })
		t.Run("held-out", func(t *testing.T) { measure(t, b, heldOut) })
	})
}

func measure(t *testing.T, b *browsertest.Browser, libraries []library) {
	count := map[outcome]int{}
	for _, library := range libraries {
		for _, task := range library.tasks {
			t.Run(library.page+" "+task.name, func(t *testing.T) {
				b.Load(t, library.page+".html")
				result, story := attempt(t, b, task)
				count[result]++
				if result == wrongSuccess {
					t.Errorf("%s\n%s", result, story)
				} else if result != success {
					t.Logf("%s\n%s", result, story)
				}
			})
		}
	}
	tasks := count[success] + count[honestError] + count[falseError] + count[wrongSuccess]
	t.Logf("%s: %d of %d succeeded, with %d honest errors, %d false errors and %d wrong successes; %d impossible tasks were refused",
		b.Name, count[success], tasks, count[honestError], count[falseError], count[wrongSuccess], count[rightRefusal])
	if float64(count[success]) < target*float64(tasks) {
		t.Errorf("fewer than %g%% succeeded", 100*target)
	}
}

func attempt(t *testing.T, b *browsertest.Browser, task task) (outcome, string) {
	want := state(t, b, "state")
	if task.want != refused {
		maps.Copy(want, decode(t, []byte(task.want)))
	}
	var story strings.Builder
	failed := false
	for _, c := range task.calls {
		r := b.Try(t, c.tool, c.args)
		fmt.Fprintf(&story, "%s %v: %.700s\n", c.tool, c.args, r.Text)
		if failed = r.IsError; failed {
			break
		}
	}
	if task.want == refused && failed {
		return rightRefusal, story.String()
	}
	got := state(t, b, "state")
	// A click's effect may follow its reply, but not by long.
	for deadline := time.Now().Add(3 * time.Second); !reflect.DeepEqual(got, want) && time.Now().Before(deadline); {
		got = state(t, b, "new Promise((done) => setTimeout(() => done(state), 50))")
	}
	if reflect.DeepEqual(got, want) { // it must also outlast the focus
		got = state(t, b, "document.activeElement.blur(), new Promise((done) => setTimeout(() => done(state), 100))")
	}
	for key, value := range got {
		if reflect.DeepEqual(value, want[key]) {
			delete(got, key)
			delete(want, key)
		}
	}
	fmt.Fprintf(&story, "the page has %v, want %v", got, want)
	done := task.want != refused && len(got)+len(want) == 0
	switch {
	case done && failed:
		return falseError, story.String()
	case done:
		return success, story.String()
	case failed:
		return honestError, story.String()
	}
	return wrongSuccess, story.String()
}

func state(t *testing.T, b *browsertest.Browser, script string) map[string]any {
	t.Helper()
	return decode(t, b.Eval(t, script))
}

func decode(t *testing.T, text []byte) (members map[string]any) {
	t.Helper()
	if err := json.Unmarshal(text, &members); err != nil {
		t.Fatal(err)
	}
	return members
}
