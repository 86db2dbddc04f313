package record_test

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/host/internal/record"
)

// testdata/v1 was written by a host of format version 1, and is never written again.
func TestRecordingOfVersion1StillOpens(t *testing.T) {
	r, err := record.NewStore("testdata").Open("v1")
	if err != nil {
		t.Fatal(err)
	}
	if info := r.Info(); info.Version != 1 || info.Owner != "local" || info.Live() || info.Steps != 9 || info.Failures != 1 {
		t.Errorf("got %+v", info)
	}
	var got []string
	for _, row := range r.Rows() {
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(row.Number, "<", row.Parent, " ", row.Kind, " ", row.Tool, " ", row.Outcome)), " "))
	}
	if diff := cmp.Diff([]string{
		"1<0 call action::launch_app success", "2<0 call data_collection::wait_for success", "3<0 call run_commands success",
		"4<3 call action::type_text success", "5<3 call action::type_text success", "6<0 call action::click error",
		"7<0 call action::click success", "8<0 call cleanup_session success", "9<0 end",
	}, got); diff != "" {
		t.Error(diff)
	}
	typed, err := r.Step(5)
	if err != nil || !typed.Target.Password || typed.Target.Name != "PIN" || !bytes.Contains(typed.Arguments, []byte(record.Hidden)) {
		t.Errorf("got %+v, %v", typed, err)
	}

	before, after := r.Screens(3)
	if _, last := r.Screens(5); before == nil || after == nil || *before == *after || *after != *last {
		t.Fatalf("the batch has the screens %v and %v", before, after)
	}
	picture, err := r.Picture(after.Name)
	if size, _ := png.DecodeConfig(bytes.NewReader(picture.Data)); err != nil || size.Width != 640 || after.Width != 640 {
		t.Errorf("got %+v, %v", size, err)
	}
}

const summary = `{"version": 1, "owner": "ann", "session": "s", "started": "2026-01-01T00:00:00Z"}`

func folder(t *testing.T, info, calls string) string {
	dir := filepath.Join(t.TempDir(), "id")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "recording.json"), []byte(info), 0o600),
		os.WriteFile(filepath.Join(dir, "calls.jsonl"), []byte(calls), 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLiveRecordingIsFollowedToItsEnd(t *testing.T) {
	const (
		start = `{"kind":"start","step":%d,"start":{"kind":"call","step":%[1]d,"tool":"t","outcome":"running"}}` + "\n"
		end   = `{"kind":"call","step":1,"tool":"t","outcome":"success","text":"%s"}` + "\n"
	)
	dir := folder(t, summary, "")
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	r, err := record.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "calls.jsonl")
	want := func(changes string, err error) {
		t.Helper()
		rows, refreshErr := r.Refresh()
		got := ""
		for _, row := range rows {
			got += fmt.Sprint(row.Number, ":", row.Outcome, " ")
		}
		if err = errors.Join(err, refreshErr); err != nil || got != changes {
			t.Fatalf("got %q, %v; want %q", got, err, changes)
		}
	}
	whole := fmt.Sprintf(start, 1) + fmt.Sprintf(start, 2) + fmt.Sprintf(end, "a password")
	want("1:running 2:running ", os.WriteFile(path, []byte(whole[:len(whole)-9]), 0o600))
	want("", nil)
	want("1:success ", os.WriteFile(path, []byte(whole), 0o600))

	if err := errors.Join(os.WriteFile(path+".new", []byte(fmt.Sprintf(end, "none")+fmt.Sprintf(start, 2)), 0o600), os.Rename(path+".new", path)); err != nil {
		t.Fatal(err)
	}
	if step, err := r.Step(1); err != nil || step.Text != "none" {
		t.Errorf("after the file was replaced: %+v, %v", step, err)
	}
	want("1:success 2:running ", nil)
	want("2:interrupted ", lock.Close())
	if r.Info().Live() {
		t.Error("it is live without a host")
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for want, dir := range map[string]string{
		"format version 2":  folder(t, `{"version": 2, "started": 5}`, ""),
		"is damaged, or":    folder(t, `{"version`, ""),
		"damaged at byte 3": folder(t, summary, "{}\nnot JSON\n"),
		"no such recording": t.TempDir(),
	} {
		if _, err := record.Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNamesDoNotLeadOutOfTheirFolder(t *testing.T) {
	dir := folder(t, summary, "")
	for _, id := range []string{"..", ".", "", "../id", dir} {
		if _, err := record.NewStore(filepath.Join(dir, "pictures")).Open(id); !errors.Is(err, record.ErrNotFound) {
			t.Errorf("%q: %v", id, err)
		}
	}
	outside := filepath.Join(t.TempDir(), "private.png")
	if err := errors.Join(os.WriteFile(outside, nil, 0o600), os.Mkdir(filepath.Join(dir, "pictures"), 0o700),
		os.Symlink(outside, filepath.Join(dir, "pictures", "link.png"))); err != nil {
		t.Fatal(err)
	}
	r, err := record.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{outside, "link.png", "../recording.json"} {
		if _, err := r.Picture(name); err == nil {
			t.Errorf("%s was read", name)
		}
	}
}

func TestReplacedFileIsReadAfreshUnderItsOldInode(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("recording.json", `{"version":1}`)
	write("calls.jsonl", `{"kind":"task","step":1,"text":"hunter2"}`)
	r, err := record.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	write("calls.jsonl", `{"kind":"task","step":1,"text":"`+record.Hidden+`"}`)
	if rows, err := r.Refresh(); err != nil || len(rows) != 1 || rows[0].Summary != record.Hidden {
		t.Errorf("got %+v, %v", rows, err)
	}
}
