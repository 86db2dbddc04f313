//go:build linux

// Command bench measures the host beside its peers, and says which targets are met.
// scripts/bench installs what it needs and starts it; docs/performance.md has the method.
//
// A missed target is a result. The command fails only if a row could not be measured, or if a
// contestant did not do the work.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

type row struct {
	name       string
	busyScreen bool
	measure    func(*run) error
}

// Those that share the busy screen come first, so that it is gone before memory is measured.
var rows = []row{
	{"screenshot", true, wholeChange},
	{"small-change", true, smallChange},
	{"vnc", true, overVNC},
	{"click", true, click},
	{"typing", true, typing},
	{"tree", true, trees},
	{"button", false, onStages(buttonStep)},
	{"page", false, onStages(pageSteps)},
	{"menu", false, onStages(menuStep)},
	{"cell", false, onStages(cellStep)},
	{"recording", false, recordingCost},
	{"call", false, emptyCall},
	{"image", false, imageCall},
	{"warm", false, warmStart},
	{"cold", false, coldStart},
	{"snapshot", false, snapshots},
	{"memory", false, idleMemory},
	{"desktops", false, manyDesktops},
	{"tools", false, manyTools},
	{"plugins", false, manyPlugins},
	{"cells", false, cells},
}

// run is what the rows share.
type run struct {
	built, peers, saveTo string
	quick                bool
	screen               *screen // nil outside the rows that use it
	report               report
}

func main() {
	if err := measureAll(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func measureAll() error {
	var r run
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	flag.StringVar(&r.peers, "peers", "", "the `directory` of the npm peers")
	flag.StringVar(&r.saveTo, "save", "", "keep each contestant's last picture and tree in this `directory`")
	flag.BoolVar(&r.quick, "quick", false, "take a tenth of the samples")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: scripts/bench [-quick] [-save DIR] [ROW...]\nrows: %s\n", strings.Join(names, " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q; flags come first, and the rows are: %s", name, strings.Join(names, " "))
		}
	}
	self, err := os.Executable()
	if err = errors.Join(err, requireOnlyLoopback()); err != nil {
		return err
	}
	r.built = filepath.Dir(self)
	debug.SetGCPercent(-1) // inTurn collects between samples
	fmt.Println(r.conditions())

	var failures []error
	for _, row := range rows {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), row.name) {
			continue
		}
		start := time.Now()
		if err := r.measure(row); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", row.name, err))
		}
		fmt.Fprintf(os.Stderr, "%s took %s\n", row.name, time.Since(start).Round(time.Second))
	}
	r.closeScreen()
	r.report.print(os.Stdout)
	return errors.Join(failures...)
}

func (r *run) measure(row row) (err error) {
	if !row.busyScreen {
		r.closeScreen()
	} else if r.screen == nil {
		if r.screen, err = r.openScreen(); err != nil {
			return fmt.Errorf("setting the screen up: %w", err)
		}
	}
	r.report.row = row.name
	return row.measure(r)
}

func (r *run) closeScreen() {
	if r.screen != nil {
		r.screen.close()
		r.screen = nil
	}
}

// samples is n, or less in a quick run.
func (r *run) samples(n int) int {
	if r.quick {
		return max(2, n/10)
	}
	return n
}

func (r *run) save(name string, data []byte) error {
	if r.saveTo == "" {
		return nil
	}
	return errors.Join(os.MkdirAll(r.saveTo, 0o755), os.WriteFile(filepath.Join(r.saveTo, name), data, 0o644))
}

func requireOnlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the peers could reach the network through %s; start this with scripts/bench", i.Name)
		}
	}
	return err
}
