package officeexec

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/officecollector"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

type args = map[string]any

// The two desktops have no sandbox, so they share /tmp and /proc, as attached ones do.
func TestLibreOfficeThatWasStartedByHand(t *testing.T) {
	theirs := desktest.Start(t, desktest.Options{NoBus: true})
	if err := os.CopyFS(filepath.Join(theirs.Home, "profile"), os.DirFS("testdata/profile")); err != nil {
		t.Fatal(err)
	}
	profile := "-env:UserInstallation=file://" + theirs.Home + "/profile"
	theirs.Spawn(t, "soffice", "--calc", "--nologo", profile)
	pid := theirs.WaitWindow(t, "LibreOffice Calc").PID
	write := func(text string) args { return args{"range": "A1", "values": [][]any{{text}}} }

	t.Run("is not reached from another desktop", func(t *testing.T) {
		desktest.Start(t, desktest.Options{NoBus: true, NoManager: true})
		result := sdktest.Start(t, New()).Call(t, "write_range", write("intruder"))
		if !result.IsError || !strings.Contains(result.Text, "no LibreOffice document is open") {
			t.Errorf("got %+v", result)
		}
	})

	plugin := sdktest.Start(t, New())
	wantCell := func(t *testing.T, want string) {
		t.Helper()
		path := filepath.Join(t.TempDir(), "cells.csv")
		result := plugin.Call(t, "save_document", args{"path": path})
		if got, _ := os.ReadFile(path); string(got) != want+"\n" {
			t.Errorf("the file holds %q, want %q: %s", got, want, result.Text)
		}
	}

	t.Run("is reached from its own, on a private socket", func(t *testing.T) {
		if result := plugin.Call(t, "write_range", write("owner")); result.IsError {
			t.Fatal(result.Text)
		}
		wantCell(t, "owner")
		socket := fmt.Sprintf("/tmp/OSL_PIPE_%d_deskhost-%d", os.Getuid(), pid)
		if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("its socket: %v, %v", info, err)
		}
	})

	t.Run("gives an error when frozen, and does nothing once it thaws", func(t *testing.T) {
		if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		cancelled, err := plugin.CallContext(ctx, "write_range", write("cancelled"))
		late := plugin.Call(t, "write_range", write("late"))
		if err := syscall.Kill(pid, syscall.SIGCONT); err != nil {
			t.Fatal(err)
		}
		if err == nil && !cancelled.IsError || !late.IsError || !strings.Contains(late.Text, "has not responded") {
			t.Errorf("got %+v and %+v", cancelled, late)
		}
		wantCell(t, "owner")
	})

	// The profile allows all macros. The document's make a file when it is opened, and a dialog when it is exported.
	macros, err := filepath.Abs("testdata/macros.fodt")
	if err != nil {
		t.Fatal(err)
	}
	macroRan := func() bool {
		_, err := os.Stat(filepath.Join(theirs.Home, "ran"))
		return err == nil
	}

	t.Run("runs no macro of a file that is read", func(t *testing.T) {
		result := sdktest.Start(t, officecollector.New()).Call(t, "read_document", args{"path": macros})
		wantCell(t, "owner") // by now the events of the loading are over
		if !strings.Contains(result.Text, "] Harmless") || macroRan() {
			t.Fatalf("the macro ran: %t; got %+v", macroRan(), result)
		}
		theirs.Run(t, "soffice", profile, "--view", macros)
		poll.Until(t, "the macro runs when a person opens the file", macroRan)
	})

	t.Run("gives an error when it opens a dialog during a call", func(t *testing.T) {
		theirs.WaitWindow(t, "macros.fodt")
		result := plugin.Call(t, "save_document", args{"window": "macros", "path": filepath.Join(theirs.Home, "macros.pdf")})
		if !result.IsError || !strings.Contains(result.Text, `opened the dialog "Question"`) {
			t.Errorf("got %+v", result)
		}
	})
}
