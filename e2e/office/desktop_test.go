package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

type (
	args = hosttest.Args
	rows = [][]any
)

// inside is where a desktop sees its test's directory.
const inside = "/mnt/documents/"

const shell = `plugin "action" "shell" { builtin = "shell" }`

type desktop struct {
	*hosttest.Client
	host  *hosttest.Host
	dir   string
	calls int
}

// start runs the example, whose folder holds the files of testdata and picture.png.
func start(t *testing.T, more ...string) *desktop {
	example, err := os.ReadFile("../../examples/office.hcl")
	check(t, err)
	dir, err := os.MkdirTemp("", "office")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o777)) // the desktop may run as another user
	d := &desktop{dir: dir}
	fixtures, _ := filepath.Glob("testdata/*")
	for _, path := range fixtures {
		content, err := os.ReadFile(path)
		check(t, err)
		d.write(t, filepath.Base(path), content)
	}
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 20))))
	d.write(t, "picture.png", picture.Bytes())

	config := strings.Replace(string(example), `desktop "xvfb" {`, "desktop \"xvfb\" {\nwarm = 0\nnetwork = \"none\"", 1)
	d.host = hosttest.Start(t, config+strings.Join(more, "\n"), "DOCUMENTS="+dir)
	d.Client = d.host.Connect(t)
	poll.Until(t, "the office tools are listed", func() bool {
		names := strings.Join(d.ToolNames(t), " ")
		return strings.Contains(names, "read_document") && strings.Contains(names, "edit_document")
	})
	return d
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// do calls a tool that must succeed and say each of want.
func (d *desktop) do(t *testing.T, tool string, a args, want ...string) string {
	t.Helper()
	d.calls++
	text := d.Call(t, tool, a).Text
	t.Logf("%s: %.600s", tool, text)
	hosttest.Contains(t, text, want...)
	return text
}

func (d *desktop) open(t *testing.T, arguments ...string) {
	t.Helper()
	d.do(t, "launch_app", args{"command": append([]string{"soffice"}, arguments...), "timeout_ms": hosttest.Patience.Milliseconds()}, "window")
}

func (d *desktop) edit(t *testing.T, edits ...args) string {
	t.Helper()
	return d.do(t, "edit_document", args{"edits": edits})
}

func (d *desktop) refuse(t *testing.T, edit args, want ...string) {
	t.Helper()
	d.Fail(t, "edit_document", args{"edits": []args{edit}}, want...)
}

func (d *desktop) save(t *testing.T, name string) {
	t.Helper()
	d.do(t, "save_document", args{"path": inside + name})
}

func (d *desktop) wantFewCalls(t *testing.T) {
	t.Helper()
	if d.calls > 6 {
		t.Errorf("the task took %d calls", d.calls)
	}
}

// wantAllOrNothing checks that the edits leave no trace when a last one fails, and that ctrl+z takes them all back.
func (d *desktop) wantAllOrNothing(t *testing.T, state func() string, edits ...args) {
	t.Helper()
	before := state()
	failing := append(edits[:len(edits):len(edits)], args{"op": "replace", "find": "not there", "text": ""})
	d.Fail(t, "edit_document", args{"edits": failing}, `"not there"`, "No edit was kept")
	equal(t, "the document after a failed batch", state(), before)

	d.edit(t, edits...)
	after := state()
	if after == before {
		t.Fatal("the edits changed nothing")
	}
	d.do(t, "press_keys", args{"keys": "ctrl+z", "observe": "none"})
	poll.Until(t, "ctrl+z has an effect", func() bool { return state() != after })
	equal(t, "the document after ctrl+z", state(), before)
	d.do(t, "press_keys", args{"keys": "ctrl+y", "observe": "none"})
	poll.Until(t, "ctrl+y has an effect", func() bool { return state() != before })
	equal(t, "the document after ctrl+y", state(), after)
}

// listing is what read_document shows below its first line, whatever slide or sheet is in view.
func (d *desktop) listing(t *testing.T) string {
	t.Helper()
	_, text, _ := strings.Cut(d.Call(t, "read_document", nil).Text, "\n")
	return strings.NewReplacer(" (current)", "", "current, ", "", "; active", "").Replace(text)
}

func (d *desktop) write(t *testing.T, name string, content []byte) {
	t.Helper()
	path := filepath.Join(d.dir, name)
	check(t, errors.Join(os.WriteFile(path, content, 0o666), os.Chmod(path, 0o666)))
}

func (d *desktop) read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	check(t, err)
	return string(content)
}

// part returns a file inside a saved docx, xlsx or pptx.
func (d *desktop) part(t *testing.T, name, part string) string {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join(d.dir, name))
	check(t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, part)
	check(t, err)
	return string(content)
}

// all returns the first group of every match.
func all(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// texts returns the text of each element with the tag.
func texts(tag, xml string) (found []string) {
	for _, inner := range all("<"+tag+"(?: [^>]*)?>(.*?)</"+tag+">", xml) {
		found = append(found, strings.ReplaceAll(regexp.MustCompile("<[^>]*>").ReplaceAllString(inner, ""), "&quot;", `"`))
	}
	return found
}
