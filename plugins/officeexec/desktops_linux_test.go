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

	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

type args = map[string]any

// The two desktops have no sandbox, so they share /tmp and /proc, as attached ones do.
func TestLibreOfficeThatWasStartedByHand(t *testing.T) {
	theirs := desktest.Start(t, desktest.Options{NoBus: true})
	theirs.Spawn(t, "soffice", "--calc", "--nologo", "-env:UserInstallation=file://"+theirs.Home+"/profile")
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
}
