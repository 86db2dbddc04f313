package act_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/treetest"
)

var record = flag.Bool("record", false, "write the trees that the tests of package ui play back")

// golden checks that the active window's tree survives being recorded. With -record it keeps
// the recording, and what the live tree prints, for the tests of package ui.
func (r *rig) golden(t *testing.T, name string) {
	t.Helper()
	var file []byte
	var live string
	poll.Until(t, "the recording of "+name+" to print as the live tree does", func() bool {
		var errRecord, errLive error
		file, errRecord = treetest.Record(t.Context(), r.actor.Backend)
		live, errLive = r.actor.Reader.Print(t.Context(), inspect.PrintOptions{})
		if errRecord != nil || errLive != nil {
			return false
		}
		player, err := treetest.Play(file)
		if err != nil {
			t.Fatal(err)
		}
		played, err := (&inspect.Reader{Backend: player.Backend()}).Print(t.Context(), inspect.PrintOptions{})
		return err == nil && played == live
	})
	if *record {
		// The desktop's home shows in titles.
		portable := strings.NewReplacer(r.Home, "/home/user")
		write(t, "../ui/testdata/"+name+".jsonl", portable.Replace(string(file)))
		write(t, "../ui/testdata/"+name+".txt", portable.Replace(live)+"\n")
	}
}
