package capture_test

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/linux/capture"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
	"github.com/deskhost/deskhost/plugins/internal/shot"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
)

func TestReleaseFreesSharedMemoryOnBothSides(t *testing.T) {
	d := desktest.Start(t, desktest.Options{Screen: "320x200", NoManager: true, NoBus: true})
	d.Noise(t, image.Rect(0, 0, 100, 100), 1)
	mappings := func() (n int) {
		for _, pid := range []int{os.Getpid(), d.Server.PID()} {
			maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
			if err != nil {
				t.Fatal(err)
			}
			n += bytes.Count(maps, []byte("memfd:screenshot"))
		}
		return n
	}
	display := new(x11.Display)
	t.Cleanup(display.Close)
	screen := capture.New(display)
	var first []byte
	for range 2 {
		picture, err := shot.New(screen).Screenshot(t.Context())
		if err != nil || mappings() != 2 || first != nil && !bytes.Equal(picture.Data, first) {
			t.Fatalf("%d bytes after %d, through %d mappings: %v", len(picture.Data), len(first), mappings(), err)
		}
		first = picture.Data
		screen.Release()
		poll.Until(t, "the mappings to go", func() bool { return mappings() == 0 })
	}
}
